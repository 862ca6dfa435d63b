"""A person's work on one file or folder: its labels, and the model that they make.

Every front end gets one from `open_project`. It returns data, and prints nothing.
"""

import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text, distinct, objects
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.options import Options
from neurochaos.data.roles import IDS
from neurochaos.data.spelling import tidy
from neurochaos.data.tag_cells import TagSpelling, says_no_tag, tag_key
from neurochaos.data.tag_marks import TagColumns
from neurochaos.data.tags import Tags
from neurochaos.io.folder import open_source
from neurochaos.io.layout.tag_columns import tag_views
from neurochaos.io.outputs import Outputs, lock_of
from neurochaos.io.source import Source
from neurochaos.io.table import Block, Hints
from neurochaos.model.answers import Answers
from neurochaos.model.classifier import Classifier
from neurochaos.model.learning import Learner
from neurochaos.model.picks import pick
from neurochaos.model.published import PublishedModel
from neurochaos.model.tag_model import TagModel
from neurochaos.project.added_columns import answer_texts, find_added
from neurochaos.project.audit import Audits, AuditView
from neurochaos.project.choices import Choices
from neurochaos.project.codebook import CLASSES, TAGS, Codebook, CodebookStore, StatedCodebook
from neurochaos.project.coding import Coding
from neurochaos.project.edits import Names, one_class
from neurochaos.project.every_row import every_row
from neurochaos.project.kept_searches import kept_searches
from neurochaos.project.label_notes import codebook_notes, count_labels
from neurochaos.project.ledger import Ledger
from neurochaos.project.merge import Merge
from neurochaos.project.reading import Reading, read_file
from neurochaos.project.records import FileRecord, Spool
from neurochaos.project.registry import Registry
from neurochaos.project.search_classes import vague_labels
from neurochaos.project.sightings import source_digest
from neurochaos.project.tag_groups import keep_groups, with_groups
from neurochaos.project.tags_in_use import (
    add_tags,
    adopt_words,
    check_new_tags,
    labels_in_use,
    tags_named,
)

LABELLED = "labelled"


