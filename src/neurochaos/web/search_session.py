"""One run of `neurochaos open --find`."""

from collections.abc import Mapping

from neurochaos.project.project import Project
from neurochaos.project.search import ProjectSearch
from neurochaos.project.search_export import export_search
from neurochaos.project.search_summary import summarise
from neurochaos.web.labelling import Labelling
from neurochaos.web.ranker import Ranker
from neurochaos.web.search_report import write_search_report
from neurochaos.web.session import Session


class SearchSession(Session):
    """Labels are saved and undone as in any session. The rows come from a search."""

    @property
    def ranker(self) -> Ranker:
        assert isinstance(self.labelling.follower, Ranker)
        return self.labelling.follower

    def label(self, labels: Mapping[int, str], is_from_list: bool = False) -> None:
        """Give one of the search's two labels to rows that it has offered."""
        search = self.ranker.search
        if not set(labels) <= set(search.log.rows.tolist()):
            raise ValueError("The search has not offered that row.")
        if not set(labels.values()) <= {search.sought.find, search.sought.other}:
            raise ValueError("That is neither of the search's two labels.")
        self.labelling.label(labels)

    def notes(self) -> list[str]:
        search = self.ranker.search
        keys = f"The two keys give the labels {search.sought.find!r} and {search.sought.other!r}."
        return [*super().notes(), *search.notes(), keys]

    def closing_notes(self) -> list[str]:
        search = self.ranker.search
        summary = summarise(search, search.standing())
        methods = [f"For a methods section: {summary.methods}"] * self._has_results
        return [f"{summary.counts} {summary.left} {summary.advice}", *methods]

    @property
    def _has_results(self) -> bool:
        return bool(self.project.examples.labels.given.any())

    def _start(self, project: Project) -> Labelling:
        return Labelling(project, self.announce, Ranker(ProjectSearch(project), self.announce))

    def _export(self, report: bool, model: bool) -> list[str]:
        project, search = self.project, self.ranker.search
        search.reload()
        notes = export_search(search, search.rank(), search.waiting())
        project.ledger.set("is_exported", True)
        written = [f"Wrote {project.target}."]
        if path := self._claim(report, False).report:
            read = [*super().notes(), *search.notes(), *notes]
            write_search_report(path, search, self.ranker.items, read)
            written.append(f"Wrote {path}.")
        return [*written, *notes]
