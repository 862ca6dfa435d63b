"""Take over a journal: the first version of the ledger, which held only what the page was told.

A journal names a row by a hash of all its cells and by the number of that hash's repeat, and a
file by its content too. A label whose row is not there waits in the journal's table.
"""

import hashlib
import json
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import pandas as pd

from neurochaos.data.cells import distinct
from neurochaos.data.numbers import read_number, read_plain
from neurochaos.data.spelling import tidy
from neurochaos.io.folder import FolderTable
from neurochaos.io.source import Source
from neurochaos.io.table import Table
from neurochaos.model.audit import Audit
from neurochaos.project.added_columns import find_added
from neurochaos.project.audit import Audits
from neurochaos.project.ledger import Ledger
from neurochaos.project.records import FileRecord


def migrate_journal(
    ledger: Ledger, source: Source, record: FileRecord, notes: list[str]
) -> Iterator[tuple[tuple[str, int], str, list[str]]]:
    """Each label whose row the source has: its column and row id, itself, and those it replaced."""
    table, keys = source.table, cache(lambda names: _row_keys(source.table, names))
    for column in ledger.setting("label columns", []):
        if audit := ledger.setting(f"audit of {column}"):
            skipped = {table.find(column), *find_added(table)}
            positions = source.inputs or [i for i in range(len(table.names)) if i not in skipped]
            hashes = keys(tuple(table.names[i] for i in positions)).get_level_values(0).to_numpy()
            covered = np.array(audit["covered"])
            if _digest(hashes[covered[covered < len(hashes)]].tobytes()) == audit["fingerprint"]:
                rows, predicted, bands = (
                    np.array(audit[n]) for n in ("rows", "predicted", "bands")
                )
                drawn = Audit(rows, predicted, bands, audit["precision"])
                Audits(ledger, column).add(drawn, record.row_ids(covered))
            else:
                notes.append("The rows have changed, so the audit must be drawn again.")
            ledger.set(f"audit of {column}", None)

    for rowid, column, key_columns, key, content, label, audited, _, old in ledger.journal_labels():
        names = tuple(ledger.setting(key_columns))
        if None in map(table.find, names) or (at := tuple(map(int, key.split("-")))) not in keys(
            names
        ):
            continue
        position = keys(names).get_loc(at)
        file = table.locate(table.paths[position]) if isinstance(table, FolderTable) else None
        if file and _digest(file.read_bytes()) != content:
            continue
        row = int(record.row_ids([position])[0])
        if audited:
            Audits(ledger, column).mark_audited([row])
        ledger.remove_journal_label(rowid)
        yield (column, row), label, json.loads(old)


def _row_keys(table: Table, names: Sequence[str]) -> pd.MultiIndex:
    hashes = []
    for block in table.blocks():
        hashes.append(np.zeros(len(block), dtype=np.uint64))
        for at in map(table.column, names):
            hashes[-1] = hashes[-1] * np.uint64(1_000_003) + _hashes(
                block.columns[at], table.marks[at]
            )
    keys = pd.Series(np.concatenate(hashes))
    return pd.MultiIndex.from_arrays([keys, keys.groupby(keys).cumcount()])


def _hashes(column: np.ndarray, mark: str | None) -> np.ndarray:
    if (numbers := read_plain(column, mark)) is not None:
        return _number_hashes(numbers)
    codes, cells = distinct(column)
    numbers = np.array([read_number(cell.strip(), mark or ".") for cell in cells])
    texts = np.array([tidy(cell) for cell in cells], dtype=object)
    is_text = np.isnan(numbers) & (texts != "")
    return np.where(is_text, pd.util.hash_array(texts), _number_hashes(numbers))[codes]


def _number_hashes(numbers: np.ndarray) -> np.ndarray:
    fractions, exponents = np.frexp(np.nan_to_num(numbers, nan=-1e-300))
    return pd.util.hash_array(np.ldexp(fractions.round(11), exponents) + 0.0)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
