"""Labelling in a search, as with `neurochaos open --find`."""

from collections.abc import Callable, Mapping

from neurochaos.project.project import Project
from neurochaos.project.search import ProjectSearch
from neurochaos.project.search_summary import summarise
from neurochaos.web.labelling import Labelling, Typed
from neurochaos.web.ranker import Ranker


class Searching(Labelling):
    """Labels are saved and undone as ever. The rows come from a search."""

    follower: Ranker

    def __init__(self, project: Project, announce: Callable[[], None]) -> None:
        self.search = ProjectSearch(project)
        super().__init__(project, announce, Ranker(self.search, announce))

    @property
    def has_results(self) -> bool:
        return bool(self.project.examples.labels.given.any())

    def label(self, labels: Mapping[int, Typed], is_from_list: bool = False) -> None:
        """Give one of the search's two labels to rows that it has offered."""
        sought = self.search.sought
        if not set(labels) <= set(self.search.log.rows.tolist()):
            raise ValueError("The search has not offered that row.")
        if not all(label in (sought.find, sought.other) for label in labels.values()):
            raise ValueError("That is neither of the search's two labels.")
        super().label(labels)

    def notes(self) -> list[str]:
        sought = self.search.sought
        keys = f"The two keys give the labels {sought.find!r} and {sought.other!r}."
        return [*self.search.notes(), keys]

    def closing_notes(self) -> list[str]:
        summary = summarise(self.search, self.search.standing())
        methods = [f"For a methods section: {summary.methods}"] * self.has_results
        return [f"{summary.counts} {summary.left} {summary.advice}", *methods]
