"""Take the edits of a project's files into its ledger, as a three-way merge does."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cache
from gzip import BadGzipFile
from pathlib import Path

import numpy as np

from neurochaos._utils.wording import counted, listing
from neurochaos.data.spelling import meaning_key, spelling_key_among
from neurochaos.data.tag_marks import in_words
from neurochaos.io.folder import FolderTable, open_source
from neurochaos.io.layout.tag_columns import tag_views
from neurochaos.io.outputs import file_digest, is_stored
from neurochaos.io.source import Source
from neurochaos.io.table import Hints
from neurochaos.project.audit import import_audit
from neurochaos.project.edits import Base, Names, Original, file_edits
from neurochaos.project.ledger import FileEntry, Ledger
from neurochaos.project.mark_edits import MarkChanges, are_at_odds, changed_label, mark_changes
from neurochaos.project.records import FileRecord, Spool, WrittenAnswers, unpack
from neurochaos.project.registry import Registry, Sighting
from neurochaos.project.sightings import WatchedFile, source_digest
from neurochaos.project.tag_groups import keep_groups, kept_groups, with_groups
from neurochaos.project.version_1 import migrate_journal

_NAMED_CONFLICTS = 5


class ConflictError(ValueError):
    """Two cells give one row different labels."""


@dataclass(frozen=True)
class _Cell:
    """A row's new label, or "" for none, with the file and the place in it that says so."""

    label: str
    path: Path
    place: str = ""
    is_answer: bool = False
    changes: MarkChanges | None = None  # if each tag has a column