@dataclass(frozen=True)
class Request:
    """What a command asks for. With a saved `model`, the data is read as that model reads.

    `writes` is the word in the default name of the table that it writes, or None if that goes to
    standard output or there is none. It `learns` unless it only passes the rows through.
    With a class to `find`, which may be described as `like`, every row is read and not a sample.
    `tag_spelling` is the model's, and `open_project` finds the `tag_groups`.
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
    codebook: StatedCodebook = field(default_factory=StatedCodebook)
    tag_spelling: dict[str, Any] = field(default_factory=dict)
    tag_groups: Sequence[TagColumns] = ()

    def open_source(self) -> Source:
        source = open_source(self.data, self.hints, self.sheet, self.progress)
        return with_groups(source, self.tag_groups)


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

    A label in the ledger is text. If the project `has_tags`, `spell_tags` makes that text,
    `tags_in` reads it, and `spell_answers` gives the answers as an audit takes them.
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
        self._codings: dict[str, Coding] = {}
        self._spelled: tuple[object, object, TagSpelling | None] = (None, None, None)

    @property
    def label(self) -> str:
        """The name of the label column, which the source need not have yet."""
        return self.choices.label or self.reading.label

    @cached_property
    def digest(self) -> str:
        return source_digest(self.source)

    @cached_property
    def audits(self) -> Audits:
        return Audits(self.ledger, self.label, lambda: self.tag_spelling)

    @property
    def codebook(self) -> Codebook:
        """The label column's, with the command's options, and spelled as the labels are."""
        codebook = self._coding(self.label).codebook
        if not self.request.learns:
            return codebook
        return codebook.spelled_as(class_names(self.examples.labels.classes))

    def set_codebook(self, codebook: Codebook) -> None:
        """In `changing`, replace the codebook. The next `learn` uses it, and encodes no row again.

        Its classes are the ledger's `classes of COLUMN`. No label is renamed or removed.
        """
        if view := self._coding(self.label).view:
            if codebook.holds == CLASSES:
                raise ValueError("Each of these columns is a tag, so they cannot hold classes.")
            check_new_tags(view, self.source.table, codebook.classes)
        CodebookStore(self.ledger, self.label).save(codebook)

    @property
    def has_tags(self) -> bool:
        """Whether the labels are tags. `examples.labels` are then `Tags`."""
        return self.tag_spelling is not None

    @property
    def tag_columns(self) -> tuple[str, ...]:
        """The tags, if each is a column. More can be added, but these cannot be renamed or lost."""
        view = self._coding(self.label).view
        return view.tags if view else ()

    @property
    def tag_spelling(self) -> TagSpelling | None:
        """How the labels spell their tags, or None if they are classes."""
        coding, labels = self._coding(self.label), self.labels
        if self.record is None and self.request.learns:
            return self.reading.spelling
        if self._spelled[0] is not coding or self._spelled[1] is not labels:
            texts, table = list(labels.values()), self.source.table
            if not self.request.learns:  # its own labels may be few, or not yet in the ledger
                columns = map(table.find, (self.label, f"{self.label}_predicted"))
                for at in (at for at in columns if at is not None):
                    texts += coding.texts(table.head.columns[at])
            self._spelled = (coding, labels, coding.spelling(texts))
        return self._spelled[2]

    def spell_tags(self, tags: Sequence[str]) -> str:
        """The label of a row that has these tags and no other. They may be new, or none."""
        if view := self._coding(self.label).view:
            check_new_tags(view, self.source.table, tags)
            group = view.group.including(tags)
            return group.text_of({tag: tag in tags for tag in (*view.tags, *tags)})
        if reserved := [tag for tag in tags if not tag or says_no_tag(tag)]:
            raise ValueError(f"{reserved[0]!r} says that no tag applies, so it cannot be one.")
        return (self.tag_spelling or TagSpelling()).join(tags)

    def tags_in(self, label: str) -> list[str]:
        """The tags that a label, or one of `spell_answers`, gives its row."""
        return replace(self.tag_spelling or TagSpelling(), is_closed=False).split(label)

    def spell_answers(self, answers: Answers) -> np.ndarray:
        """Each row's answer as text, whether it is a class or tags."""
        codes, texts = answer_texts(answers, self.tag_spelling)
        return objects(texts)[codes]

    def spelling_state(self) -> dict[str, Any]:
        """What a model file keeps of how the tags are written."""
        return self._coding(self.label).spelling_state(self.tag_spelling)

    @property
    def typing_place(self) -> str:
        """Where a person types a label, for a message."""
        return f"each of {listing(self.tag_columns)}" if self.tag_columns else repr(self.label)

    def _coding(self, label: str) -> Coding:
        if (coding := self._codings.get(label)) is None:
            coding = self._codings[label] = self._load_coding(label)
        return coding

    def _load_coding(self, label: str) -> Coding:
        store, table = CodebookStore(self.ledger, label), self.source.table
        codebook = store.load(self.request.codebook)
        if view := tag_views(table).get(label):
            codebook = codebook.spelled_as(view.group.columns)
            add_tags(view, table, [] if self.model else codebook.described)
        saved = self.request.tag_spelling
        return Coding(table, label, self.choices, codebook, store.was_recognised, self.model, saved)

    def _names_in(self, column: str) -> Names:
        """How the cells of a label column are compared."""
        if view := tag_views(self.source.table).get(column):
            return cache(view.group.key)
        has_tags = CodebookStore(self.ledger, column).holds_tags()
        if column == self.label:
            has_tags |= self._coding(column).codebook.holds == TAGS
            has_tags |= isinstance(self.model, TagModel)
            has_tags |= bool(self._reading and self._reading.spelling)
        return cache(tag_key) if has_tags else one_class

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
            merge = Merge(
                self.ledger, self.registry(), source, self.label, answer_again, self._names_in
            )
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
        before = self._coding(self.label)
        if view := before.view:
            adopt_words(view, self.ledger)
            if not self.model:
                add_tags(view, self.source.table, tags_named(view, labels.values()))
            labels = labels_in_use(view, labels)
        coding = self._codings[self.label] = self._load_coding(self.label)
        has_changed = labels != self.labels or coding.codebook.differs_from(before.codebook)
        self.labels = labels
        audit = self.audits.view(labels)
        listed = (labels.keys() & self.ledger.listed(self.label)) - set(audit.checked)
        has_changed |= (list(audit.checked), listed) != (list(self.audit.checked), self.listed)
        self.audit, self.listed = audit, listed
        if self._reading and not self._reading.has_rows(self._wanted_rows()):
            self.is_outdated = True
        if has_changed and self._examples is not None and self.record:
            self._examples = self._labelled()

    def forget_reading(self) -> None:
        """Read the source again when it is next asked for."""
        self._reading = self._examples = self._result = None
        self.is_outdated = False
        self._codings.clear()
        for name in ("_learner", "audits"):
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
        self._codings.clear()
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
            is_described = self._keep_codebook()
            yield self.ledger
            keep_groups(self.ledger, self.source.table)
            # A command's own options hold for it alone, unless they start a column.
            if self.request.is_page or is_described or not (self.model or is_named):
                self.ledger.set("label", self.label)
        self.request = replace(self.request, codebook=StatedCodebook())  # the ledger has it now
        self.outputs.restrict(self.ledger.path)
        self.load_labels()

    def _keep_codebook(self) -> bool:
        """Keep what the command says of the labels. Return whether it gave classes."""
        store, stated = CodebookStore(self.ledger, self.label), self.request.codebook
        if stated != StatedCodebook():
            store.save(store.load(stated), stated)
        if self.model and self.has_tags and store.load().holds is None:
            store.save(replace(store.load(), holds=TAGS))
        elif not self.model and (self.has_tags or self.request.learns):
            store.note_recognised(self.has_tags and not self.tag_columns)
        return bool(stated.classes)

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
                self.source,
                self.choices,
                self.options,
                self.added,
                self._coding,
                self.request.codebook.classes or (),
                self.model,
                wanted,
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
        reading, ids, by_id = self.reading, self.row_ids(), self.labels
        # One empty cell stands for all the rows with no label, of which a search has many.
        is_labelled = np.isin(ids, list(by_id))
        cells = np.array(["", *(by_id[row] for row in ids[is_labelled].tolist())], object)
        # A class that was renamed must not lend its old spelling.
        known = list(set(class_names(reading.dataset.labels.classes)).intersection(cells))
        labels = self._coding(self.label).read(cells, self.tag_spelling, known)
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
        if not self.request.learns:
            return notes
        labels = self.examples.labels
        for tag in (tag for tag in self.tag_columns if any(self.changed_cells(tag).values())):
            notes.append(
                f"{name} has labels for {tag!r} alone, which count only as an output has them."
            )
        notes += [
            *self._coding(self.label).notes(labels, self.tag_spelling),
            self.describe_labels(),
        ]
        is_plain = self.model or self.choices.paper or self.request.find
        return notes if is_plain else notes + codebook_notes(self.codebook, labels)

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
        is_own = column == self.label and not self.tag_columns
        labels = self.record.by_position(self.labels if is_own else self.ledger.labels(column))
        rows = (row for row in sorted({*cells, *labels}) if labels.get(row) != cells.get(row))
        changed, names = {row: labels.get(row, "") for row in rows}, self._names_in(column)
        return {row: t for row, t in changed.items() if names(t) != names(cells.get(row, ""))}

    def describe_labels(self) -> str:
        """How many labels each class has, as a sentence."""
        where = "" if self.source.label or self.tag_columns else f" in {self.label!r}"
        return count_labels(self.examples.labels, where)

    def require_labels(self) -> None:
        """Refuse to go on unless the project `can_learn`."""
        if self.has_tags and self.choices.paper:
            raise ValueError("The paper's method gives each row one class: tags need the default.")
        if self.can_learn:
            return
        noun, need = self.source.noun, "a tag needs an example" if self.has_tags else ""
        how = "label at least one row" if noun == "row" else f"fill a subfolder with {noun}s"
        if len(self.codebook.described) > (not self.has_tags):
            need = (
                "names and descriptions stand in for labels only where they and the data are text"
            )
        notes = [note for note in self.label_notes() if note != self.describe_labels()]
        raise ValueError(
            f"{' '.join([*notes, self.describe_labels()])[:-1]}, and "
            f"{need or 'two classes are needed'}: {how} of each (`neurochaos suggest` picks good "
            "ones)."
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
    def _learner(self) -> Learner:
        return Learner(self.reading.dataset, self.options)

    @property
    def learner(self) -> Learner:
        """The encoded rows, with the options that the codebook now gives."""
        return self._learner_for(self.examples)

    def _learner_for(self, examples: Dataset) -> Learner:
        labels = examples.labels
        codebook = self._coding(self.label).codebook.spelled_as(class_names(labels.classes))
        if has_tags := isinstance(labels, Tags):
            tags = {n: text for n, text in codebook.classes.items() if n in labels.classes}
            codebook = replace(codebook, classes=tags)
        learner, options = self._learner, codebook.in_options(self.options, has_tags)
        if learner.options != options:  # it is kept, with what it has made of the descriptions
            learner = self._learner = learner.with_options(options)
        return learner

    @property
    def can_learn(self) -> bool:
        """Whether the labels and the codebook are enough for `learn`."""
        return self.model is not None or self.can_learn_from(self.examples)

    def can_learn_from(self, examples: Dataset) -> bool:
        labels, codebook = examples.labels, self._coding(self.label).codebook
        is_enough = labels.counts.any() if isinstance(labels, Tags) else len(labels.classes) > 1
        if is_enough or self.choices.paper or not (codebook.described or codebook.other):
            return bool(is_enough)
        return self._learner_for(examples).can_learn(examples)

    def learn(self) -> Result:
        """The model of the labels as they are now."""
        examples, result = self.examples, self._result
        if result is None or result.examples is not examples:
            if self.model is None:
                self.require_labels()
            result = self._result = self.learn_from(examples)
        return result

    def learn_from(self, examples: Dataset) -> Result:
        if self.model is not None or self.choices.paper:
            model = self.model or PublishedModel.learn(examples)
            return Result(examples, model, model.answer(examples))
        learner = self._learner_for(examples)
        default = learner.learn(examples)
        return Result(examples, default, learner.answer(default))

    def suggest(self, n: int) -> np.ndarray:
        """The unlabelled rows that are most worth labelling, at most `n` of them."""
        examples, result = self.examples, self._result
        answers = result.answers if result and result.examples is examples else None
        return pick(self._learner_for(examples), examples, n, answers)
