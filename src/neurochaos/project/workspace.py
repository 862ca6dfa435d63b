"""The user's job on one file or folder: label, learn, suggest and export.

Every front end goes through a `Workspace`. It returns data, and prints nothing.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text, distinct
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.options import Options
from neurochaos.data.roles import IDS
from neurochaos.data.spelling import tidy
from neurochaos.io.outputs import Outputs
from neurochaos.io.source import Source
from neurochaos.io.table import Added, Block
from neurochaos.model.answers import Answers
from neurochaos.model.corrections import find_corrections, wrote
from neurochaos.model.learning import Learner
from neurochaos.model.model import Model
from neurochaos.model.picks import pick
from neurochaos.model.published import PublishedModel
from neurochaos.persistence.saved_model import SavedModel
from neurochaos.project import claims
from neurochaos.project.added_columns import ANSWERS, SUGGESTED
from neurochaos.project.choices import Choices
from neurochaos.project.earlier import Earlier, changed_rows, compare_output, own_answers
from neurochaos.project.export import AddColumns, Answering, Tally, stale_columns, with_columns
from neurochaos.project.journal import Journal, PageLabels
from neurochaos.project.reading import Reading, file_labels, read_file


@dataclass(frozen=True, eq=False)
class Result:
    """A model, the examples that it learned from, and its answers for them."""

    examples: Dataset
    model: Model | PublishedModel
    answers: Answers


@dataclass(frozen=True)
class Export:
    """What writing a file showed: the answers' counts, and notes in sentences."""

    tally: Tally
    notes: list[str]