class Merge:
    """One look at the `source`, at its sheet of labels, and at every other file of the ledger.

    A model can check its own answers exactly. So for an output of which there is no record,
    `answer_again` gives the packed answers for the source's rows of the model that may have
    written it, and whether that model learned from the source's labels. `names_in` says how to
    compare the cells of a label column.
    """

    def __init__(
        self,
        ledger: Ledger,
        registry: Registry,
        source: Source,
        label: str,
        answer_again: Callable[[], tuple[Spool, bool] | None],
        names_in: Callable[[str], Names],
    ) -> None:
        self._ledger, self._registry, self._source, self._label = ledger, registry, source, label
        self._answer_again = cache(answer_again)
        self._names_in, self._views = cache(names_in), tag_views(source.table)
        kept_tags = {tag for group in kept_groups(ledger) for tag in group.columns}
        self._has_new_column = label not in ledger.setting("label columns", []) or any(
            view.labelled.keys() - kept_tags for view in self._views.values()
        )
        self._edits: dict[tuple[str, int], list[_Cell]] = defaultdict(list)
        self._superseded: dict[tuple[str, int], set[str]] = {}  # by labels from a journal
        self._uncounted: set[Path] = set()
        self.notes: list[str] = []
        self.added: set[str] = set()  # the names of our columns in the source
        self.record = FileRecord()  # the source's

    def run(self, digest: str, unrecorded: Sequence[Path], reads_files: bool) -> None:
        """Take the edits, in the caller's transaction. `unrecorded` files may be old outputs.

        If the command `reads_files` that the source names, its rows are those as they are now.
        """
        source, registry = self._source, self._registry
        keep_groups(self._ledger, source.table)
        data = self._watch(source)
        self.record = self._take(data, digest, is_named=True)
        if reads_files and registry.contents_have_changed(self.record, data.locate):
            # An output's labels are for the files that it listed, which have moved since.
            now = registry.register(self._watch(source).look())
            self.record = replace(now, audit=self.record.audit, added=self.record.added)
        if source.sheet:
            self._take(self._watch(Source(source.sheet)), file_digest(source.sheet.path), True)
        named = {table.path.resolve() for table in (source.table, source.sheet) if table}
        entries = {entry.path: entry for entry in self._ledger.files() if entry.is_current}
        for path in dict.fromkeys([*entries, *map(Path.resolve, unrecorded)]):
            try:
                if path not in named and is_stored(path):
                    self._take_other(shortest(path), entries.get(path))
            except (PermissionError, ValueError, EOFError, BadGzipFile, zlib.error) as error:
                if path in entries and path.stat().st_size:  # `> FILE` empties it before we start
                    self.notes.append(f"No label is taken from {shortest(path)}: {error}")
        self._apply()
        self._ledger.set("label columns", registry.label_columns)

    def _watch(self, source: Source) -> WatchedFile:
        table, data = source.table, self._source.table
        lists_folder = isinstance(data, FolderTable) and not isinstance(table, FolderTable)
        locate = (data if lists_folder else table).locate
        return WatchedFile(self._ledger, self._registry, source, self._label, locate)

    def _take_other(self, path: Path, entry: FileEntry | None) -> None:
        is_same = entry and path.is_file() and file_digest(path) == entry.digest
        # The files that a table names can move while the table stays the same.
        if is_same and not (self._has_new_column or self.record.contents):
            return
        hints = self._ledger.record(entry).hints if entry else asdict(output_hints(self._source))
        if hints:  # a model or a report has none
            source = with_groups(open_source(path, Hints(**hints)), kept_groups(self._ledger))
            file = self._watch(source)
            if entry or file.is_output:
                self._take(file, source_digest(source), is_named=False)
                keep_groups(self._ledger, source.table)

    def _take(self, file: WatchedFile, digest: str, is_named: bool) -> FileRecord:
        """Gather a file's edits, and record it as it is now."""
        ledger, registry, last = self._ledger, self._registry, file.last
        is_data = file.source is self._source
        is_unchanged = file.entry is not None and file.entry.digest == digest
        self.added |= set(last.added) if is_named else set()
        if is_unchanged and not self._must_look_again(file, is_named):
            return last

        sighting, base = file.find_base(lambda seen: self._guess_base(seen, is_data))
        if is_named and not is_data and not np.any(sighting.ids >= 0):
            raise ValueError(
                f"No path in {file.path} is a file in {self._source.table.path}: paths start "
                f"inside that folder, like {self._source.table.head.columns[0][0]}."
            )
        if not (is_named or sighting.is_known):
            raise ValueError("its rows are not those of the data.")
        now = registry.register(sighting)
        self._gather(file, sighting, now, base, is_named, is_unchanged)
        if is_data:
            self._take_journal(now)

        if base.original is None and file.is_output:
            ledger.add_answers(now, sighting.packed_answers)
            self.notes.append(
                f"There is no record of how {file.path} was written, so its labels are taken from "
                "its label column alone, and not from answers that were typed over."
            )
        elif base.original:
            first = base.original.record
            if first.answers is None and (again := self._answer_again()):
                ledger.add_answers(first, again[0])
            now.answers, now.added = first.answers, sorted({*now.added, *base.record.added})
            self.added |= set(now.added) if is_named else set()
        now.audit = base.record.audit
        if now.audit is None and is_named and file.is_output:
            with suppress(ValueError):  # `neurochaos audit` names the cause
                now.audit = import_audit(ledger, file.source.table, file.added, now)
        now.has_other_work = base.record.has_other_work or not (
            is_unchanged or _holds_no_more(file, now, base)
        )
        if file.entry is None and not file.is_output and is_data:
            self._uncounted.add(file.path)
        ledger.add_file(file.path, digest, now, base.entry)
        return now

    def _must_look_again(self, file: WatchedFile, is_named: bool) -> bool:
        """Whether the record of a file whose bytes are the same can still be out of date."""
        last, registry = file.last, self._registry
        if last.key_columns is None:
            return is_named
        if self._has_new_column or (is_named and set(last.blanks) != set(registry.blanks)):
            return True
        return not last.answers and registry.contents_have_changed(last, file.locate)

    def _guess_base(self, sighting: Sighting, is_data: bool) -> Base | None:
        if sighting.answers.mark_role != "confidence" or not (again := self._answer_again()):
            return None
        if is_data:  # its rows have no ids yet
            self._registry.register(sighting)
        made_from = sighting.scan.record if is_data else self.record
        labels = made_from.labels if again[1] and not is_data else {}
        first = replace(made_from, labels=labels, typed={}, answers=None, audit=None)
        first.has_other_work = is_data  # nothing shows what else was typed in it
        return Base(
            first, Original(first, WrittenAnswers.join(map(unpack, again[0]))), bool(labels)
        )

    def _gather(
        self,
        file: WatchedFile,
        sighting: Sighting,
        now: FileRecord,
        base: Base,
        is_named: bool,
        is_unchanged: bool,
    ) -> None:
        moved = {} if base.original else file.moved_rows(now)
        edits, table = (
            file_edits(now, sighting.answers, base, moved, self._names_in),
            file.source.table,
        )
        views = tag_views(table)
        for column, cells in sighting.scan.labels.items():
            # People empty a whole column to have someone else label the rows blind.
            if file.is_output and not cells and len(base.record.labels.get(column, ())) > 2:
                edits = [edit for edit in edits if edit.label or edit.column != column]
                self.notes.append(
                    f"All of {column!r} is empty in {file.path}, which clears no label."
                )
        lines = sighting.lines[now.positions([edit.row for edit in edits])].tolist()
        kept = cache(self._ledger.labels)
        emptied = self._emptied_tags(file, sighting, base)
        for edit, line in zip(edits, lines, strict=True):
            (column, row, label, is_answer, _), changes = edit, None
            if view := views.get(column):
                changes = mark_changes(view, edit, base.is_exact)
                changes = {t: m for t, m in changes.items() if is_answer or t not in emptied}
                if not changes or (is_unchanged and not is_named):
                    continue
            key, has_record = (column, row), is_answer or column in base.record.labels
            if label in base.record.blanks and (row in kept(column) or not is_named):
                continue  # only this run's options have made a label of it
            if not has_record and not is_named:
                # Nothing tells whether this cell is older or newer than the ledger's label.
                if is_unchanged or label in self._superseded.get(key, [kept(column).get(row)]):
                    continue
                if row in kept(column) and key not in self._superseded:
                    held = _Cell(kept(column)[row], shortest(self._ledger.path))
                    marks = MarkChanges(view.group.marks_of(held.label)) if view else None
                    self._edits[key].append(replace(held, changes=marks))
            elif not has_record and table is self._source.sheet:
                self._edits[key].clear()  # a new sheet overrides the subfolders
            place = table.paths[line] if isinstance(table, FolderTable) else f"{table.place} {line}"
            self._edits[key].append(_Cell(label, file.path, place, is_answer, changes))

    def _emptied_tags(self, file: WatchedFile, sighting: Sighting, base: Base) -> set[str]:
        """The tags whose whole column has been emptied in an output, which clears no label."""
        emptied = set()
        for column, view in tag_views(file.source.table).items() if file.is_output else ():
            now, before = (
                Counter(
                    tag
                    for text in cells.get(column, {}).values()
                    for tag in view.group.marks_of(text)
                )
                for cells in (sighting.scan.labels, base.record.labels)
            )
            for tag in (t for t in view.labelled if now and not now[t] and before[t] > 2):
                emptied.add(tag)
                self.notes.append(f"All of {tag!r} is empty in {file.path}, which clears no label.")
        return emptied

    def _take_journal(self, now: FileRecord) -> None:
        """A label from the page stands, unless the source has had another typed in since."""
        for key, label, replaced in migrate_journal(self._ledger, self._source, now, self.notes):
            cell = now.labels.get(key[0], {}).get(key[1], "")
            if meaning_key(cell) in map(meaning_key, ("", label, *replaced)):
                self._edits.pop(key, None)
                self._ledger.set_labels(key[0], {key[1]: label})
                self._superseded[key] = {label, *replaced}

    def _apply(self) -> None:
        conflicts = [
            _describe(edits)
            for (column, _), edits in self._edits.items()
            if len(edits) > 1 and _disagree(edits, self._names_in(column))
        ]
        if conflicts:
            more = len(conflicts) - _NAMED_CONFLICTS
            raise ConflictError(
                f"Labels were changed in different ways: {'; '.join(conflicts[:_NAMED_CONFLICTS])}"
                f"{f'; and {more:,} more' if more > 0 else ''}. Nothing was written: make those "
                "cells agree, or delete a file that is out of date, and run this again."
            )
        kept = cache(self._ledger.labels)
        groups = {group.name: group for group in kept_groups(self._ledger)}
        changes: dict[str, dict[int, str]] = defaultdict(dict)
        taken: dict[Path, list[tuple[_Cell, str]]] = defaultdict(list)
        for (column, row), edits in self._edits.items():
            if not edits:
                continue
            first, before, names = edits[0], kept(column).get(row, ""), self._names_in(column)
            if first.changes is not None:
                label = changed_label(groups[column], before, (e.changes or {} for e in edits))
                first = replace(first, label=label)
            if first.label != before and names(first.label) != names(before):
                changes[column][row] = first.label
                taken[first.path].append((first, before))
        for column, labels in changes.items():
            self._ledger.set_labels(column, labels)
        for path in (path for path in taken if path not in self._uncounted):
            self.notes += _count_edits(path, taken[path])


