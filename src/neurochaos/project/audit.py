"""The audits of a label column: kept in the ledger, and shown in the columns of each output.

`COLUMN_audit` numbers the rows to check. `COLUMN_frozen` has, for every row under audit, its band
and its answer at the time of the draw, so that the file can be judged far from its ledger too.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from neurochaos.data.cells import as_text, distinct
from neurochaos.data.labels import has_label, read_labels
from neurochaos.io.table import Added, Table
from neurochaos.model.audit import Audit, AuditResult, percent
from neurochaos.project.added_columns import (
    ACCEPTED,
    AUDIT,
    FROZEN,
    FROZEN_CELL,
    AddedColumns,
    columns_by_role,
)
from neurochaos.project.ledger import Ledger
from neurochaos.project.records import FileRecord, pack


@dataclass(frozen=True, eq=False)
class KeptAudit:
    """`covered` has the ids of the rows under audit, in the order of the `audit`'s answers."""

    number: int
    audit: Audit
    covered: np.ndarray

    @property
    def drawn(self) -> list[int]:
        """The ids of the rows that a person is to label."""
        return self.covered[self.audit.rows].tolist()

    def waiting(self, labels: Mapping[int, str]) -> list[int]:
        return [row for row in self.drawn if not labels.get(row)]

    def places(self, ids: np.ndarray) -> np.ndarray:
        """Where these rows are among the covered ones, or -1."""
        return self._index.get_indexer(ids)

    @cached_property
    def _index(self) -> pd.Index:
        return pd.Index(self.covered)


class Verdict:
    """What a finished audit shows, given the `labels` by row id."""

    def __init__(self, kept: KeptAudit, labels: Mapping[int, str]) -> None:
        self.kept = kept
        self.result: AuditResult = kept.audit.result([labels[row] for row in kept.drawn])
        assert self.result.accepted is not None
        places, given = kept.places(np.array(list(labels), dtype=np.intp)), list(labels.values())
        self._passed = np.append(self.result.accepted, False)
        self._passed[places[~self._equals_frozen(places, np.array(given, dtype=object))]] = False

    def accepts(self, ids: np.ndarray, answers: np.ndarray) -> np.ndarray:
        """An answer is accepted if it passed, is still the frozen one, and no label differs."""
        return self.passed(ids) & self.is_unchanged(ids, answers)

    def passed(self, ids: np.ndarray) -> np.ndarray:
        return self._passed[self.kept.places(ids)]

    def is_unchanged(self, ids: np.ndarray, answers: np.ndarray) -> np.ndarray:
        return self._equals_frozen(self.kept.places(ids), answers)

    def _equals_frozen(self, places: np.ndarray, texts: np.ndarray) -> np.ndarray:
        frozen = self.kept.audit.predicted[places]
        return read_labels(texts, known=distinct(frozen)[1]).by_row() == frozen


class Audits:
    """The one store, for the page and for every command."""

    def __init__(self, ledger: Ledger, column: str) -> None:
        self._ledger, self._column = ledger, column
        self._loaded: dict[str, KeptAudit] = {}

    @property
    def state(self) -> dict[str, Any]:
        """All that changes: the audits that stand, their classes, and rows that others checked."""
        nothing: dict[str, Any] = {"standing": [], "classes": {}, "audited": []}
        return self._ledger.setting(f"audits of {self._column}", nothing)

    def restore(self, state: Mapping[str, Any]) -> None:
        classes = self.state["classes"] | state["classes"]  # a file may still show a later audit
        self._ledger.set(f"audits of {self._column}", {**state, "classes": classes})

    def get(self, number: int) -> KeptAudit:
        classes = self.state["classes"][str(number)]
        if (name := f"{number} {classes}") not in self._loaded:
            (kept,) = self._ledger.arrays(f"audit {number}")
            predicted = np.array(classes, dtype=object)[kept["codes"]]
            audit = Audit(kept["rows"], predicted, kept["bands"], kept["precision"])
            self._loaded[name] = KeptAudit(number, audit, kept["covered"])
        return self._loaded[name]

    def standing(self) -> list[KeptAudit]:
        """The audits that have not been given up, the oldest first."""
        return list(map(self.get, self.state["standing"]))

    def add(self, audit: Audit, covered: np.ndarray, replacing: int | None = None) -> KeptAudit:
        """Keep an audit in the place of another, or a new one, which ends any unfinished one."""
        number = self._ledger.next_number("last audit")
        codes, classes = distinct(audit.predicted.astype(object))
        arrays = {"covered": covered, "rows": audit.rows, "bands": audit.bands.astype(np.int32)}
        arrays["codes"] = codes.astype(np.int16)
        chunk = pack(arrays | {"precision": audit.precision})
        self._ledger.add_arrays(f"audit {number}", [chunk])
        if replacing is None:
            self.give_up()
        standing = [number if old == replacing else old for old in self.state["standing"]]
        standing = list(dict.fromkeys([*standing, number]))
        self.restore(self.state | {"standing": standing, "classes": {str(number): classes}})
        return self.get(number)

    def give_up(self) -> None:
        """End the unfinished audits. The labels that they got are still a random sample."""
        labels = self._ledger.labels(self._column)
        for kept in (kept for kept in self.standing() if kept.waiting(labels)):
            self.mark_audited([row for row in kept.drawn if labels.get(row)])
            standing = [number for number in self.state["standing"] if number != kept.number]
            self.restore(self.state | {"standing": standing})

    def mark_audited(self, ids: Collection[int]) -> None:
        self.restore(self.state | {"audited": sorted({*self.state["audited"], *ids})})

    def rename_class(self, old: str, new: str) -> None:
        classes = {
            number: [new if name == old else name for name in names]
            for number, names in self.state["classes"].items()
        }
        self.restore(self.state | {"classes": classes})

    def view(self, labels: Mapping[int, str], shown: KeptAudit | None = None) -> "AuditView":
        """The audits as they stand with these labels, or as a file shows one of them."""
        standing = self.standing()
        audited = {*self.state["audited"], *(row for kept in standing for row in kept.drawn)}
        standing = [shown] if shown else standing
        finished = [kept for kept in standing if not kept.waiting(labels)]
        verdict = Verdict(finished[-1], labels) if finished else None
        checked = sorted(row for row in audited if labels.get(row))
        return AuditView(standing[-1] if standing else None, verdict, checked)


