"""One run of `neurochaos open`: read the data, read it again if need be, and write the outputs."""

import shlex
import threading
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from filelock import Timeout

from neurochaos.data.spelling import tidy
from neurochaos.io.outputs import Outputs, lock_of, names_beside
from neurochaos.project.choices import PageChoices, roles_of
from neurochaos.project.codebook import Holds, StatedCodebook
from neurochaos.project.export import claim_model, claim_report, export_answers, save_model
from neurochaos.project.opening import open_project
from neurochaos.project.project import Project, Request
from neurochaos.project.search_export import export_search
from neurochaos.web import purpose
from neurochaos.web.follower import Follower
from neurochaos.web.labelling import Labelling
from neurochaos.web.ranker import Ranker
from neurochaos.web.report import report_picks, write_report
from neurochaos.web.search_report import write_search_report
from neurochaos.web.searching import Searching
from neurochaos.web.tagging import Tagging

_COLUMN_OPTIONS = ("--label", "--group", "--ignore", "--use", "--kind")
_CODEBOOK_SWITCHES = ("--tags", "--no-tags", "--no-other", "--no-classes")


@dataclass(frozen=True)
class Targets:
    """The files that the command names. The page finds names for those that it does not."""

    report: Path | None = None
    model: Path | None = None
    probabilities: bool = False


