"""One run of `neurochaos open`: read the data, read it again if need be, and write the outputs."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos.data.options import Options
from neurochaos.data.spelling import tidy
from neurochaos.io.outputs import BusyError, names_beside
from neurochaos.project.added_columns import ACCEPTED
from neurochaos.project.audit_file import draw_columns
from neurochaos.project.choices import Choices
from neurochaos.project.journal import Journal, PageLabels, file_states, journal_path
from neurochaos.project.workspace import Workspace
from neurochaos.web import columns
from neurochaos.web.labelling import Labelling
from neurochaos.web.learned import Learned
from neurochaos.web.report import write_report


@dataclass(frozen=True)
class Targets:
    """The files that the command names. The page finds names for those that it does not."""

    output: Path | None = None
    report: Path | None = None
    model: Path | None = None
    probabilities: bool = False


class Session:
    """Hold `lock` to change anything. `version` counts all changes, and `reading` the readings.

    The workspace's outputs must stay open, as they keep other commands from these files.
    """

    def __init__(self, workspace: Workspace, targets: Targets) -> None:
        self.lock, self._changed = threading.RLock(), threading.Condition()
        self.version = self.reading = 0
        self.journal = Journal(journal_path(workspace.source, targets.output))
        try:
            workspace.outputs.claim(self.journal.path)
        except BusyError:
            raise ValueError(
                f"{workspace.source.table.path} is open already: use that page, or stop it first."
            ) from None
        self._inputs_seen = file_states(workspace.outputs.inputs)
        workspace.choices, workspace.options = columns.resumed(
            self.journal.setting("choices"),
            workspace.source.table,
            workspace.choices,
            workspace.options,
        )
        self.output = workspace.claim_output(targets.output)
        self.targets, self._output_seen = targets, file_states([self.output])
        if targets.report:
            workspace.claim_report(targets.report)
        self.labelling = self._begin(workspace, self._inputs_seen)
        if targets.model:
            workspace.claim_model(targets.model)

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
        named = filter(None, [self.targets.output, self.targets.report, self.targets.model])
        is_written = self.journal.setting("is_exported", True) and all(map(Path.exists, named))
        return len(self.labelling.workspace.examples.labels.classes) > 1 and not is_written

    def choose_columns(self, label: str, group: str | None, roles: Mapping[str, str]) -> None:
        """Read the source again in another way. If that fails, everything stays as it was."""
        if not tidy(label):
            raise ValueError("Give the new column of labels a name.")
        chosen = columns.with_roles(self.labelling.workspace, tidy(label), group, roles)
        self._read_again(*chosen)
        settings = {"choices": columns.as_setting(*chosen), "is_exported": False}
        self.labelling.kept.record({}, {}, (), settings)

    def write(self, report: bool = False, model: bool = False) -> list[str]:
        """Write the output, and the other files that are asked for here or by the command."""
        workspace, written = self.labelling.workspace, []
        seen = (self._inputs_seen, self._output_seen)
        if (file_states(workspace.outputs.inputs), file_states([self.output])) != seen:
            self._read_again(replace(workspace.choices, label=workspace.reading.label), None)
            workspace = self.labelling.workspace
            written = ["The files had changed, so they were read again.", *workspace.notes]
        if len(workspace.examples.labels.classes) < 2:
            raise ValueError("There are no answers to write until two classes have a label each.")
        targets = self._claim(report, model)
        export = workspace.export(self.output, targets.probabilities, self._audit_columns())
        self._output_seen = file_states([self.output])
        self.labelling.kept.record_output(self.output)
        written.append(f"Wrote {self.output}.")
        if targets.model:
            contents = workspace.save(targets.model).describe_contents()
            written.append(f"Saved {targets.model}. {contents}")
        if targets.report:
            notes = [*self.notes(), workspace.describe_labels(), *export.notes]
            write_report(targets.report, workspace, export.tally, notes, self.output)
            written.append(f"Wrote {targets.report}.")
        self.announce()
        copies, workspace.outputs.notes = workspace.outputs.notes, []
        return [*written, *copies, *export.notes]

    def notes(self) -> list[str]:
        """How the source was read, in sentences."""
        workspace = self.labelling.workspace
        return [*workspace.reading.notes, *workspace.notes]

    def close(self) -> None:
        self.labelling.follower.stop()
        self.announce()

    def _begin(self, workspace: Workspace, inputs_seen: list[list[int]]) -> Labelling:
        """Gather the labels of the source, the last output and the journal, and learn from them."""
        kept = workspace.resume(self.journal)
        workspace.choices = columns.with_finished_labels(workspace.source.table, workspace.choices)
        if kept is None or kept.label != workspace.reading.label:
            kept = PageLabels(self.journal, workspace.source, workspace.reading.label)
        if file_states(workspace.outputs.inputs) != inputs_seen:
            raise ValueError(f"{workspace.source.table.path} changed while it was read: try again.")
        if len(workspace.examples.labels.classes) > 1:
            workspace.take_corrections()
        # What was typed in an output is kept too, as a later reading may look at another output.
        if typed := dict(workspace.given.items() - kept.labels(workspace.given).items()):
            kept.record(typed, {}, workspace.audited, {})
        return Labelling(workspace, kept, self.announce)

    def _read_again(self, choices: Choices, options: Options | None) -> None:
        old = self.labelling
        outputs = old.workspace.outputs
        seen = file_states(outputs.inputs), file_states([self.output])
        source = old.workspace.source.reopen()
        workspace = Workspace(source, choices, options or old.workspace.options, outputs=outputs)
        if self.output.exists() and not self.journal.wrote(self.output):
            workspace.take_over(self.output)
        self.labelling = self._begin(workspace, seen[0])
        self._inputs_seen, self._output_seen = seen
        self.reading += 1
        old.follower.stop()
        self.announce()

    def _claim(self, report: bool, model: bool) -> Targets:
        """Find names for these files, if they have none. Every later export writes them too."""
        workspace = self.labelling.workspace
        claim, data = workspace.outputs.claim_new, workspace.source.table.path
        if report and not self.targets.report:
            path = claim(names_beside(data, "report", ".html"))
            self.targets = replace(self.targets, report=path)
        if model and not self.targets.model:
            path = claim(names_beside(data, "labelled", ".model"))
            self.targets = replace(self.targets, model=path)
        return self.targets

    def _audit_columns(self) -> dict[str, pd.Series]:
        """The columns that `neurochaos audit` would have added, by position in the file."""
        workspace, audit = self.labelling.workspace, self.labelling.audit
        if audit is None:
            return {}
        positions = workspace.reading.rows
        earlier = np.setdiff1d(list(workspace.audited), positions[audit.rows]).astype(int)
        added = draw_columns(audit.audit, positions[audit.covered], earlier)
        if verdict := self.labelling.verdict(Learned.of(workspace.learn())):
            accepted = verdict.accepted[audit.covered]
            added[ACCEPTED] = pd.Series(accepted, positions[audit.covered], dtype="boolean")
        return added