@dataclass(frozen=True, eq=False)
class AuditView:
    """The `latest` audit, finished or not, and the verdict of the last one that was finished.

    `checked` has the ids of the rows that any audit drew, and that have a label.
    """

    latest: KeptAudit | None = None
    verdict: Verdict | None = None
    checked: Sequence[int] = ()

    def columns(self, ids: np.ndarray, answers: np.ndarray) -> Added:
        """The columns for some rows, which have these answers now."""
        if (kept := self.latest) is None:
            return {}
        marked = pd.Index(dict.fromkeys([*kept.drawn, *self.checked])).get_indexer(ids) + 1
        places = kept.places(ids)
        codes, texts = self._frozen_cells
        added = {
            AUDIT: pd.arrays.IntegerArray(marked, marked == 0),
            FROZEN: pd.Categorical.from_codes(np.where(places < 0, -1, codes[places]), texts),
        }
        if verdict := self.verdict:
            is_outside = verdict.kept.places(ids) < 0
            added[ACCEPTED] = pd.arrays.BooleanArray(verdict.accepts(ids, answers), is_outside)
        return added

    @cached_property
    def _frozen_cells(self) -> tuple[np.ndarray, list[str]]:
        assert self.latest is not None
        audit = self.latest.audit
        assert audit.precision is not None
        answers, classes = distinct(audit.predicted)
        codes, pairs = pd.factorize(audit.bands.astype(np.intp) * len(classes) + answers)
        draw = f"{len(audit.bands)} rows at {percent(audit.precision)}"
        parts = (divmod(pair, len(classes)) for pair in pairs.tolist())
        return codes, [f"band {band + 1} of {draw}: {classes[code]}" for band, code in parts]


def import_audit(
    ledger: Ledger, table: Table, added: AddedColumns, record: FileRecord
) -> int | None:
    """Keep the audit that a file's columns hold, if they hold one, and return its number."""
    label = record.answered
    roles = columns_by_role(added, label)
    if label is None or not {AUDIT, FROZEN} <= roles.keys():
        return None
    marks, frozen = read_columns(table, [roles[AUDIT], roles[FROZEN]])
    is_marked, covered = has_label(marks), np.flatnonzero(has_label(frozen))
    if not len(covered):
        return None

    def broken(cause: str) -> ValueError:
        return ValueError(
            f"The audit in {table.path} cannot be judged, as {cause}: put the file back as it "
            "was, or start again with --new."
        )

    codes, cells = distinct(frozen[covered])
    fields = [match.groups() for cell in cells if (match := FROZEN_CELL.fullmatch(cell.strip()))]
    draws = {(n_rows, stated) for _, n_rows, stated, _ in fields}
    if len(fields) < len(cells) or len(draws) > 1:
        raise broken(f"cells of {label}_{FROZEN} have been changed")
    n_rows, stated = draws.pop()
    if int(n_rows) != len(covered):
        raise broken(f"it was drawn from {int(n_rows):,} rows, and has {len(covered):,}")
    bands = np.array([int(band) - 1 for band, *_ in fields])[codes]
    rows = np.flatnonzero(is_marked[covered])
    if not np.array_equal(np.sort(bands[rows]), np.unique(bands)):
        raise broken(f"the marks in {label}_{AUDIT} have been changed or moved")
    predicted = np.array([answer for *_, answer in fields], dtype=object)[codes]
    audits = Audits(ledger, label)
    is_marked[covered] = False
    audits.mark_audited(record.row_ids(np.flatnonzero(is_marked)).tolist())
    return audits.add(
        Audit(rows, predicted, bands, float(stated) / 100), record.row_ids(covered)
    ).number


def read_columns(table: Table, positions: Collection[int]) -> list[np.ndarray]:
    """Some whole columns as text."""
    blocks = [[as_text(block.columns[at]) for at in positions] for block in table.blocks()]
    return list(map(np.concatenate, zip(*blocks, strict=True)))