class Session:
    """Hold `lock` to change anything. `version` counts all changes, and `reading` the readings.

    `outputs` must stay open, as they keep other commands from these files. `words` are the
    arguments of the command.
    """

    def __init__(self, request: Request, outputs: Outputs, targets: Targets, words: Sequence[str]):
        self.lock, self._changed = threading.RLock(), threading.Condition()
        self.version = self.reading = 0
        self.targets, self._words, self._has_chosen = targets, words, False
        self._saves_model = targets.model is not None
        try:
            outputs.enter_context(lock_of(request.data, "page").acquire(blocking=False))
        except Timeout:
            raise ValueError(
                f"{request.data} is open already: use that page, or stop it first."
            ) from None
        project = open_project(request, outputs)
        if not self._needs_answers(request):
            project = purpose.resumed(project)
        if targets.report:
            claim_report(project, targets.report)
        if targets.model:
            claim_model(project, targets.model)
        self.labelling = self._start(project)

    @property
    def project(self) -> Project:
        return self.labelling.project

    @property
    def ranker(self) -> Ranker:
        assert isinstance(self.labelling, Searching)
        return self.labelling.follower

    def announce(self) -> None:
        with self._changed:
            self.version += 1
            self._changed.notify_all()

    def wait(self, version: int, seconds: float) -> None:
        """Return when the version is another, or after this long."""
        with self._changed:
            self._changed.wait_for(lambda: self.version != version, seconds)

    @property
    def needs_writing(self) -> bool:
        """Whether there are answers, and a change or a file that the command names lacks them."""
        project = self.project
        named = filter(None, [project.request.output, self.targets.report, self.targets.model])
        is_written = project.ledger.setting("is_exported", True) and all(map(Path.exists, named))
        return not is_written and self.labelling.has_results

    def choose_labels(self, holds: Holds) -> None:
        """Sort into classes, or give tags."""
        old = self.project
        self._begin(purpose.for_labels(old, holds))
        self._has_chosen |= self.project.label != old.label

    def choose_search(self, find: str, like: str) -> None:
        """Turn the page into a search. If that fails, everything stays as it was."""
        old = self.project
        if self._needs_answers(old.request):
            raise ValueError(
                "A search only ranks, and this command asks for a model, probabilities or shares: "
                "run it again without those options."
            )
        self._begin(purpose.for_search(old, find, like))
        purpose.keep_search(self.project, old)

    def follow_labels(self) -> None:
        """Labels that were typed in a file may have shown that the column holds tags."""
        if self.project.has_tags != self.labelling.has_tags:
            self._begin(self.project)

    def choose_columns(
        self, label: str, group: str | None, roles: Mapping[str, str], moves_labels: bool
    ) -> None:
        """Read the source again in another way. If that fails, everything stays as it was."""
        old, label = self.project, tidy(label)
        if not label:
            raise ValueError("Give the new column of labels a name.")
        if label == group:
            raise ValueError("One column cannot be both the labels and the groups: choose another.")
        if unknown := [name for name in roles if name not in old.source.table.names]:
            raise ValueError(f"There is no column {unknown[0]!r}: check its spelling.")
        before = roles_of(old.choices, old.options)
        if isinstance(old.options.kinds, str):
            before = dict.fromkeys(old.examples.schema.inputs, old.options.kinds) | before
        kept = {
            name: role
            for name, role in (before | dict(roles)).items()
            if name not in (label, group)
        }
        chosen = PageChoices(label, group, kept)
        choices = replace(old.request.choices, label=label, ignore=(), use=(), group=None)
        choices = choices if label == old.label else replace(choices, tag_columns=())
        request = replace(old.request, choices=choices, options=replace(old.options, kinds=None))
        project = open_project(request, old.outputs, chosen, old.target)
        project.learner  # noqa: B018 - refuses columns that cannot be learned from
        with project.changing() as ledger:
            if moves_labels and project.label != old.label:
                project.move_labels(old.label)
            ledger.set("choices", asdict(chosen))
            ledger.set("is_exported", False)
        self._has_chosen = True
        self._begin(project)

    def write(self, report: bool = False, model: bool = False) -> list[str]:
        """Write the output, and the other files that are asked for here or by the command."""
        self.labelling.take_edits()
        project, written = self.project, self.project.notes[self.labelling.n_notes_shown :]
        if project.is_outdated:
            choices = replace(project.request.choices, label=project.label)
            project = open_project(
                replace(project.request, choices=choices), project.outputs, None, project.target
            )
            self._begin(project)
            written += ["The data had changed, so it was read again.", *project.label_notes()]
        self.labelling.n_notes_shown = len(project.notes)
        is_search = isinstance(self.labelling, Searching)
        written += self._export_search(report) if is_search else self._export(report, model)
        self.announce()
        copies, project.outputs.notes = project.outputs.notes, []
        return [*written, *copies]

    def _export(self, report: bool, model: bool) -> list[str]:
        project = self.project
        if not self.labelling.has_results:
            need = "a tag has an example" if project.has_tags else "two classes have a label each"
            raise ValueError(f"There are no answers to write until {need}.")
        targets = self._claim(report, model)
        picks = report_picks(project) if targets.report else []
        export = export_answers(project, targets.probabilities, picks)
        project.ledger.set("is_exported", True)
        written = [f"Wrote {project.target}."]
        if targets.model:
            written.append(save_model(project, targets.model))
        if targets.report:
            notes = [*self.notes(), *export.notes]
            write_report(targets.report, project, export.tally, picks, notes, self.command())
            written.append(f"Wrote {targets.report}.")
        return [*written, *export.notes]

    def _export_search(self, report: bool) -> list[str]:
        project, search = self.project, self.ranker.search
        search.reload()
        notes = export_search(search, search.rank(), search.waiting())
        project.ledger.set("is_exported", True)
        written = [f"Wrote {project.target}."]
        if path := self._claim(report, False).report:
            read = [*project.reading.notes, *project.label_notes(), *search.notes(), *notes]
            write_search_report(path, search, self.ranker.items, read)
            written.append(f"Wrote {path}.")
        return [*written, *notes]

    def notes(self) -> list[str]:
        """How the source was read, in sentences."""
        return [*self.project.reading.notes, *self.project.label_notes(), *self.labelling.notes()]

    def command(self) -> str:
        """The person's own command, as `neurochaos label`. The ledger has what the page changed."""
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        options = ["--port", "--report", "--save", "--find", "--like"]
        options += _COLUMN_OPTIONS * self._has_chosen
        is_kept = self.project.request.codebook == StatedCodebook()
        for option in options + ["--classes", "--other"] * is_kept:
            parser.add_argument(option)
        for switch in ("--no-browser", *_CODEBOOK_SWITCHES * is_kept):
            parser.add_argument(switch, action="store_true")
        parser.add_argument("-o", "--output")
        files = {
            "--output": self.project.target,
            "--report": self.targets.report,
            "--save": self.targets.model,
        }
        named = [f"{option}={path}" for option, path in files.items() if path]
        return shlex.join(
            ["neurochaos", "label", *parser.parse_known_args(self._words[1:])[1], *named]
        )

    def close(self) -> None:
        self.labelling.follower.stop()
        self.announce()

    def _start(self, project: Project) -> Labelling:
        if project.request.find:
            return Searching(project, self.announce)
        start = Tagging if project.has_tags else Labelling
        return start(project, self.announce, Follower(project, self.announce))

    def _needs_answers(self, request: Request) -> bool:
        """Whether the command asks for something that a search cannot give."""
        has_shares = request.options.class_shares != "auto"
        return self._saves_model or self.targets.probabilities or has_shares

    def _begin(self, project: Project) -> None:
        if project.is_outdated:
            project.forget_reading()
        old, self.labelling = self.labelling, self._start(project)
        self.reading += 1
        old.follower.stop()
        self.announce()

    def _claim(self, report: bool, model: bool) -> Targets:
        """Find names for these files, if they have none. Every later export writes them too."""
        claim, data = self.project.outputs.claim_new, self.project.source.table.path
        if report and not self.targets.report:
            path = claim(names_beside(data, "report", ".html"))
            self.targets = replace(self.targets, report=path)
        if model and not self.targets.model:
            path = claim(names_beside(data, "labelled", ".model"))
            self.targets = replace(self.targets, model=path)
        return self.targets
