"""Look at one file of a project, and find the record that it is to be compared with.

A file that was saved from a window that still showed an earlier output is compared with that
earlier output, which its confidences give away.
"""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from neurochaos.io.folder import FolderTable, path_key
from neurochaos.io.outputs import file_digest
from neurochaos.io.source import Source
from neurochaos.project.added_columns import SUGGESTED, find_added
from neurochaos.project.edits import Base, Original
from neurochaos.project.ledger import FileEntry, Ledger
from neurochaos.project.records import FileRecord, WrittenAnswers
from neurochaos.project.registry import Registry, Sighting

_NO_FILE = 1  # stands for the content of a path that a table did not list before


def source_digest(source: Source) -> str:
    """What changes with a table's bytes, or with the names in a folder."""
    if not isinstance(source.table, FolderTable):
        return file_digest(source.table.path)
    listed = [source.table.paths, source.sheet and file_digest(source.sheet.path)]
    return hashlib.sha256(ascii(listed).encode()).hexdigest()[:32]


class WatchedFile:
    """A table that may hold edits of `label`. `locate` finds the file that a cell names."""

    def __init__(
        self,
        ledger: Ledger,
        registry: Registry,
        source: Source,
        label: str | None,
        locate: Callable[[str], Path],
    ) -> None:
        self._ledger, self._registry, self._label = ledger, registry, label
        self.source, self.path, self.locate = source, source.table.path, locate
        self.entry = ledger.current(self.path)
        self.last = ledger.record(self.entry) if self.entry else FileRecord()
        self.added = find_added(source.table, self.last.added)
        # A folder only carries the columns of its sheet.
        self.is_output = bool(self.added) and not isinstance(source.table, FolderTable)
        self._original = cache(self._load_original)
        self._sightings: dict[str, Sighting] = {}

    def look(self, contents: Mapping[str, int] | None = None) -> Sighting:
        """The table's rows, with the files that it names as they are now, or as in `contents`."""
        last = self.last
        fixed, former = (
            {path_key(cell): content for cell, content in recorded.items()}
            for recorded in (contents or {}, last.contents)
        )

        def content_of(cell: str) -> int:
            key = path_key(cell)
            return fixed.get(key) or self._registry.content(self.locate, cell, former.get(key))

        if (name := ascii(fixed)) not in self._sightings:
            self._sightings[name] = self._registry.look(
                self.source, self.added, self._answered(), (last, self._last_answers), content_of
            )
        return self._sightings[name]

    def _last_answers(self) -> np.ndarray | None:
        original = self._original(self.last.answers) if self.last.answers else None
        if original is None or original.answers.predicted is None:
            return None
        return original.answers_of(self.last.row_ids(), self.last.typed)

    def _answered(self) -> str | None:
        """The label column whose answers or picks the table holds."""
        owners = [owner for owner, role in self.added.values() if role in ("predicted", SUGGESTED)]
        preferred = [name for name in (self.last.answered, self._label) if name in owners]
        return next(iter(preferred or owners[-1:]), None) if self.is_output else None

    def find_base(self, guess: Callable[[Sighting], Base | None]) -> tuple[Sighting, Base]:
        """The table now, and what it was made from. `guess` is asked if the ledger lacks that.

        That is not always the last output of this name: a spreadsheet may have held an earlier one
        while it was replaced, and a person may have renamed or copied another.
        """
        last = self.last
        if not (self.is_output or last.answers):
            return self.look(), Base(last, None, self.entry is not None, self.entry)
        entries, real = self._ledger.files(), self.path.resolve()
        entries.sort(key=lambda entry: not entry.is_current)
        for is_same_file in (True, False):
            chosen = [entry for entry in entries if (entry.path == real) == is_same_file]
            if found := list(self._fitting_bases(chosen, is_same_file)):
                return min(found, key=lambda fit: fit[0])[1:]
        sighting = self.look(last.contents)
        base = guess(sighting)
        original = base and base.original
        changes = original and original.count_changes(sighting.ids, sighting.answers, False)
        if base and changes is not None:
            return sighting, base
        return sighting, Base(replace(last, audit=None))

    def _fitting_bases(
        self, entries: Sequence[FileEntry], is_same_file: bool
    ) -> Iterator[tuple[tuple[bool, int], Sighting, Base]]:
        """Each output that the table can stem from, after a rank that is lowest for the right one.

        Outputs of one model have the same marks. One that has gone has been renamed to this table,
        and otherwise the table is a copy of the one from which it differs least.
        """
        key_columns = self._registry.set_for(self.source.table)
        for entry in entries:
            record = self._ledger.record(entry)
            if record.answers is None or record.key_columns != key_columns:
                continue
            original = self._original(record.answers)
            base = Base(record, original, True, entry)
            if is_copy := not is_same_file and (entry.path.exists() or not entry.is_current):
                as_written = replace(original.record, audit=record.audit)
                base = Base(as_written, original, True, sibling=record)
            # Files may have been renamed, and the paths in the table with them.
            for contents in (record.contents, None) if record.contents else (None,):
                sighting = self.look(contents)
                changes = original.count_changes(sighting.ids, sighting.answers, is_same_file)
                if changes is not None and sighting.scan.record.answered in (record.answered, None):
                    if not is_same_file:
                        changes += _count_other_labels(sighting, record)
                    yield (is_copy, changes), sighting, base
                    if is_same_file and not changes:
                        return
                    break

    def _load_original(self, name: str) -> Original:
        chunks = self._ledger.arrays(name)
        return Original(FileRecord.of(next(chunks)), WrittenAnswers.join(chunks))

    def moved_rows(self, now: FileRecord) -> dict[int, int]:
        """For each row whose path named another file before, that file's row id."""
        is_same = all(
            self.last.contents.get(cell, content) == content
            for cell, content in now.contents.items()
        )
        if is_same or isinstance(self.source.table, FolderTable):  # a move gives a file its class
            return {}
        former = dict.fromkeys(now.contents.keys() - self.last.contents.keys(), _NO_FILE)
        ids, former_ids = now.row_ids(), self.look(former | self.last.contents).ids
        moved = np.flatnonzero(ids != former_ids)
        return dict(zip(ids[moved].tolist(), former_ids[moved].tolist(), strict=True))


def _count_other_labels(sighting: Sighting, record: FileRecord) -> int:
    """In how many cells of labels the table differs from a record."""
    found = {
        (column, int(sighting.ids[position]), text)
        for column, cells in sighting.scan.labels.items()
        for position, text in cells.items()
    }
    recorded = {(c, row, text) for c, cells in record.labels.items() for row, text in cells.items()}
    return len(found ^ recorded)
