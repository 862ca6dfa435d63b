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
from neurochaos.project.export import claim_model, claim_report, export_answers, save_model
from neurochaos.project.opening import open_project
from neurochaos.project.project import Project, Request
from neurochaos.web.follower import Follower
from neurochaos.web.labelling import Labelling
from neurochaos.web.report import report_picks, write_report

_COLUMN_OPTIONS = ("--label", "--group", "--ignore", "--use", "--kind")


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
        try:
            outputs.enter_context(lock_of(request.data, "page").acquire(blocking=False))
        except Timeout:
            raise ValueError(
                f"{request.data} is open already: use that page, or stop it first."
            ) from None
        project = open_project(request, outputs)
        if targets.report:
            claim_report(project, targets.report)
        if targets.model:
            claim_model(project, targets.model)
        self.labelling = self._start(project)

    @property
    def project(self) -> Project:
        return self.labelling.project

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
        return self._has_results and not is_written

    @property
    def _has_results(self) -> bool:
        return len(self.project.examples.labels.classes) > 1

    def label(self, labels: Mapping[int, str], is_from_list: bool = False) -> None:
        self.labelling.label(labels, is_from_list)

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
        written += self._export(report, model)
        self.announce()
        copies, project.outputs.notes = project.outputs.notes, []
        return [*written, *copies]

    def _export(self, report: bool, model: bool) -> list[str]:
        project = self.project
        if not self._has_results:
            raise ValueError("There are no answers to write until two classes have a label each.")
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

    def notes(self) -> list[str]:
        """How the source was read, in sentences."""
        return [*self.project.reading.notes, *self.project.label_notes()]

    def closing_notes(self) -> list[str]:
        """What to say as the page stops."""
        return []

    def command(self) -> str:
        """The person's own command, as `neurochaos label`. The ledger has what the page changed."""
        parser = ArgumentParser(add_help=False, allow_abbrev=False)
        parser.add_argument("--no-browser", action="store_true")
        for option in ("--port", "--report", "--save", *_COLUMN_OPTIONS * self._has_chosen):
            parser.add_argument(option)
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
        return Labelling(project, self.announce, Follower(project, self.announce))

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
