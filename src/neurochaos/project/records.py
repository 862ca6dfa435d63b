"""What the ledger records of a table: its rows, their labels, and the answers that we wrote."""

import hashlib
import io
import json
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
import pandas as pd

from neurochaos.data.cells import as_text
from neurochaos.data.labels import has_label
from neurochaos.data.spelling import tidy
from neurochaos.io.table import Block, Table
from neurochaos.project.added_columns import SUGGESTED, AddedColumns, read_added_numbers
from neurochaos.project.row_keys import CONTEXT, SKETCH, KeyColumns, KeyMaker, Keys, sum_fields

# For each label column, the cells that hold a label, by their row's id or its position.
LabelCells = dict[str, dict[int, str]]


@dataclass(eq=False)
class FileRecord:
    """A table as we last saw it. `labels` and `typed` go by row id, and outlast their rows."""

    n_rows: int = 0
    ids: np.ndarray | None = None  # None if each row's id is its position
    key_columns: int | None = None  # which of the ledger's sets of them; None if it has no rows
    order: str = ""  # a digest of its rows' keys, which stays the same until one changes or moves
    labels: LabelCells = field(default_factory=dict)
    blanks: list[str] = field(default_factory=list)  # texts that were taken for no label
    contents: dict[str, int] = field(default_factory=dict)  # of the files that it names
    checksum: int = 0  # of the cells that are neither labels, nor ours, nor in the keys
    hints: dict[str, Any] = field(default_factory=dict)  # how to open it
    added: list[str] = field(default_factory=list)  # the names of our columns
    answered: str | None = None  # the label column that those are about
    answers: str | None = None  # the name under which the ledger has what we wrote in them
    typed: dict[int, str] = field(default_factory=dict)  # the answers that are no longer those
    audit: int | None = None  # the audit that its columns show
    has_other_work: bool = False  # whether it holds anything of a person's but labels

    @staticmethod
    def of(state: dict[str, Any]) -> "FileRecord":
        """From the state that `unpack` gives, in which JSON has made text of the ids."""
        labels = {column: _by_row(cells) for column, cells in state["labels"].items()}
        return replace(FileRecord(**state), labels=labels, typed=_by_row(state["typed"]))

    def row_ids(self, rows: Any = None) -> np.ndarray:
        rows = np.arange(self.n_rows) if rows is None else np.asarray(rows, dtype=np.intp)
        return rows if self.ids is None else self.ids[rows]

    def positions(self, ids: Any) -> np.ndarray:
        """Where the rows with these ids are, with -1 for one that the file lacks."""
        ids = np.asarray(ids, dtype=np.intp)
        if self.ids is None:
            return np.where(ids < self.n_rows, ids, -1)
        places = np.full(max(self.ids.max(initial=0), ids.max(initial=0)) + 2, -1, np.int32)
        places[self.ids] = np.arange(self.n_rows)
        return places[ids]

    def by_position(self, cells: Mapping[int, str]) -> dict[int, str]:
        """Those of these cells by row id that the file has a row for, but for the empty ones."""
        pairs = zip(self.positions(list(cells)).tolist(), cells.values(), strict=True)
        return {position: text for position, text in pairs if position >= 0 and text}

    def by_id(self, cells: Mapping[int, str]) -> dict[int, str]:
        return dict(zip(self.row_ids(list(cells)).tolist(), cells.values(), strict=True))


def _by_row(cells: dict[str, str]) -> dict[int, str]:
    return {int(row): text for row, text in cells.items()}


def pack(state: Mapping[str, Any]) -> bytes:
    """Named values as one line of JSON, which the arrays among them follow as `.npy` files."""
    arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
    rest = {name: value for name, value in state.items() if name not in arrays}
    (file := io.BytesIO()).write(json.dumps([rest, list(arrays)]).encode() + b"\n")
    for array in arrays.values():
        np.save(file, array, allow_pickle=False)
    return file.getvalue()


def unpack(blob: bytes) -> dict[str, Any]:
    rest, names = json.loads((file := io.BytesIO(blob)).readline())
    return rest | {name: np.load(file) for name in names}


