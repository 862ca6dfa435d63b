"""An audit that lives in the columns of an answered file, so that its rows may be sorted.

`COLUMN_audit` numbers the rows to check. `COLUMN_frozen` keeps, for every row under audit, its
band and its answer at the time of the draw.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text, distinct
from neurochaos.data.labels import has_label, read_labels
from neurochaos.data.numbers import read_numbers
from neurochaos.io.folder import LABEL, PATH
from neurochaos.io.outputs import Outputs, is_untouched, names_beside
from neurochaos.io.source import Source
from neurochaos.io.table import Added, Block, Table
from neurochaos.model.audit import Audit, AuditResult, draw_audit, percent
from neurochaos.project.added_columns import (
    ACCEPTED,
    AUDIT,
    FROZEN,
    FROZEN_CELL,
    columns_by_role,
    find_added,
    parse_name,
)
from neurochaos.project.export import stale_columns, with_columns


class AnsweredFile:
    """The labels and the answers of a file that `label` or `predict` wrote.

    A row is known by its position in the file. `unlabelled` are texts that stand for no label.
    """

    def __init__(self, table: Table, label: str | None, unlabelled: Sequence[str] = ()) -> None:
        self.table, self.label = table, _answered_label(table, label)
        positions = columns_by_role(table.names, table.head, self.label)
        if "confidence" not in positions:
            raise ValueError(
                f"{table.path} has no column {self.label}_confidence to rank its answers by: "
                "answer it with the default model, and keep that column."
            )
        if (position := table.find(self.label)) is not None:
            positions["label"] = position
        roles = ("label", "predicted", "confidence", AUDIT, FROZEN)
        self._lines, self._cells = _read_columns(table, {r: positions.get(r) for r in roles})
        self._is_labelled = has_label(self._cells["label"], unlabelled)
        # Answers and labels are spelled alike, and without what a spreadsheet added to them.
        self._labels = read_labels(self._cells["label"], unlabelled)
        known = self._labels.classes.tolist()
        self._answers = read_labels(self._cells["predicted"], known=known).by_row()
        self._under_audit = np.flatnonzero(has_label(self._cells[FROZEN]))

    @property
    def has_audit(self) -> bool:
        return len(self._under_audit) > 0

    @property
    def lists_files(self) -> bool:
        """Whether the answers are for a folder."""
        return self.table.names[:2] == [PATH, LABEL]

    def draw(self, n: int, precision: float) -> Audit:
        """Draw a new audit of the answers for rows with no label."""
        rows = np.flatnonzero(~self._is_labelled & pd.notna(self._answers))
        if not len(rows):
            raise ValueError(f"Every row of {self.table.path} has a label, so none needs an audit.")
        codes, cells = distinct(self._cells["confidence"][rows])
        numbers = read_numbers(np.array([c.replace(",", ".") for c in cells], dtype=object), ".")
        confidence = np.nan_to_num(numbers)[codes]
        self._under_audit = rows
        return draw_audit(self._answers[rows], confidence, n, precision, seed=len(rows))

    def write_draw(self, target: Path | None, audit: Audit) -> None:
        """Write the file with the audit's rows numbered, and a column to type their labels in."""
        # The labels of an earlier audit are still a random sample, so they keep their marks.
        earlier = np.flatnonzero(has_label(self._cells[AUDIT]) & self._is_labelled)
        columns = draw_columns(audit, self._under_audit, earlier)
        self._write(target, columns, [AUDIT, FROZEN, ACCEPTED])

    def audit(self, precision: float | None) -> Audit:
        """The audit that the file holds. `precision` replaces that of the draw."""
        codes, cells = distinct(self._cells[FROZEN][self._under_audit])
        matches = [FROZEN_CELL.fullmatch(cell.strip()) for cell in cells]
        fields = [match.groups() for match in matches if match]
        draws = {(n_rows, stated) for _, n_rows, stated, _ in fields}
        if len(fields) < len(cells) or len(draws) > 1:
            raise self._broken(f"cells of {self.label}_{FROZEN} have been changed")
        n_rows, stated = draws.pop()
        if int(n_rows) != len(codes):
            raise self._broken(f"it was drawn from {int(n_rows):,} rows, and has {len(codes):,}")
        bands = np.array([int(band) - 1 for band, *_ in fields])[codes]
        rows = np.flatnonzero(has_label(self._cells[AUDIT][self._under_audit]))
        if not np.array_equal(np.sort(bands[rows]), np.unique(bands)):
            raise self._broken(f"the marks in {self.label}_{AUDIT} have been changed or moved")
        answers = np.array([answer for *_, answer in fields], dtype=object)[codes]
        predicted = read_labels(answers, known=self._labels.classes.tolist()).by_row()
        return Audit(rows, predicted, bands, precision or float(stated) / 100)

    def judge(self, audit: Audit) -> AuditResult:
        """The result of the file's audit, by the labels that were typed."""
        rows = self._under_audit[audit.rows]
        if len(missing := rows[~self._is_labelled[rows]]):
            places = listing(f"{self.table.place} {line}" for line in self._lines[missing])
            raise ValueError(
                f"The audit in {self.table.path} lacks {counted(len(missing), 'label')}: type "
                f"them in {self.label!r} on {places}, or start again with --new."
            )
        labels = self._labels.by_row()[self._under_audit]
        result = audit.result(labels[audit.rows])
        assert result.accepted is not None
        contradicted = pd.notna(labels) & (labels != audit.predicted)
        return replace(result, accepted=result.accepted & ~contradicted & ~self.changed(audit))

    def changed(self, audit: Audit) -> np.ndarray:
        """For each row under audit, whether its answer is no longer the frozen one."""
        return self._answers[self._under_audit] != audit.predicted

    def write_accepted(self, target: Path | None, result: AuditResult) -> None:
        """Write the file with a verdict for each row under audit."""
        verdicts = pd.Series(result.accepted, self._under_audit, dtype="boolean")
        self._write(target, {ACCEPTED: verdicts}, [ACCEPTED])

    def _write(
        self, target: Path | None, columns: dict[str, pd.Series], replaced: Collection[str]
    ) -> None:
        def add_columns(block: Block, rows: np.ndarray) -> Added:
            return {role: column.reindex(rows).array for role, column in columns.items()}

        table, drop = self.table, stale_columns(self.table, self.label, replaced)
        blocks = with_columns(table, table.blocks(), self.label, add_columns, drop, given={})
        table.write(target, blocks, drop)

    def _broken(self, cause: str) -> ValueError:
        return ValueError(
            f"The audit in {self.table.path} cannot be judged, as {cause}: put the file back as "
            "it was, or start again with --new."
        )


