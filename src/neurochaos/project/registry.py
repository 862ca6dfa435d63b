"""Every row that a ledger has seen, and the way from a table's rows to their ids."""

import zlib
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np

from neurochaos.data.roles import find_non_inputs
from neurochaos.io.folder import path_key
from neurochaos.io.outputs import file_digest
from neurochaos.io.source import Source
from neurochaos.io.table import Block, Table
from neurochaos.project.added_columns import AddedColumns, columns_by_role
from neurochaos.project.cell_hashes import hash_texts, mix
from neurochaos.project.ledger import Ledger
from neurochaos.project.matching import UNKNOWN, match_rows, unround
from neurochaos.project.records import (
    FileRecord,
    LabelCells,
    Scan,
    Spool,
    WrittenAnswers,
    join_keys,
    pack,
    pack_answers,
    pack_keys,
    unpack,
)
from neurochaos.project.row_keys import (
    CONTEXT,
    FILES,
    LONG_DECIMALS,
    SPELLING,
    KeyColumns,
    Keys,
    choose_key_columns,
)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A table as it is now. `ids` has `UNKNOWN` for a new row, and `new_keys` the keys of those."""

    scan: Scan
    ids: np.ndarray
    new_keys: Keys
    lines: np.ndarray
    answers: WrittenAnswers
    packed_answers: Spool

    @property
    def is_known(self) -> bool:
        """Whether it is plainly a file of this ledger's rows."""
        return len(self.ids) > 0 and bool(np.mean(self.ids != UNKNOWN) >= 0.5)


