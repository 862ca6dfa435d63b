"""Draw an audit of the answers in a file, or judge the one that the file shows."""

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import distinct, objects
from neurochaos.data.labels import read_labels
from neurochaos.data.spelling import tidy
from neurochaos.model.audit import Audit
from neurochaos.project.added_columns import AUDIT, columns_by_role, read_added_numbers
from neurochaos.project.audit import KeptAudit, Verdict, import_audit, read_columns
from neurochaos.project.project import Project
from neurochaos.project.writing import write_table


class AnsweredFile:
    """A project whose source is a file that `label` or `predict` wrote."""

    def __init__(self, project: Project) -> None:
        self._project, table, label = project, project.source.table, project.label
        roles = columns_by_role(project.added, label)
        answered = [owner for owner, role in project.added.values() if role == "predicted"]
        if not answered:
            raise ValueError(
                f"{table.path} holds no answers: audit a file that `neurochaos label` or "
                "`neurochaos predict` wrote."
            )
        if label not in answered:
            raise ValueError(
                f"{table.path} has answers for {listing(answered)}: name one with --label."
            )
        if "confidence" not in roles:
            raise ValueError(
                f"{table.path} has no column {label}_confidence to rank its answers by: "
                "answer it with the default model, and keep that column."
            )
        assert project.record is not None
        self._record, self.ids = project.record, project.record.row_ids()
        predicted, self._confidence = read_columns(table, [roles["predicted"], roles["confidence"]])
        if project.has_tags:
            codes, cells = distinct(predicted)
            self.answers = objects(list(map(tidy, cells)))[codes]
            return
        # Answers and labels are spelled alike, and without what a spreadsheet added to them.
        self.answers = read_labels(predicted, known=set(project.labels.values())).by_row()
        self.answers[pd.isna(self.answers)] = ""

    def shown_audit(self) -> KeptAudit | None:
        """The audit that the file's columns show, if they show one."""
        project = self._project
        number = self._record.audit if self._record.answered == project.label else None
        if number is None:  # columns that are spoilt are refused here
            with project.ledger.transaction():
                number = import_audit(
                    project.ledger, project.source.table, project.added, self._record
                )
        return None if number is None else project.audits.get(number)

    def draw(self, n: int | None, precision: float, accept_commonest: bool) -> Audit:
        """Draw an audit of the rows with no label, and write the file with its rows numbered."""
        project = self._project
        rows = np.flatnonzero(~np.isin(self.ids, list(project.labels)) & (self.answers != ""))
        if not len(rows):
            raise ValueError(
                f"Every row of {project.source.table.path} has a label, so none needs an audit."
            )
        confidence = np.nan_to_num(read_added_numbers(self._confidence[rows]))
        if project.target:
            project.keep_ledger()
        ids, answers = self.ids[rows], self.answers[rows]
        with project.ledger.transaction():
            audit = project.audits.draw(ids, answers, confidence, n, precision, accept_commonest)
            project.audits.add(audit, ids)
        project.load_labels()
        self._write()
        return audit

    def judge(
        self, kept: KeptAudit, precision: float | None, accept_commonest: bool | None
    ) -> Verdict:
        """Write the file with a verdict for each row. What is not None replaces the draw's."""
        project, table = self._project, self._project.source.table
        if waiting := kept.waiting(project.labels):
            lines = np.concatenate([block.lines for block in table.blocks()])
            places = sorted(self._record.positions(waiting).tolist())
            named = (
                f"{table.place} {lines[at]}" if at >= 0 else "a row that has gone" for at in places
            )
            raise ValueError(
                f"The audit in {table.path} lacks {counted(len(waiting), 'label')}: type "
                f"them in {project.typing_place} on {listing(named)}, or start again with --new."
            )
        if (
            precision not in (None, kept.audit.precision)
            or accept_commonest not in (None, kept.audit.accept_commonest)
            or kept.number not in [other.number for other in project.audits.standing()]
        ):
            judged = kept.audit.judged_at(precision, accept_commonest)
            with project.ledger.transaction():
                kept = project.audits.add(judged, kept.covered, replacing=kept.number)
        project.audit = view = project.audits.view(project.labels, kept)
        self._write()
        assert view.verdict is not None
        return view.verdict

    def _write(self) -> None:
        write_table(self._project, lambda block, rows: {}, [AUDIT])