def draw_columns(audit: Audit, covered: np.ndarray, earlier: np.ndarray) -> dict[str, pd.Series]:
    """The columns that hold an audit of the rows `covered`. `earlier` audits drew those rows."""
    marked = np.concatenate([covered[audit.rows], earlier])
    numbers = pd.Series(np.arange(1, len(marked) + 1), marked, dtype="Int64")
    assert audit.precision is not None
    draw = f"{len(audit.bands)} rows at {percent(audit.precision)}"
    texts = [
        f"band {band + 1} of {draw}: {answer}"
        for band, answer in zip(audit.bands.tolist(), audit.predicted, strict=True)
    ]
    frozen = pd.Series(texts, covered, dtype="category")
    return {AUDIT: numbers, FROZEN: frozen}


def claim_output(source: Source, target: Path | None, outputs: Outputs) -> Path:
    """Lock an audit's output. A file that someone has saved since it was written is kept."""
    if target is None:
        return outputs.claim_new(names_beside(source.table.path, AUDIT))
    source.check_output(target)
    outputs.claim(target)
    if target.exists():
        outputs.allow_replacing(target, False, not is_untouched(target))
    return target


def _answered_label(table: Table, wanted: str | None) -> str:
    """The name of the label column whose answers the file holds. It need not have that column."""
    added = (parse_name(table.names[at]) for at in find_added(table.names, table.head))
    labels = [label for label, role in added if role == "predicted"]
    if not labels:
        raise ValueError(
            f"{table.path} holds no answers: audit a file that `neurochaos label` or "
            "`neurochaos predict` wrote."
        )
    if wanted is not None and wanted not in labels:
        wanted = table.names[table.column(wanted)]
    if wanted in labels or (wanted is None and len(labels) == 1):
        return wanted or labels[0]
    raise ValueError(f"{table.path} has answers for {listing(labels)}: name one with --label.")


def _read_columns(
    table: Table, positions: dict[str, int | None]
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """Where the user finds each row, and some whole columns as text. An absent one is empty."""
    lines, parts = [], []
    for block in table.blocks():
        blank = np.full(len(block), "", dtype=object)
        lines.append(block.lines)
        parts.append(
            [blank if at is None else as_text(block.columns[at]) for at in positions.values()]
        )
    columns = map(np.concatenate, zip(*parts, strict=True))
    return np.concatenate(lines), dict(zip(positions, columns, strict=True))