class Spool:
    """Packed chunks that wait on disk, so that memory does not grow with a file's rows."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(1 << 22)  # noqa: SIM115
        self._sizes: list[int] = []
        weakref.finalize(self, self._file.close)

    def add(self, state: Mapping[str, Any]) -> None:
        self._sizes.append(self._file.write(pack(state)))

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        return map(self._file.read, self._sizes)


def pack_keys(keys: Keys) -> dict[str, Any]:
    """Most tables have no use for some of the fields, which then take no room."""
    return {"n_rows": len(keys[CONTEXT])} | {f: array for f, array in keys.items() if array.any()}


def join_keys(chunks: Iterable[dict[str, Any]], fields: Collection[str]) -> Keys:
    """The keys of all the chunks, with zeros for a field that one lacks."""
    chunks = list(chunks)
    n_rows, start = sum(chunk["n_rows"] for chunk in chunks), 0
    keys = {name: np.zeros(n_rows, np.uint64) for name in fields}
    for chunk in chunks:
        rows = slice(start, start := start + chunk.pop("n_rows"))
        for name in list(chunk):
            array = chunk.pop(name)
            if name not in keys:
                keys[name] = np.zeros((n_rows, *array.shape[1:]), array.dtype)
            keys[name][rows] = array
    return keys


class Scan:
    """Gathers a table's keys and labels, a block at a time.

    `content_of` hashes the file that a cell names.
    """

    def __init__(
        self,
        table: Table,
        key_columns: KeyColumns,
        added: AddedColumns,
        label_columns: Collection[str],
        blanks: Collection[str],
        content_of: Callable[[str], int],
    ) -> None:
        self.record = FileRecord(blanks=list(blanks), hints=asdict(table.hints))
        self.record.added = [table.names[position] for position in added]
        self._table, self._content_of, self.keys = table, content_of, Spool()
        self._order = hashlib.sha256()
        self.labels: LabelCells = {c: {} for c in label_columns if table.find(c) is not None}
        skipped = {*added, *map(table.find, [*label_columns, *table.tag_parts])}
        self.maker = KeyMaker(table, key_columns, self._content, skipped)

    def _content(self, cell: str) -> int:
        return self.record.contents.setdefault(cell, self._content_of(cell))

    def add(self, block: Block) -> None:
        record = self.record
        keys = self.maker.keys(block)
        self.keys.add(pack_keys(keys))
        self._order.update(sum_fields(keys, keys.keys() - {SKETCH}).tobytes())
        record.order = self._order.hexdigest()[:32]
        for column, found in self.labels.items():
            cells = label_cells(block.columns[self._table.column(column)], record.blanks)
            found |= {record.n_rows + row: text for row, text in cells.items()}
        record.n_rows, record.checksum = record.n_rows + len(block), self.maker.checksum


def label_cells(column: np.ndarray, blanks: Collection[str]) -> dict[int, str]:
    """The cells that hold a label, by their position."""
    rows = np.flatnonzero(column != "" if column.dtype == object else column == column)
    rows = rows[has_label(column[rows], blanks)]
    return dict(zip(rows.tolist(), map(tidy, as_text(column[rows])), strict=True))


def pack_answers(columns: Mapping[str, Any]) -> dict[str, Any]:
    """What to record of a block's columns by their role, as we made them or as a file has them.

    The confidences, or else the numbers of the picks, are marks that tell one run's output from
    another's.
    """
    state: dict[str, Any] = {}
    if (predicted := columns.get("predicted")) is not None:
        if not isinstance(predicted, pd.Categorical):
            predicted = pd.Categorical(as_text(predicted))
        state = {"codes": predicted.codes, "classes": list(map(tidy, predicted.categories))}
    if role := next((role for role in ("confidence", SUGGESTED) if role in columns), None):
        marks = columns[role]
        if not isinstance(marks, np.ndarray):
            marks = marks.to_numpy(float, na_value=np.nan)
        marks = marks if marks.dtype.kind == "f" else read_added_numbers(marks)
        state[role] = marks.astype(np.float32)
    return state


@dataclass(frozen=True, eq=False)
class WrittenAnswers:
    """For each row of a file, its answer as text and its mark, if the file has those."""

    predicted: np.ndarray | None
    marks: np.ndarray | None
    mark_role: str | None

    @staticmethod
    def join(chunks: Iterable[dict[str, Any]]) -> "WrittenAnswers":
        predicted, marks, role = [], [], None
        for chunk in chunks:
            if "codes" in chunk:
                predicted.append(np.array([*chunk.pop("classes"), ""], object)[chunk.pop("codes")])
            for role in chunk:
                marks.append(chunk[role])
        answers = np.concatenate(predicted) if predicted else None
        return WrittenAnswers(answers, np.concatenate(marks) if marks else None, role)
