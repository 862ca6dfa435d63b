"""The ledger: one SQLite file that owns a project's labels, choices and audits.

It also records each file as we last saw it. A row is known by its id, which is its position among
all the rows that the ledger has seen. The names in the format below never change.

The version is SQLite's `user_version`. Versions 1 (the page's journal) and 2 (with no tags or
codebooks) are upgraded in place. There are four tables:

- `row_labels` has each label by its column and its row's id. An empty label was cleared. Tags are a
  list as typed, or a JSON object of those that are settled.
- `files` has each file's path, digest and record: its rows' ids and its cells of labels. The last
  ten that were replaced or deleted stay.
- `arrays` has, in chunks, the rows' keys, each output's answers and confidences, and each audit's
  draw, with its different `sets` of tags.
- `settings` has JSON: the label columns, the page's choices, its classes and their slots, the rows
  that were labelled in its list, the columns of the keys, which audits stand, and the risk that
  each has spent.

The setting `codebook of COLUMN` has what it `holds` (classes, tags or null), the `descriptions`,
the catch-all (`other`), whether it `is_given` by a person, the classes as last `stated`, and
whether tags were `recognised`. Their order is `classes of COLUMN`. `tag columns` lists each set of
yes-and-no `columns`, with its words for `yes` and `no`. A set counts as one label column, under its
`name`. `retired tags of COLUMN` lists those that the page no longer offers.

A search has an entry in the setting `searches in COLUMN`: its class (`find`), its second label
(`other`), its description (`like`) and the other classes that it has seen (`known`). Its log is the
one chunk of the arrays `search for CLASS in COLUMN`, and is saved before its rows are shown. That
has the rows' `ids` in order, their `ways` (0 given, 1 ranked, 2 random), the `seed`, `n_rows`, the
first entry that is evidence (`evidence_from`), and `row_set`, a digest of the sorted ids of all the
rows searched. When that digest changes, the evidence starts again. `search of the page` has the
search that was chosen there: its `find` and `like`, its `column`, and the `home` column it left.
"""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from neurochaos._utils.atomic import draft_of
from neurochaos.project.records import FileRecord, pack, unpack

VERSION, ENDING = 3, ".labels.db"
_JOURNAL = 1  # the version that release 0.2.0 wrote
WAIT_SECONDS = 30  # for another program to unlock the file
_FORMER_FILES = 10  # a spreadsheet may still hold an output that has since been replaced
_TABLES = """
create table if not exists settings (name text primary key, value text);
create table row_labels (
    label_column text, row integer, label text, primary key (label_column, row)
) without rowid;
create table files (
    number integer primary key autoincrement, path text, digest text, is_current integer,
    draft text, record blob
);
create table arrays (name text, arrays blob);
create index arrays_by_name on arrays (name)
"""


@dataclass(frozen=True)
class FileEntry:
    """A line of the ledger's list of files. One that is not current has been replaced since."""

    number: int
    path: Path
    digest: str
    is_current: bool


