"""A person's work on one file or folder: its labels, and the model that they make.

Every front end gets one from `open_project`. It returns data, and prints nothing.
"""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text, distinct
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.options import Options
from neurochaos.data.roles import IDS
from neurochaos.data.spelling import tidy
from neurochaos.io.folder import open_source
from neurochaos.io.outputs import Outputs, lock_of
from neurochaos.io.source import Source
from neurochaos.io.table import Block, Hints
from neurochaos.model.answers import Answers
from neurochaos.model.classifier import Classifier
from neurochaos.model.learning import Learner
from neurochaos.model.picks import pick
from neurochaos.model.published import PublishedModel
from neurochaos.project.added_columns import find_added
from neurochaos.project.audit import Audits, AuditView
from neurochaos.project.choices import Choices
from neurochaos.project.every_row import every_row
from neurochaos.project.kept_searches import kept_searches
from neurochaos.project.ledger import Ledger
from neurochaos.project.merge import Merge
from neurochaos.project.reading import Reading, file_labels, read_file
from neurochaos.project.records import FileRecord, Spool
from neurochaos.project.registry import Registry
from neurochaos.project.search_classes import vague_labels
from neurochaos.project.sightings import source_digest

LABELLED = "labelled"


@dataclass(frozen=True)
class Request:
    """What a command asks for. With a saved `model`, the data is read as that model reads.

    `writes` is the word in the default name of the table that it writes, or None if that goes to
    standard output or there is none. It `learns` unless it only passes the rows through.
    With a class to `find`, which may be described as `like`, every row is read and not a sample.
    """

    data: Path
    hints: Hints = field(default_factory=Hints)
    sheet: Path | None = None
    choices: Choices = field(default_factory=Choices)
    options: Options = field(default_factory=Options)
    model: Classifier | None = None
    output: Path | None = None
    writes: str | None = None
    learns: bool = True
    is_page: bool = False
    progress: Progress = quietly
    find: str | None = None
    like: str | None = None

    def open_source(self) -> Source:
        return open_source(self.data, self.hints, self.sheet, self.progress)


@dataclass(frozen=True, eq=False)
class Result:
    """A model, the examples that it learned from, and its answers for them."""

    examples: Dataset
    model: Classifier
    answers: Answers