class Workspace:
    """Reads the source once, when first asked, and learns again whenever the labels have changed.

    A row is known by its position among `examples`, and `reading.rows` gives its position in the
    file. One thread may set labels while another learns. With a saved `model`, the source is read
    as that model reads, and nothing is learned.
    """

    def __init__(
        self,
        source: Source,
        choices: Choices | None = None,
        options: Options | None = None,
        model: Model | PublishedModel | None = None,
        outputs: Outputs | None = None,
    ) -> None:
        self.source, self.choices, self.options = source, choices or Choices(), options or Options()
        self.model, self.outputs = model, outputs or Outputs([source.table.path, source.sheet])
        # Labels that the source lacks, by position in the file. "" takes the source's label away.
        # Those that are here before the source is read are sure to be among the examples.
        self.given: dict[int, str] = {}
        self.audited: set[int] = set()  # those of them that an audit drew at random
        self.notes: list[str] = []  # on labels that were found outside the label column
        self.earlier: Earlier | None = None  # what the last output held
        self._wanted: list[int] = []  # more rows of the file that must be among the examples
        self._examples: Dataset | None = None
        self._result: Result | None = None

    def claim_output(self, target: Path | None) -> Path:
        """Lock the output, by default under a new name, before the source is read.

        Labels that a person typed into the last output are taken over.
        """
        label = self.choices.label or (self.model.schema.label if self.model else None)
        target, earlier = claims.claim_table(self.outputs, self.source, target, label)
        self._take_over(earlier, label)
        return target

    def take_over(self, target: Path) -> None:
        """Before the source is read, take the labels in an output that is claimed already."""
        earlier = compare_output(self.source, target, self.choices.label, is_newer=True)
        self.outputs.allow_replacing(target, True, earlier.has_other_work)
        self._take_over(earlier, self.choices.label)

    def _take_over(self, earlier: Earlier | None, label: str | None) -> None:
        self.earlier = earlier
        if earlier and earlier.labels:
            self.given = earlier.labels | self.given
            self.choices = replace(self.choices, label=label or earlier.label, may_be_new=True)
            self.notes.append(f"Took {counted(len(earlier.labels), 'label')} from {earlier.path}.")

    def resume(self, journal: Journal) -> PageLabels | None:
        """After the output is claimed, take the labels that were given in the page, if any."""
        table, label = self.source.table, self.choices.label or journal.setting("label")
        if label is None or not journal.path.exists():
            return None
        if table.find(label) is not None or label.isdecimal():
            label = table.names[table.column(label)]
        kept = PageLabels(journal, self.source, label)
        labels = kept.labels(self.given, self.earlier.path if self.earlier else None)
        self.given, self.audited = self.given | labels, kept.audited
        if labels:
            self.choices = replace(self.choices, label=label, may_be_new=True)
        if self.earlier and journal.wrote(self.earlier.path):
            self.earlier, self.notes = None, []  # nobody has typed in it
        self.notes += kept.notes(labels)
        return kept

    def claim_model(self, target: Path) -> None:
        claims.claim_model(self.outputs, self.examples, target)

    def claim_report(self, target: Path) -> None:
        claims.claim_report(self.outputs, self.source, target)

    @cached_property
    def reading(self) -> Reading:
        wanted = [*self.given, *self._wanted]
        return read_file(self.source, self.choices, self.options, self.model, wanted)

    @property
    def examples(self) -> Dataset:
        """The rows to learn from, with the labels as they are now."""
        if self._examples is None:
            self._examples = self._labelled() if self.given else self.reading.dataset
        return self._examples

    def place(self, row: int, block: Block | None = None) -> str:
        """Where the user finds an example, or a row of `block`, with its id if it has one."""
        block, name = block or self.reading.block, self._id_column
        place = self.source.place(block, row)
        if name is None:
            return place
        text = tidy(as_text(block.columns[self.source.table.column(name)][row : row + 1])[0])
        return f"{place} ({name} {text[:40]})" if text else place

    @cached_property
    def _id_column(self) -> str | None:
        """Of the columns of ids, the one that tells most rows apart."""
        reading, table = self.reading, self.source.table
        names = [name for name, why in reading.left_out.items() if why.startswith(IDS)]
        counts = {
            name: len(distinct(reading.block.columns[table.column(name)])[1]) for name in names
        }
        return max(names, key=counts.__getitem__, default=None)

    def set_labels(self, labels: Mapping[int, str]) -> None:
        """Give these rows these labels, or none for ""."""
        rows = self.reading.rows
        self.given = self.given | {int(rows[row]): label for row, label in labels.items()}
        self._examples = self._labelled()

    def _labelled(self) -> Dataset:
        reading, table = self.reading, self.source.table
        position = table.find(reading.label)
        cells = np.full(len(reading.rows), "", dtype=object)
        if position is not None:
            cells[:] = as_text(reading.block.columns[position])
        for row in np.flatnonzero(np.isin(reading.rows, list(self.given))):
            cells[row] = self.given[reading.rows[row]]
        known = class_names(self.model.classes if self.model else reading.dataset.labels.classes)
        if self.model is None:  # a class that was renamed must not lend its old spelling
            present = set(map(tidy, set(cells)))
            known = [name for name in known if name in present]
        literal = position in table.categorical
        audited = reading.dataset.audited | np.isin(reading.rows, list(self.audited))
        labels = file_labels(cells, self.choices, known, literal)
        return replace(reading.dataset, labels=labels, audited=audited)

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.reading.dataset, self.options)

    def learn(self) -> Result:
        """The model of the labels as they are now."""
        examples, result = self.examples, self._result
        if result is None or result.examples is not examples:
            if self.model is None:
                self.require_two_classes()
            result = self._result = self._learn(examples)
        return result

    def _learn(self, examples: Dataset) -> Result:
        if self.model is not None or self.choices.paper:
            model = self.model or PublishedModel.learn(examples)
            return Result(examples, model, model.answer(examples))
        default = self.learner.learn(examples)
        return Result(examples, default, self.learner.answer(default))

    def take_corrections(self) -> None:
        """Take as labels the answers of an earlier run that a person has typed over."""
        label = self.model.schema.label if self.model else self.reading.label
        old = self.earlier.answers if self.earlier else None
        old = old or own_answers(self.source.table, self.source.label or label)
        if old is None:
            return
        if self.model is not None and len(old.predicted) > limits.UNLABELLED_ROWS:
            self._wanted = changed_rows(self.source, self.model, old)
        rows, own = self.reading.rows, self.reading.dataset
        predicted, confidence = old.predicted[rows], old.confidence[rows]
        # The source's own labels may have made those answers, and then every change shows.
        result = self._learn(own) if self.given and len(own.labels.classes) > 1 else None
        if result is None or not wrote(result.answers, confidence):
            result = self.learn()
        found = find_corrections(predicted, confidence, result.model, own, result.answers)
        if self.earlier and not wrote(result.answers, confidence):
            names = np.array(class_names(result.model.classes), dtype=object)
            if np.any((names[result.answers.codes] != predicted) & ~self.examples.labels.given):
                self.outputs.keep_a_copy(self.earlier.path)  # it may have slighter corrections
        if len(found):
            self.set_labels({row: tidy(predicted[row]) for row in found})
            places = listing(f"{self.place(row)} ({predicted[row]})" for row in found)
            self.notes.append(
                f"Took {counted(len(found), 'corrected answer')} as labels: {places}."
            )

    def describe_labels(self) -> str:
        """How many labels each class has, as a sentence."""
        labels = self.examples.labels
        counts = (f"{name} ({n:,})" for name, n in zip(labels.classes, labels.counts, strict=True))
        where = "" if self.source.label else f" in {self.reading.label!r}"
        found = f"Found {counted(int(labels.given.sum()), 'label')}{where}"
        return f"{found}: {listing(counts, 20)}." if len(labels.classes) else f"{found}."

    def require_two_classes(self) -> None:
        if len(self.examples.labels.classes) < 2:
            noun = self.source.noun
            how = "label at least one row" if noun == "row" else f"fill a subfolder with {noun}s"
            raise ValueError(
                f"{self.describe_labels()[:-1]}, and two classes are needed: {how} of each "
                "(`neurochaos suggest` picks good ones)."
            )

    def suggest(self, n: int) -> np.ndarray:
        """The unlabelled rows that are most worth labelling, at most `n` of them."""
        examples, result = self.examples, self._result
        answers = result.answers if result and result.examples is examples else None
        return pick(self.learner, examples, n, answers)

    def export(
        self,
        target: Path | None,
        probabilities: bool = False,
        more: Mapping[str, pd.Series] | None = None,
    ) -> Export:
        """Write the source with an answer for every row; to standard output if `target` is None.

        `more` has further columns by their role, each with positions in the file as its index.
        """
        result, reading = self.learn(), self.reading
        labelled = reading.rows[result.examples.labels.given]
        answering = Answering(self.source, result.model, labelled, probabilities)

        def look_up(block: Block, rows: np.ndarray) -> Added:
            places = np.minimum(reading.rows.searchsorted(rows), len(reading.rows) - 1)
            readable = reading.rows[places] == rows
            return answering.columns(result.answers.select(places), rows, readable)

        def add_columns(block: Block, rows: np.ndarray) -> Added:
            added = (look_up if reading.whole else answering.read_and_answer)(block, rows)
            return added | {role: own.reindex(rows).array for role, own in (more or {}).items()}

        classes = class_names(result.model.classes)
        notes = self.write(target, add_columns, [*ANSWERS, *(more or ())], classes)
        problems = reading.problems if reading.whole else answering.problems
        return Export(answering.tally, problems.notes(self.source) + notes)

    def export_picks(self, target: Path | None, picks: np.ndarray) -> list[str]:
        """Write the source with these rows numbered, and with a column to type their labels in."""
        ranks = pd.Series(np.arange(1, len(picks) + 1), self.reading.rows[picks], dtype="Int64")

        def number(block: Block, rows: np.ndarray) -> Added:
            return {SUGGESTED: ranks.reindex(rows).array}

        notes = self.write(target, number, [SUGGESTED])
        return self.reading.problems.notes(self.source) + notes

    def save(self, target: Path) -> SavedModel:
        """Write the model of the labels as they are now."""
        saved = SavedModel(self.learn().model)
        self.outputs.before_replacing(target)
        saved.save(target)
        self.outputs.after_writing(target, can_be_remade=True)
        return saved

    def write(
        self,
        target: Path | None,
        add_columns: AddColumns,
        roles: Collection[str],
        classes: Collection[str] = (),
        last_check: Callable[[], None] | None = None,
    ) -> list[str]:
        """Write the source with the given labels and our columns, and say what else changed.

        The columns replace earlier ones with these `roles`. `last_check` can refuse the result.
        """
        source, table = self.source, self.source.table
        if self.model is None:
            label, held = self.reading.label, self.reading.whole
        else:
            label, held = source.label or self.model.schema.label, []
        given = self.given if self.given or SUGGESTED in roles else None
        drop = stale_columns(table, label, roles, classes)

        def blocks() -> Iterator[Block]:
            yield from source.progress(iter(held) if held else table.blocks(), "Writing")
            if last_check:
                last_check()
            if target:
                self.outputs.before_replacing(target)

        table.write(target, with_columns(table, blocks(), label, add_columns, drop, given), drop)
        if target:
            self.outputs.after_writing(target, can_be_remade=not given)
        notes = []
        if drop:
            notes.append(f"Replaced {listing(table.names[i] for i in drop)} from an earlier run.")
        if not table.has_header:
            notes.append("Added a header, so that the new columns have names.")
        return notes