class Ledger:
    """Until `keep` is called, a ledger that has no file yet lives in a temporary one."""

    def __init__(self, path: Path) -> None:
        self.path, self._database = path, sqlite3.connect("")
        self.is_kept = path.exists() and path.stat().st_size > 0
        self.is_read_only = False
        self._connect()
        if (version := self._query("pragma user_version")[0][0]) > VERSION:
            raise ValueError(f"{path} is from a newer neurochaos: upgrade neurochaos.")
        self.is_journal = self.is_kept and version <= _JOURNAL
        self.is_outdated = self.is_kept and version < VERSION
        if not self.is_kept:
            self.upgrade()
        elif not os.access(path, os.W_OK):  # its labels can still be read
            stored, self._database = self._database, sqlite3.connect("", isolation_level=None)
            with closing(stored):
                stored.backup(self._database)
            self.is_read_only = True
        if not self.is_journal and self._query("select 1 from files where draft is not null"):
            with self.transaction():
                self.settle_drafts()

    def _connect(self) -> None:
        self._database.close()
        with self._reporting("opened"):
            self._database = sqlite3.connect(
                self.path if self.is_kept else "",
                WAIT_SECONDS,
                isolation_level=None,
                check_same_thread=False,
            )

    def upgrade(self) -> None:
        """Add today's tables. A journal's labels wait in its own until their rows are found."""
        with self.transaction():
            if self._query("pragma user_version")[0][0] <= _JOURNAL:
                for statement in _TABLES.split(";"):
                    self._query(statement)
                columns = [line[1] for line in self.journal_labels()] + [self.setting("label")]
                self.set("label columns", list(dict.fromkeys(filter(None, columns))))
            # Version 3 has the tables of version 2, but release 0.3.0 would take tags for classes.
            self._query(f"pragma user_version = {VERSION}")
        self.is_journal = self.is_outdated = False

    def keep(self) -> None:
        """Give the ledger its file. From then on, a change is on disk when it returns."""
        if self.is_read_only:
            raise OSError(
                f"The labels in {self.path} cannot be written: ask its owner to allow it."
            )
        if self.is_kept:
            return
        with draft_of(self.path) as draft, self._reporting("written"):
            with closing(sqlite3.connect(draft)) as file:
                file.execute("pragma journal_mode = off")
                self._database.backup(file)
            draft.replace(self.path)
        self.is_kept = True
        self._connect()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make all the changes of the block, or none, while no other command makes any."""
        with ExitStack() as stack:
            if not self._database.in_transaction:
                stack.enter_context(self._reporting("written"))
                self._database.execute("pragma synchronous = extra")
                self._database.execute("begin immediate")
                stack.enter_context(self._database)
            yield

    def setting(self, name: str, default: Any = None) -> Any:
        found = self._query("select value from settings where name = ?", name)
        return json.loads(found[0][0]) if found else default

    def set(self, name: str, value: Any) -> None:
        if value != self.setting(name):
            self._query("replace into settings values (?, ?)", name, json.dumps(value))

    def next_number(self, name: str) -> int:
        self.set(name, number := self.setting(name, 0) + 1)
        return number

    def labels(self, column: str) -> dict[int, str]:
        """The labels by row id, with "" for one that was cleared."""
        return dict(self._query("select row, label from row_labels where label_column = ?", column))

    def set_labels(self, column: str, labels: Mapping[int, str]) -> None:
        lines = ((column, int(row), label) for row, label in labels.items())
        self._database.executemany("replace into row_labels values (?, ?, ?)", lines)

    def listed(self, column: str) -> Set[int]:
        """The ids of the rows that got their first label in a sorted or filtered list."""
        return frozenset(self.setting(f"listed in {column}", []))

    def set_listed(self, column: str, rows: Set[int]) -> None:
        self.set(f"listed in {column}", sorted(rows))

    def journal_labels(self) -> list[Any]:
        """The lines of a journal's table, the oldest first."""
        if not self._query("select 1 from sqlite_master where name = 'labels'"):
            return []
        return self._query("select rowid, * from labels order by rowid")

    def remove_journal_label(self, rowid: int) -> None:
        self._query("delete from labels where rowid = ?", rowid)

    def arrays(self, name: str) -> Iterator[dict[str, Any]]:
        """The chunks that were stored under a name, in order."""
        query = "select arrays from arrays where name = ? order by rowid"
        with self._reporting("read"):
            yield from (unpack(blob) for (blob,) in self._database.execute(query, [name]))

    def add_arrays(self, name: str, chunks: Iterable[bytes]) -> None:
        self._database.executemany("insert into arrays values (?, ?)", ((name, c) for c in chunks))

    def add_answers(self, first: FileRecord, chunks: Iterable[bytes]) -> None:
        """Keep a file's answers with its `first` record, which is given their name."""
        first.answers = f"answers {self.next_number('last answers')}"
        self.add_arrays(first.answers, chain([pack(vars(first))], chunks))

    def remove_arrays(self, name: str) -> None:
        self._query("delete from arrays where name = ?", name)

    def files(self) -> list[FileEntry]:
        """The files that we have read or written, the latest first."""
        query = "select number, path, digest, is_current from files where draft is null"
        return [
            FileEntry(number, self.resolve(json.loads(path)), digest, bool(is_current))
            for number, path, digest, is_current in self._query(f"{query} order by number desc")
        ]

    def current(self, path: Path) -> FileEntry | None:
        real = path.resolve()
        return next((e for e in self.files() if e.is_current and e.path == real), None)

    def record(self, entry: FileEntry) -> FileRecord:
        found = self._query("select record from files where number = ?", entry.number)
        return FileRecord.of(unpack(found[0][0]))

    def is_spare(self, path: Path, digest: str) -> bool:
        """Whether a file with this digest holds nothing of a person's that the ledger lacks."""
        entry = self.current(path)
        return bool(entry and entry.digest == digest and not self.record(entry).has_other_work)

    def add_file(
        self,
        path: Path,
        digest: str,
        record: FileRecord,
        replacing: FileEntry | None = None,
        draft: Path | None = None,
    ) -> None:
        """Record what a file holds, or what it will hold once its `draft` has taken its place."""
        line = (json.dumps(self.relative(path)), digest, draft and draft.name, pack(vars(record)))
        self._query("delete from files where number = ?", replacing and replacing.number)
        if draft is None:
            self.retire(path)
        self._query("insert into files values (null, ?, ?, 1, ?, ?)", *line)

    def retire(self, path: Path) -> None:
        """Note that the file no longer holds what we last saw in it."""
        query = "update files set is_current = 0 where path = ? and draft is null"
        self._query(query, json.dumps(self.relative(path)))

    def rename_file(self, old: Path, new: Path) -> None:
        names = (json.dumps(self.relative(path)) for path in (new, old))
        self._query("update files set path = ? where path = ?", *names)

    def settle_drafts(self, abandoned: Path | None = None) -> None:
        """Finish the record of outputs, also if a command was killed as it replaced one.

        A draft that is still there never replaced its target, and one that has gone did. The
        caller holds the lock of the target `abandoned`, so no draft of that will ever be used.
        """
        query = "select number, path, draft from files where draft is not null"
        for number, name, draft_name in self._query(query):
            path = self.resolve(json.loads(name))
            if not (draft := path.with_name(draft_name)).exists():
                self.retire(path)
                self._query("update files set draft = null where number = ?", number)
                self._forget_former_files()
            elif abandoned and abandoned.resolve() == path:
                self._query("delete from files where number = ?", number)
                with suppress(OSError):
                    draft.unlink()

    def _forget_former_files(self) -> None:
        former = [e for e in self.files() if not (e.is_current and e.path.exists())]
        if len(former) > 2 * _FORMER_FILES:
            for entry in former[_FORMER_FILES:]:
                self._query("delete from files where number = ?", entry.number)
            used = {unpack(blob)["answers"] for (blob,) in self._query("select record from files")}
            for (name,) in self._query("select distinct name from arrays where name like 'ans%'"):
                if name not in used:
                    self.remove_arrays(name)

    def relative(self, path: Path) -> str:
        """A path as the ledger keeps it, so that a folder can be moved with all that is in it."""
        real, home = path.resolve(), self.path.parent
        return Path(os.path.relpath(real, home) if real.drive == home.drive else real).as_posix()

    def resolve(self, relative: str) -> Path:
        return Path(os.path.normpath(self.path.parent / relative))

    def _query(self, statement: str, *values: Any) -> list[Any]:
        with self._reporting("read" if statement.startswith(("select", "pragma")) else "written"):
            return self._database.execute(statement, values).fetchall()

    @contextmanager
    def _reporting(self, verb: str) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            failure, cure = OSError, "make room, or check that you may write there"
            if error.sqlite_errorname.startswith(("SQLITE_BUSY", "SQLITE_LOCKED")):
                failure = TimeoutError
                cure = f"another program still holds it after {WAIT_SECONDS} seconds, so close that"
            elif error.sqlite_errorname.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")):
                cure = "put back a copy of it, or move it away to go on without its labels"
            sentence = f"The labels in {self.path} cannot be {verb} ({error}): {cure}."
            raise failure(sentence) from error