def _disagree(edits: Sequence[_Cell], names: Names) -> bool:
    if edits[0].changes is not None:
        return are_at_odds(edit.changes or {} for edit in edits)
    labels = {names(edit.label) for edit in edits}
    key = spelling_key_among(name for label in labels for name in label)
    return len({frozenset(map(key, label)) for label in labels}) > 1


def _describe(edits: Sequence[_Cell]) -> str:
    return ", but ".join(
        f"{edit.place}{' of ' * bool(edit.place)}{edit.path} "
        + ("has the answer " if edit.is_answer and edit.label else "has ")
        + (repr(in_words(edit.label)) if edit.label else "none")
        for edit in edits
    )


def _count_edits(path: Path, taken: Sequence[tuple[_Cell, str]]) -> list[str]:
    """Sentences about the edits of one file. Each comes with the label that it replaced."""
    typed = [before for edit, before in taken if edit.label and not edit.is_answer]
    answers = [
        f"{edit.place} ({in_words(edit.label)})"
        for edit, _ in taken
        if edit.label and edit.is_answer
    ]
    n_changed, n_cleared = sum(map(bool, typed)), sum(not edit.label for edit, _ in taken)
    changed = f", of which {n_changed:,} changed an earlier one" if n_changed else ""
    sentences = [
        (typed, f"Took {counted(len(typed), 'label')} from {path}{changed}."),
        (
            answers,
            f"Took {counted(len(answers), 'corrected answer')} as labels from {path}: "
            f"{listing(answers)}.",
        ),
        (n_cleared, f"Cleared {counted(n_cleared, 'label')} that you emptied in {path}."),
    ]
    return [sentence for applies, sentence in sentences if applies]


def _holds_no_more(file: WatchedFile, now: FileRecord, base: Base) -> bool:
    """Whether nothing but the labels and the answers of an output has been changed."""
    if base.original is None or file.source.table.kind == "workbook":  # with comments and colours
        return False
    first = base.original.record
    return now.checksum == first.checksum and bool(np.all(first.positions(now.row_ids()) >= 0))


def output_hints(source: Source) -> Hints:
    """How to open an output of this source, which always has a header."""
    hints = source.table.hints
    return replace(hints, header=hints.header or None)


def shortest(path: Path) -> Path:
    """The path as a person would type it here."""
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