class Registry:
    """Rows come in sets, each with its key columns. Data of other columns starts another set."""

    def __init__(self, ledger: Ledger, label: str | None, blanks: Collection[str]):
        self._ledger, self.blanks = ledger, blanks
        self.label_columns = list(
            dict.fromkeys(filter(None, [*ledger.setting("label columns", []), label]))
        )
        self._sets = [KeyColumns(**state) for state in ledger.setting("key columns", [])]
        self._digest = cache(file_digest)

    def set_for(self, table: Table) -> int | None:
        """The number of the set whose key columns the table has most of, if it has enough."""
        found = {n: len(s.fields(table)) / len(s.groups) for n, s in enumerate(self._sets)}
        return max((n for n in found if found[n]), key=found.__getitem__, default=None)

    def add_set(
        self,
        source: Source,
        added: AddedColumns,
        block: Block,
        n_rows: int,
        left_out: Mapping[str, str] | None = None,
    ) -> None:
        """Start a set for a source of about `n_rows`, judging its columns by a `block` of them.

        `left_out` has the reasons of the columns that are no inputs, if those are known.
        """
        table = source.table
        skipped = {*added, *map(table.find, [*self.label_columns, *table.tag_parts])}
        free = [position for position in range(len(table.names)) if position not in skipped]
        if source.inputs is not None:
            names = [table.names[position] for position in source.inputs]
            self._sets.append(KeyColumns([(FILES, names)], names))
        else:
            cells, rows = source.cells(block), np.arange(len(block))
            found = {table.column(name): reason for name, reason in (left_out or {}).items()}
            if left_out is None:
                found = find_non_inputs(cells, free, rows, rows < 0, table.unnamed) | table.unused
            reasons = {position: found.get(position, "") for position in free}
            self._sets.append(choose_key_columns(cells, reasons, n_rows))

    def content(self, locate: Callable[[str], Path], cell: str, default: int | None = None) -> int:
        """A hash of the file that a cell names. One that is not there is known by its name."""
        try:
            path = locate(cell)
            return int(self._digest(path)[:16] if path.is_file() else "", 16)
        except (OSError, ValueError):
            return default or zlib.crc32(path_key(cell).encode())

    def contents_have_changed(self, record: FileRecord, locate: Callable[[str], Path]) -> bool:
        recorded = record.contents.items()
        return any(self.content(locate, cell, old) != old for cell, old in recorded)

    def scan(
        self, table: Table, added: AddedColumns, content_of: Callable[[str], int] | None = None
    ) -> Scan:
        """A scan to feed with the table's blocks. By default, files are hashed as they are now."""
        content_of, number = content_of or partial(self.content, table.locate), self.set_for(table)
        if number is None:
            raise ValueError("it lacks the columns by which its rows are known.")
        scan = Scan(table, self._sets[number], added, self.label_columns, self.blanks, content_of)
        scan.record.key_columns = number
        return scan

    def look(
        self,
        source: Source,
        added: AddedColumns,
        answered: str | None,
        last: tuple[FileRecord, Callable[[], np.ndarray | None]],
        content_of: Callable[[str], int],
    ) -> Sighting:
        """Read a whole table, and find its rows. `last` is its last record, with its answers."""
        table, lines, packed = source.table, [], Spool()
        scan, roles = self.scan(table, added, content_of), columns_by_role(added, answered)
        for block in source.progress(table.blocks(), "Comparing"):
            scan.add(block)
            lines.append(block.lines)
            packed.add(pack_answers({role: block.columns[at] for role, at in roles.items()}))
        scan.record.answered, answers = answered, WrittenAnswers.join(map(unpack, packed))

        record, ids = last[0], last[0].row_ids().copy()
        new_keys: Keys = {}
        if (record.key_columns, record.order) != (scan.record.key_columns, scan.record.order):
            ids, new_keys = self._match(table, scan, answers, last)
        return Sighting(scan, ids, new_keys, np.concatenate(lines), answers, packed)

    def _match(
        self,
        table: Table,
        scan: Scan,
        answers: WrittenAnswers,
        last: tuple[FileRecord, Callable[[], np.ndarray | None]],
    ) -> tuple[np.ndarray, Keys]:
        """The ids of a table's rows, and the keys of those that have none yet."""
        number = scan.record.key_columns
        assert number is not None
        key_columns, fields = self._sets[number], [*scan.maker.fields, CONTEXT, SPELLING]
        keys = join_keys(map(unpack, scan.keys), fields)
        known = join_keys(self._ledger.arrays(f"keys {number}"), fields)
        known_ids = np.concatenate([np.arange(0), *self._id_ranges(number)])
        required = set(key_columns.fields(table, [*self.label_columns, *table.tag_parts]))
        required = required - scan.maker.rounded or required
        unrounded, decimals = keys, key_columns.columns(LONG_DECIMALS)
        if decimals and None not in map(table.find, decimals):
            rounded = {f for f in required if key_columns.groups[int(f)][0] == LONG_DECIMALS}
            unrounded = unround(known, keys, required, rounded)

        record = last[0] if last[0].key_columns == number else FileRecord()

        def typed_cells() -> tuple[np.ndarray, np.ndarray]:
            old_labels = {name: record.by_position(cells) for name, cells in record.labels.items()}
            return (
                _hash_typed_cells(record.n_rows, old_labels, last[1]() if record.n_rows else None),
                _hash_typed_cells(scan.record.n_rows, scan.labels, answers.predicted),
            )

        before = known_ids.searchsorted(record.row_ids())
        matches = match_rows(known, unrounded, required, before, typed_cells)
        new_keys = {name: array[matches == UNKNOWN] for name, array in keys.items()}
        return np.append(known_ids, UNKNOWN)[matches], new_keys

    def register(self, sighting: Sighting) -> FileRecord:
        """Give the new rows ids, and return the table's record."""
        ids, is_new = sighting.ids, sighting.ids == UNKNOWN
        if n_new := int(is_new.sum()):
            chunks = [pack(pack_keys(sighting.new_keys))]
            ids[is_new] = self._add_rows(sighting.scan, n_new, chunks) + np.arange(n_new)
        return _record_of(sighting.scan, None if np.array_equal(ids, np.arange(len(ids))) else ids)

    def register_first(self, scan: Scan) -> FileRecord:
        """The same for the first table of a ledger, all of whose rows are new."""
        self._add_rows(scan, scan.record.n_rows, scan.keys)
        return _record_of(scan, None)

    def _add_rows(self, scan: Scan, n_rows: int, chunks: Collection[bytes] | Spool) -> int:
        """Return the id of the first."""
        runs, number = self._ledger.setting("rows", []), scan.record.key_columns
        self._ledger.add_arrays(f"keys {number}", chunks)
        self._ledger.set("rows", [*runs, [number, n_rows]])
        self._ledger.set("key columns", list(map(asdict, self._sets)))
        return sum(length for _, length in runs)

    def _id_ranges(self, number: int) -> list[np.ndarray]:
        ranges, start = [], 0
        for set_number, length in self._ledger.setting("rows", []):
            start += length
            if set_number == number:
                ranges.append(np.arange(start - length, start))
        return ranges


def _record_of(scan: Scan, ids: np.ndarray | None) -> FileRecord:
    record = scan.record
    record.ids = ids
    record.labels = {column: record.by_id(cells) for column, cells in scan.labels.items()}
    return record


def _hash_typed_cells(n_rows: int, labels: LabelCells, answers: np.ndarray | None) -> np.ndarray:
    """A hash of each row's labels, which go by position, and of its answer."""
    hashes = np.zeros(n_rows, np.uint64) if answers is None else mix(hash_texts(answers))
    for column, cells in labels.items():
        hashes[list(cells)] += hash_texts([column + text for text in cells.values()])
    return hashes