class Project:
    """Reads the source once, when first asked, and learns again whenever the labels have changed.

    A row is known by its position among `examples`. `reading.rows` gives its position in the file,
    and `row_ids` its id in the ledger. One thread may set labels while another learns.
    """

    def __init__(self, request: Request, source: Source, ledger: Ledger, outputs: Outputs) -> None:
        self.request, self.source, self.ledger, self.outputs = request, source, ledger, outputs
        self.choices, self.options, self.model = request.choices, request.options, request.model
        self.target: Path | None = None  # where its table goes
        self.added = find_added(source.table)
        self.notes: list[str] = []  # on the edits that were taken
        # Until the source's rows are recorded, its own labels are the only ones.
        self.record: FileRecord | None = None
        self.labels: dict[int, str] = {}  # the ledger's, by row id
        self.vague_labels: list[str] = []  # a search's, which are not among those
        self.audit = AuditView()
        self.listed: set[int] = set()  # the ids of the rows that were labelled in a list
        self.is_outdated = False  # whether the source should be read again
        self._reading: Reading | None = None
        self._examples: Dataset | None = None
        self._result: Result | None = None

    @property
    def label(self) -> str:
        """The name of the label column, which the source need not have yet."""
        return self.choices.label or self.reading.label

    @cached_property
    def digest(self) -> str:
        return source_digest(self.source)

    @cached_property
    def audits(self) -> Audits:
        return Audits(self.ledger, self.label)

    @property
    def records_rows(self) -> bool:
        """A saved model can check its own answers, so `predict` records no rows of a large file."""
        path = self.source.table.path
        is_modest = path.is_file() and path.stat().st_size <= limits.RECORDED_BYTES
        return self.request.learns or not self.model or is_modest or bool(self.source.label)

    def registry(self) -> Registry:
        """The ledger's rows, with key columns that suit the source."""
        registry, table = (
            Registry(self.ledger, self.label, self.choices.unlabelled),
            self.source.table,
        )
        if registry.set_for(table) is None:
            if (reading := self._reading) and not self.model and not self.choices.paper:
                registry.add_set(
                    self.source, self.added, reading.block, reading.total, reading.left_out
                )
            else:
                n_rows = round(len(table.head) / table.head.done)
                registry.add_set(self.source, self.added, table.head, n_rows)
        return registry

    def take_edits(
        self,
        unrecorded: Sequence[Path] = (),
        answer_again: Callable[[], tuple[Spool, bool] | None] = lambda: None,
    ) -> None:
        """Take what has been typed in any of the project's files. See `Merge` for the arguments."""
        source, digest = self.source, self.digest
        if self.record and source_digest(fresh := self.request.open_source()) != digest:
            source, digest, self.is_outdated = fresh, source_digest(fresh), True
        with self.ledger.transaction():
            self.ledger.settle_drafts(self.target)
            merge = Merge(self.ledger, self.registry(), source, self.label, answer_again)
            merge.run(digest, unrecorded, self.request.learns or self.model is not None)
        self.notes += [note for note in merge.notes if note not in self.notes]
        self.is_outdated |= bool(self.record and self.record.contents != merge.record.contents)
        if not self.is_outdated:
            self.record, self.added = merge.record, find_added(source.table, merge.added)
        self.load_labels()

    def load_labels(self) -> None:
        """Bring the labels and the audits up to date with the ledger."""
        blanks = ("", *self.choices.unlabelled)
        kept = self.ledger.labels(self.label)
        if not self.request.find and (searches := kept_searches(self.ledger, self.label)):
            self.vague_labels = vague_labels(searches.values(), set(kept.values()) - set(blanks))
            blanks = (*blanks, *self.vague_labels)
        labels = {row: text for row, text in kept.items() if text not in blanks}
        audit = self.audits.view(labels)
        listed = (labels.keys() & self.ledger.listed(self.label)) - set(audit.checked)
        before = self.labels, list(self.audit.checked), self.listed
        has_changed = (labels, list(audit.checked), listed) != before
        self.labels, self.audit, self.listed = labels, audit, listed
        if self._reading and not self._reading.has_rows(self._wanted_rows()):
            self.is_outdated = True
        if has_changed and self._examples is not None and self.record:
            self._examples = self._labelled()

    def forget_reading(self) -> None:
        """Read the source again when it is next asked for."""
        self._reading = self._examples = self._result = None
        self.is_outdated = False
        for name in ("learner", "audits"):
            vars(self).pop(name, None)

    def keep_ledger(self) -> None:
        """Give the ledger its file, or go over to one that another command has made meanwhile."""
        if self.ledger.is_kept:
            self.ledger.keep()  # which refuses one that is read-only
            return
        with lock_of(self.ledger.path, "creation"):
            other = Ledger(self.ledger.path)
            self.outputs.callback(other.close)
            if not other.is_kept:
                self.ledger.set("data", self.ledger.relative(self.source.table.path))
                self.ledger.keep()
                return
        self.check_unchanged()
        self.ledger = other
        vars(self).pop("audits", None)
        self.take_edits()

    def check_unchanged(self) -> None:
        """Refuse to go on with positions in a file that has since been saved."""
        if source_digest(self.source) != self.digest:
            raise ValueError(f"{self.source.table.path} changed while it was read: try again.")

    @contextmanager
    def changing(self) -> Iterator[Ledger]:
        """Change the ledger, whole or not at all, and only then what is known of it here."""
        self.keep_ledger()
        is_named = self.request.choices.label and self.source.table.find(self.label) is not None
        with self.ledger.transaction():
            yield self.ledger
            # A command's own options hold for it alone, unless they start a column.
            if self.request.is_page or not (self.model or is_named):
                self.ledger.set("label", self.label)
        self.outputs.restrict(self.ledger.path)
        self.load_labels()

    def row_ids(self, rows: Sequence[int] | np.ndarray | slice = slice(None)) -> np.ndarray:
        assert self.record is not None
        return self.record.row_ids(self.reading.rows[rows])

    def move_labels(self, column: str) -> None:
        """In `changing`, take from another label column the labels that the source lacks there."""
        assert self.record is not None
        moved = self.record.by_id(
            {at: text for at, text in self.changed_cells(column).items() if text}
        )
        if n_other := sum(self.labels.get(row, text) != text for row, text in moved.items()):
            raise ValueError(
                f"{self.label!r} has another label in {counted(n_other, self.source.noun)} that "
                f"you labelled in {column!r}, so the labels cannot be moved there."
            )
        cells = self.record.labels.get(column, {})
        self.ledger.set_labels(column, {row: cells.get(row, "") for row in moved})
        self.ledger.set_labels(self.label, moved)
        listed = self.ledger.listed(column) & moved.keys()
        self.ledger.set_listed(self.label, self.listed | listed)

    def _wanted_rows(self) -> list[int]:
        """The rows of the file that must be among the examples."""
        if self.record is None:
            return []
        drawn = self.audit.latest.drawn if self.audit.latest and self.request.is_page else []
        return [row for row in self.record.positions([*self.labels, *drawn]).tolist() if row >= 0]

    @property
    def reading(self) -> Reading:
        if self._reading is None:
            wanted = every_row(self.source) if self.request.find else self._wanted_rows()
            self._reading = read_file(
                self.source, self.choices, self.options, self.added, self.model, wanted
            )
            if self.record:
                self.check_unchanged()
        return self._reading

    @property
    def examples(self) -> Dataset:
        """The rows to learn from, with the labels as they are now."""
        if self._examples is None:
            self._examples = self._labelled() if self.record else self.reading.dataset
        return self._examples

    def _labelled(self) -> Dataset:
        reading, table, ids = self.reading, self.source.table, self.row_ids()
        # One empty cell stands for all the rows with no label, of which a search has many.
        is_labelled = np.isin(ids, list(self.labels))
        cells = np.array(["", *(self.labels[row] for row in ids[is_labelled].tolist())], object)
        known = class_names(self.model.classes if self.model else reading.dataset.labels.classes)
        if self.model is None:  # a class that was renamed must not lend its old spelling
            known = list(set(known).intersection(cells))
        labels = file_labels(
            cells, self.choices, known, table.find(self.label) in table.categorical
        )
        labels = replace(labels, codes=labels.codes[np.where(is_labelled, is_labelled.cumsum(), 0)])
        audited, listed = np.isin(ids, self.audit.checked), np.isin(ids, list(self.listed))
        return replace(reading.dataset, labels=labels, audited=audited, listed=listed)

    def label_notes(self) -> list[str]:
        """What became of the edits, and which labels there are, in sentences."""
        notes, name = list(self.notes), self.ledger.path.name
        if self.record:
            placed = self.record.by_position(self.labels)
            n_kept = sum(map(bool, self.changed_cells(self.label).values()))
            waiting = [
                line for line in self.ledger.journal_labels() if line[1] == self.label and line[5]
            ]
            if n_kept:
                notes.append(
                    f"{name} has {counted(n_kept, 'label')} that {self.source.table.path} lacks."
                )
            if n_unplaced := len(self.labels) - len(placed) + len(waiting):
                notes.append(
                    f"Left out {counted(n_unplaced, 'label')} in {name}, for {self.source.noun}s "
                    "that have changed or gone."
                )
        if self.request.learns and not self.request.find:
            notes += self._search_notes()
        return [*notes, self.describe_labels()] if self.request.learns else notes

    def _search_notes(self) -> list[str]:
        notes = [
            f"To go on with the search for {sought.find!r}, give `open` or `suggest` the option "
            f"--find {shlex.quote(sought.find)}."
            for sought in kept_searches(self.ledger, self.label).values()
        ]
        if self.vague_labels:
            vague = listing(map(repr, self.vague_labels))
            notes.append(f"{vague} names no one class, so only that search uses those labels.")
        return notes

    def changed_cells(self, column: str) -> dict[int, str]:
        """The cells of a label column in which the ledger differs from the source, by position."""
        if self.record is None:
            return {}
        has_column = self.source.table.find(column) is not None
        cells = self.record.by_position(self.record.labels.get(column, {}) if has_column else {})
        kept = self.labels if column == self.label else self.ledger.labels(column)
        labels = self.record.by_position(kept)
        rows = (row for row in sorted({*cells, *labels}) if labels.get(row) != cells.get(row))
        return {row: labels.get(row, "") for row in rows}

    def describe_labels(self) -> str:
        """How many labels each class has, as a sentence."""
        labels = self.examples.labels
        counts = (f"{name} ({n:,})" for name, n in zip(labels.classes, labels.counts, strict=True))
        where = "" if self.source.label else f" in {self.label!r}"
        found = f"Found {counted(int(labels.given.sum()), 'label')}{where}"
        return f"{found}: {listing(counts, 20)}." if len(labels.classes) else f"{found}."

    def require_two_classes(self) -> None:
        if len(self.examples.labels.classes) < 2:
            noun = self.source.noun
            how = "label at least one row" if noun == "row" else f"fill a subfolder with {noun}s"
            raise ValueError(
                f"{' '.join(self.label_notes())[:-1]}, and two classes are needed: {how} of each "
                "(`neurochaos suggest` picks good ones)."
            )

    def place(self, row: int, block: Block | None = None) -> str:
        """Where the user finds an example, or a row of `block`, with its id if it has one."""
        place, name = self.source.place(block or self.reading.block, row), self.id_of(row, block)
        return f"{place} ({name})" if name else place

    def id_of(self, row: int, block: Block | None = None) -> str:
        """Such as `sample S17`, or "" for a row that has no id."""
        block, name = block or self.reading.block, self._id_column
        if name is None:
            return ""
        text = tidy(as_text(block.columns[self.source.table.column(name)][row : row + 1])[0])
        return f"{name} {text[:40]}" if text else ""

    @cached_property
    def _id_column(self) -> str | None:
        """Of the columns of ids, the one that tells most rows apart."""
        reading, table = self.reading, self.source.table
        names = [name for name, why in reading.left_out.items() if why.startswith(IDS)]
        counts = {
            name: len(distinct(reading.block.columns[table.column(name)])[1]) for name in names
        }
        return max(names, key=counts.__getitem__, default=None)

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.reading.dataset, self.options)

    def learn(self) -> Result:
        """The model of the labels as they are now."""
        examples, result = self.examples, self._result
        if result is None or result.examples is not examples:
            if self.model is None:
                self.require_two_classes()
            result = self._result = self.learn_from(examples)
        return result

    def learn_from(self, examples: Dataset) -> Result:
        if self.model is not None or self.choices.paper:
            model = self.model or PublishedModel.learn(examples)
            return Result(examples, model, model.answer(examples))
        default = self.learner.learn(examples)
        return Result(examples, default, self.learner.answer(default))

    def suggest(self, n: int) -> np.ndarray:
        """The unlabelled rows that are most worth labelling, at most `n` of them."""
        examples, result = self.examples, self._result
        answers = result.answers if result and result.examples is examples else None
        return pick(self.learner, examples, n, answers)
