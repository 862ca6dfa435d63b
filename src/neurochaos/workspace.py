"""The user's job on one file or folder: label, learn, suggest and export.

Every front end goes through a `Workspace`. It returns data, and prints nothing.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import as_text
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.options import Options
from neurochaos.io.added import ANSWERS, SUGGESTED
from neurochaos.io.choices import Choices
from neurochaos.io.export import AddColumns, Answering, Tally, stale_columns, with_columns
from neurochaos.io.reading import Reading, file_labels, read_file
from neurochaos.io.source import Source
from neurochaos.io.table import Added, Block
from neurochaos.model.answers import Answers
from neurochaos.model.learning import Learner
from neurochaos.model.model import Model
from neurochaos.model.picks import pick
from neurochaos.model.published import PublishedModel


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
    file. One thread may set labels while another learns.
    """

    def __init__(
        self, source: Source, choices: Choices | None = None, options: Options | None = None
    ) -> None:
        self.source, self.choices, self.options = source, choices or Choices(), options or Options()
        # Labels that the source lacks, by position in the file. "" takes the source's label away.
        # Those that are here before the source is read are sure to be among the examples.
        self.given: dict[int, str] = {}
        self._examples: Dataset | None = None
        self._result: Result | None = None

    @cached_property
    def reading(self) -> Reading:
        return read_file(self.source, self.choices, self.options, wanted=self.given)

    @property
    def examples(self) -> Dataset:
        """The rows to learn from, with the labels as they are now."""
        if self._examples is None:
            self._examples = self._labelled() if self.given else self.reading.dataset
        return self._examples

    def place(self, row: int) -> str:
        """Where the user finds a row."""
        return self.source.place(self.reading.block, row)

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
        known, literal = reading.dataset.labels.classes.tolist(), position in table.categorical
        return replace(reading.dataset, labels=file_labels(cells, self.choices, known, literal))

    @cached_property
    def learner(self) -> Learner:
        return Learner(self.reading.dataset, self.options)

    def learn(self) -> Result:
        """The model of the labels as they are now."""
        examples, result = self.examples, self._result
        if result is None or result.examples is not examples:
            self.require_two_classes()
            if self.choices.paper:
                published = PublishedModel.learn(examples)
                result = Result(examples, published, published.answer(examples))
            else:
                model = self.learner.learn(examples)
                result = Result(examples, model, self.learner.answer(model))
            self._result = result
        return result

    def describe_labels(self) -> str:
        """How many labels each class has, as a sentence."""
        return describe_labels(self.examples, self.source, self.reading.label)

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
        return pick(self.learner, self.examples, n)

    def export(self, target: Path | None) -> Export:
        """Write the source with an answer for every row; to standard output if `target` is None."""
        result, reading = self.learn(), self.reading
        labelled = reading.rows[result.examples.labels.given]
        answering = Answering(self.source, result.model, labelled)

        def look_up(block: Block, rows: np.ndarray) -> Added:
            places = np.minimum(reading.rows.searchsorted(rows), len(reading.rows) - 1)
            readable = reading.rows[places] == rows
            return answering.columns(result.answers.select(places), rows, readable)

        classes = class_names(result.model.classes)
        add_columns = look_up if reading.whole else answering.read_and_answer
        notes = self.write(target, add_columns, ANSWERS, classes)
        problems = reading.problems if reading.whole else answering.problems
        return Export(answering.tally, problems.notes(self.source) + notes)

    def export_picks(self, target: Path | None, picks: np.ndarray) -> list[str]:
        """Write the source with these rows numbered, and with a column to type their labels in."""
        ranks = pd.Series(np.arange(1, len(picks) + 1), self.reading.rows[picks], dtype="Int64")

        def number(block: Block, rows: np.ndarray) -> Added:
            return {SUGGESTED: ranks.reindex(rows).array}

        notes = self.write(target, number, [SUGGESTED])
        return self.reading.problems.notes(self.source) + notes

    def export_with(
        self, model: Model | PublishedModel, target: Path | None, scheduler: str | None = None
    ) -> Export:
        """Write the source with a saved model's answers, perhaps on a Dask cluster."""
        source = self.source
        if scheduler:
            if source.table.kind != "parquet" or target is None:
                raise ValueError("--scheduler reads Parquet, and writes to a file or a folder.")
            try:
                from neurochaos.io.cluster import answer_on_cluster
            except ImportError as error:
                raise ValueError("--scheduler needs Dask: install neurochaos[dask].") from error
            return Export(*answer_on_cluster(scheduler, source, target, model))
        answering, classes = Answering(source, model), class_names(model.classes)
        label = source.label or model.schema.label
        notes = self.write(target, answering.read_and_answer, ANSWERS, classes, label)
        return Export(answering.tally, answering.problems.notes(source) + notes)

    def write(
        self,
        target: Path | None,
        add_columns: AddColumns,
        roles: Collection[str],
        classes: Collection[str] = (),
        label: str | None = None,
    ) -> list[str]:
        """Write the source with the given labels and our columns, and say what else changed.

        The columns replace earlier ones with these `roles`. A saved model names the `label`.
        """
        table = self.source.table
        held = self.reading.whole if label is None else []
        label = label or self.reading.label
        given = self.given if self.given or SUGGESTED in roles else None
        drop = stale_columns(table, label, roles, classes)
        blocks = self.source.progress(iter(held) if held else table.blocks(), "Writing")
        table.write(target, with_columns(table, blocks, label, add_columns, drop, given), drop)
        notes = []
        if drop:
            notes.append(f"Replaced {listing(table.names[i] for i in drop)} from an earlier run.")
        if not table.has_header:
            notes.append("Added a header, so that the new columns have names.")
        return notes


def describe_labels(examples: Dataset, source: Source, label: str) -> str:
    """How many labels each class has, as a sentence."""
    labels = examples.labels
    counts = (f"{name} ({n:,})" for name, n in zip(labels.classes, labels.counts, strict=True))
    found = counted(int(labels.given.sum()), "label") + ("" if source.label else f" in {label!r}")
    return f"Found {found}: {listing(counts, 20)}." if len(labels.classes) else f"Found {found}."
