"""The labels that were given in the page, in a small SQLite file beside the data.

A label names its row by the row's cells, never by its position. So it follows the row through a
sort, and if the row is changed or removed, it waits in the file and lands nowhere.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted
from neurochaos.data.spelling import meaning_key
from neurochaos.io.source import Source
from neurochaos.project.added_columns import find_added
from neurochaos.project.row_keys import row_keys

_TABLES = """
create table if not exists settings (name text primary key, value text);
create table if not exists labels (
    label_column text, key_columns text, key text, content text, label text, audited integer,
    time_ns integer, replaced text, unique (label_column, key_columns, key)
);
"""


@dataclass(frozen=True)
class JournalEntry:
    """One row's label, or "" if it was taken away.

    `key_columns` names the setting that lists the columns from which `key` was made, and `content`
    is the digest of a file in a folder. `replaced` are the labels that the row had before.
    """

    key_columns: str
    key: str
    content: str
    label: str
    audited: bool
    time_ns: int
    replaced: tuple[str, ...]


def journal_path(source: Source, output: Path | None) -> Path:
    """Beside the data or, if nothing can be written there, beside the output."""
    data = source.table.path.resolve()
    folder = data.parent if output is None or os.access(data.parent, os.W_OK) else output.parent
    return folder / f"{data.name}.labels.db"


class Journal:
    """The file, which is made by the first write. A write is on disk when it returns."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def setting(self, name: str, default: Any = None) -> Any:
        found = self._select("select value from settings where name = ?", name)
        return json.loads(found[0][0]) if found else default

    def wrote(self, output: Path) -> bool:
        """Whether the page wrote this output, and nobody has saved it since."""
        return self.setting("output") == file_states([output])

    def entries(self, label_column: str) -> list[JournalEntry]:
        """The entries of a label column, the oldest first."""
        found = self._select(
            "select key_columns, key, content, label, audited, time_ns, replaced from labels "
            "where label_column = ? order by rowid",
            label_column,
        )
        return [
            JournalEntry(columns, key, content, label, bool(audited), ns, tuple(json.loads(old)))
            for columns, key, content, label, audited, ns, old in found
        ]

    def write(
        self, label_column: str, entries: Collection[JournalEntry], settings: Mapping[str, Any]
    ) -> None:
        """Write all of these, or none."""
        rows = [(label_column, *astuple(e)[:-1], json.dumps(e.replaced)) for e in entries]
        pairs = [(name, json.dumps(value)) for name, value in settings.items()]
        with self._connect("written", "make room, or check that you may write there") as database:
            database.executemany("replace into labels values (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            database.executemany("replace into settings values (?, ?)", pairs)

    def _select(self, query: str, value: str) -> list[Any]:
        if not self.path.exists() or not self.path.stat().st_size:
            return []
        with self._connect("read", "move that file away to go on without it") as database:
            return database.execute(query, [value]).fetchall()

    @contextmanager
    def _connect(self, verb: str, cure: str) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                database.executescript(f"pragma synchronous = extra; {_TABLES}")
                yield database
        except sqlite3.Error as error:
            sentence = f"The labels in {self.path} cannot be {verb} ({error}): {cure}."
            raise OSError(sentence) from error


class PageLabels:
    """A journal's entries for one label column, matched with the source's rows as they are now.

    A row is known by its position in the source.
    """

    def __init__(self, journal: Journal, source: Source, label: str) -> None:
        self.journal, self.label, self._source = journal, label, source
        table = source.table
        skip = {table.find(label), *find_added(table.names, table.head)}
        positions = source.inputs or [at for at in range(len(table.names)) if at not in skip]
        self._columns = [table.names[at] for at in positions]
        self._columns_name = f"columns {_digest(json.dumps(self._columns).encode())}"
        wanted = [table.find(label), *(source.inputs or ())]
        self._keys, (self._in_source, *self._paths) = row_keys(table, positions, wanted)
        self._columns_are_kept = False

        entries = journal.entries(label)
        names = dict.fromkeys(entry.key_columns for entry in entries)
        rows = {name: self._find([e for e in entries if e.key_columns == name]) for name in names}
        pairs = [(rows[entry.key_columns].get(entry.key), entry) for entry in entries]
        self._found = {row: entry for row, entry in pairs if row is not None}
        self._n_unmatched = sum(row is None and entry.label != "" for row, entry in pairs)

    def _find(self, entries: Sequence[JournalEntry]) -> dict[str, int]:
        """The row of each key that has one, for entries that have the same key columns."""
        table, keys = self._source.table, self._keys
        if entries[0].key_columns != self._columns_name:
            names = self.journal.setting(entries[0].key_columns)
            if any(table.find(name) is None for name in names):
                return {}
            keys = row_keys(table, list(map(table.column, names)), [])[0]
        hashes, repeats = np.array([e.key.split("-") for e in entries]).astype(np.uint64).T
        rows = keys.get_indexer(pd.MultiIndex.from_arrays([hashes, repeats.astype(int)]))
        pairs = zip(entries, rows.tolist(), strict=True)
        return {e.key: row for e, row in pairs if row >= 0 and e.content == self._content(row)}

    def _content(self, row: int) -> str:
        """A folder's row is only a path, which may come to name another file."""
        if not self._paths:
            return ""
        return _digest((self._source.table.path / self._paths[0][row]).read_bytes())

    def labels(self, typed: Mapping[int, str], output: Path | None = None) -> dict[int, str]:
        """The page's labels, but for rows that have been given another in a file since.

        `typed` are the labels that an earlier `output` adds to the source's.
        """
        labels, time_saved = {}, output.stat().st_mtime_ns if output else time.time_ns()
        for row, entry in self._found.items():
            is_typed_since = row in typed and time_saved > entry.time_ns
            in_files = meaning_key(typed[row] if is_typed_since else self._in_source[row])
            if in_files in map(meaning_key, ("", entry.label, *entry.replaced)):
                labels[row] = entry.label
        return labels

    def notes(self, taken: Mapping[int, str]) -> list[str]:
        """What became of the page's labels, in sentences."""
        notes, path = [], self.journal.path.name
        if n_taken := sum(label != "" for label in taken.values()):
            notes.append(f"Took {counted(n_taken, 'label')} that you gave in the page from {path}.")
        if self._n_unmatched:
            notes.append(
                f"Left out {counted(self._n_unmatched, 'label')} in {path}, for "
                f"{self._source.noun}s that have changed or gone."
            )
        return notes

    @property
    def audited(self) -> set[int]:
        return {row for row, entry in self._found.items() if entry.audited}

    def fingerprint(self, rows: np.ndarray) -> str:
        """A digest that stays the same as long as these positions have the same rows."""
        hashes = self._keys.get_level_values(0).to_numpy()
        return _digest(hashes[rows[rows < len(hashes)]].tobytes())

    def record(
        self,
        labels: Mapping[int, str],
        before: Mapping[int, str],
        audited: Collection[int],
        settings: Mapping[str, Any],
    ) -> None:
        """Write new labels for rows that had those `before`, with some settings."""
        entries = {}
        for row, label in labels.items():
            replaced = self._found[row].replaced if row in self._found else ()
            entries[row] = JournalEntry(
                self._columns_name,
                "{}-{}".format(*self._keys[row]),
                self._content(row),
                label,
                row in audited,
                time.time_ns(),
                tuple(dict.fromkeys([self._in_source[row], *replaced, before.get(row, "")])),
            )
        settings = {**settings, "label": self.label}
        if not self._columns_are_kept:
            settings[self._columns_name] = self._columns
        self.journal.write(self.label, entries.values(), settings)
        self._found |= entries
        self._columns_are_kept = True

    def record_output(self, output: Path) -> None:
        """Note that the output is up to date: from now on, any other label in it was typed."""
        entries = {
            row: replace(entry, replaced=entry.replaced[:1]) for row, entry in self._found.items()
        }
        if self.journal.path.exists():
            settings = {"output": file_states([output]), "is_exported": True}
            self.journal.write(self.label, entries.values(), settings)
            self._found = entries


def file_states(paths: Sequence[Path]) -> list[list[int]]:
    """What changes when any of these files, or a file in these folders, is saved."""
    files = (file for path in paths for file in sorted(path.rglob("*")) or [path])
    return [[file.stat().st_mtime_ns, file.stat().st_size] for file in files if file.is_file()]


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:24]
