"""The default model: its examples, and the way from rows to answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np

from neurochaos._utils.blocks import run_blocks
from neurochaos.data.catch_all import catch_all_code
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED
from neurochaos.data.options import Options
from neurochaos.data.schema import Schema
from neurochaos.encoders.encoding import Encoding
from neurochaos.encoders.reading import read_dataset
from neurochaos.model.answers import Answers
from neurochaos.model.catch_all import CatchAll
from neurochaos.model.classifier import Classifier
from neurochaos.model.deferred import deferrable, is_pending
from neurochaos.model.familiarity import Familiarity
from neurochaos.model.held_out import margins
from neurochaos.model.mismatch import Mismatch, compare_with_examples
from neurochaos.model.taught import favour_taught, filled_in, taught_codes
from neurochaos.model.trust import Trust
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout

Result = TypeVar("Result")

_NEAR_TIE = 1e-5  # scores that differ by less may round to the same probability


@deferrable("familiarity", "trust")
@dataclass(frozen=True, eq=False)
class Model(Classifier):
    """All but the examples and the options can be learned again from those two.

    `familiarity` and `trust` may be learned when first read, the latter only if its shares are
    sure to be equal.
    """

    estimator = "NeurochaosClassifier"

    examples: Dataset
    options: Options
    encoding: Encoding
    readout: Readout
    familiarity: Familiarity
    trust: Trust
    catch_all: CatchAll | None = None

    @property
    def schema(self) -> Schema:
        return self.examples.schema

    @property
    def classes(self) -> np.ndarray:
        return self.examples.labels.classes

    @property
    def other(self) -> int | None:
        """The code of the catch-all, if there is one."""
        return catch_all_code(self.classes, self.options.other)

    @property
    def class_count(self) -> np.ndarray:
        """The distinct labelled rows of each class."""
        return self.trust.class_count

    @property
    def importances(self) -> np.ndarray:
        """How much each of `schema.inputs` counts. The values sum to 1."""
        return self.encoding.sum_by_column(self.readout.importances, self.schema)

    def read(self, cells: Cells) -> Dataset:
        return read_dataset(cells, self.schema, self.options, self.examples)

    def answer(self, rows: Dataset) -> Answers:
        """The probabilities and the unfamiliarity of these rows, in one pass."""
        return self.assess(rows, self.taught(rows), rows.unreadable)

    def assess(
        self, rows: Dataset | np.ndarray, taught: np.ndarray, unreadable: np.ndarray
    ) -> Answers:
        """`answer`, for rows or their inputs, given what the inputs do not show."""
        none = np.empty((0, len(self.classes))), np.empty(0, dtype=bool)
        trust, familiarity = self.trust, self.familiarity  # before the threads that would wait

        def assess_block(inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            return trust.probabilities(self.scores(inputs)), familiarity.unfamiliar(inputs)

        blocks = self.ask(rows, assess_block) or [none]
        probabilities, far = map(np.concatenate, zip(*blocks, strict=True))
        return self.answer_with(probabilities, taught, far | unreadable)

    def answer_with(
        self, probabilities: np.ndarray, taught: np.ndarray, unfamiliar: np.ndarray | None = None
    ) -> Answers:
        """The answers for rows with the readout's `probabilities`, which may be changed."""
        codes = favour_taught(probabilities, taught).argmax(axis=1)
        return Answers(self.classes, codes, probabilities, unfamiliar, self.trust.shares)

    def taught(self, rows: Dataset) -> np.ndarray:
        """For each row, the code of the labelled examples that it repeats, or `UNLABELLED`."""
        return taught_codes(self._labelled, rows)

    def teach(self, more: Dataset, place: Callable[[int], str]) -> "Model":
        """A row that is an example already takes its new label."""
        return self._learn_again(self.examples.amend(more), self.options)

    def forget(self, code: int) -> "Model":
        options = self.options.without(self.classes.tolist()[code])
        return self._learn_again(self.examples_without(code), options)

    def examples_without(self, code: int) -> Dataset:
        """The examples, less a class and the unlabelled rows that the model takes to be of it."""
        labels, numbers = self.examples.labels, self.examples.number_rows()
        repeats_one = np.isin(numbers, numbers[labels.codes == code])
        is_of_class = (self.best_codes(self.examples) == code) | (repeats_one & ~labels.given)
        return self.examples.select(~is_of_class)

    def mismatches(self, rows: Dataset) -> list[Mismatch]:
        return compare_with_examples(self, rows)

    def describe_contents(self) -> str:
        kept = ", ".join(dict.fromkeys(encoder.keeps for encoder in self.encoding.encoders))
        rest = "It keeps no cells of columns that are not inputs"
        if self.examples.groups.max() >= 0:
            rest += ", and of the groups only which rows share one"
        return (
            f"The model file keeps the rows that it learned from, labelled or not: {kept} and "
            f"their labels. {rest}."
        )

    def predict(self, rows: Dataset) -> Answers:
        """`answer`, without the cost of finding the unfamiliar rows."""
        return self.answer_with(self.readout_probabilities(rows), self.taught(rows))

    def codes(self, rows: Dataset) -> np.ndarray:
        """The codes of `predict`, for which a deferred `trust` is seldom needed."""
        return self.codes_with(rows, self.taught(rows))

    def codes_with(self, rows: Dataset | np.ndarray, taught: np.ndarray) -> np.ndarray:
        """`codes`, for rows or their inputs, given which of them were `taught`."""
        if not is_pending(self, "trust") or len(self.classes) == 1:
            return self.answer_with(self.readout_probabilities(rows), taught).codes
        scores = np.concatenate(self._ask_scores(rows, np.asarray))
        if (margins(scores) > _NEAR_TIE).all():
            return np.where(taught == UNLABELLED, scores.argmax(axis=1), taught)
        return self.answer_with(self.trust.probabilities(scores), taught).codes

    def probabilities(self, rows: Dataset) -> np.ndarray:
        probabilities = self.predict(rows).probabilities
        assert probabilities is not None
        return probabilities

    def readout_probabilities(self, rows: Dataset | np.ndarray) -> np.ndarray:
        """For rows or their inputs, with no favour to the label of a repeated example."""
        return np.concatenate(self._ask_scores(rows, self.trust.probabilities))

    def scores(self, inputs: np.ndarray) -> np.ndarray:
        """A score for each class (rows, classes), which `trust` makes into probabilities."""
        scores = self.readout.scores(np.tanh(inputs))
        return self.catch_all.scores(scores, inputs) if self.catch_all else scores

    def unfamiliar(self, rows: Dataset) -> np.ndarray:
        return np.concatenate(self.ask(rows, self.familiarity.unfamiliar)) | rows.unreadable

    def points(self, rows: Dataset) -> np.ndarray:
        """The rows in the space where the model compares them with its examples."""
        return np.concatenate(self.ask(rows, lambda inputs: self.readout.points(np.tanh(inputs))))

    def best_codes(self, rows: Dataset) -> np.ndarray:
        """For rows with the model's classes: the given class, or else the most probable."""
        return filled_in(rows.labels.codes, lambda is_open: self.codes(rows.select(is_open)))

    def ask(
        self, rows: Dataset | np.ndarray, question: Callable[[np.ndarray], Result]
    ) -> list[Result]:
        """Ask `question` of the inputs of each block of rows."""

        def ask_block(block: slice) -> Result:
            return question(self.inputs(rows, block))

        return run_blocks(ask_block, len(rows), self.readout.width, SCORING_VALUES)

    def inputs(self, rows: Dataset | np.ndarray, block: slice) -> np.ndarray:
        """The inputs of a block of the rows. An array holds inputs already."""
        if isinstance(rows, np.ndarray):
            return rows[block]
        return self.encoding.inputs(rows.values_of(block))

    @cached_property
    def _labelled(self) -> Dataset:
        # `select` alone would drop a class that has no row, and so change the codes.
        labels = self.examples.labels
        if labels.given.all():
            return self.examples
        given = replace(labels, codes=labels.codes[labels.given])
        return replace(self.examples.select(labels.given), labels=given)

    def _learn_again(self, examples: Dataset, options: Options) -> "Model":
        from neurochaos.model.learning import learn  # which imports this module

        return learn(examples, options)

    def _ask_scores(
        self, rows: Dataset | np.ndarray, question: Callable[[np.ndarray], Result]
    ) -> list[Result]:
        """Ask `question` of the scores of each block of rows."""
        if isinstance(rows, np.ndarray) or self._narrowed is None:
            return self.ask(rows, lambda inputs: question(self.scores(inputs)))
        encoding, readout = self._narrowed

        def ask_block(block: slice) -> Result:
            return question(readout.scores(np.tanh(encoding.inputs(rows.values_of(block)))))

        return run_blocks(ask_block, len(rows), self.readout.width, SCORING_VALUES)

    @cached_property
    def _narrowed(self) -> tuple[Encoding, Readout] | None:
        """The scores of a very wide table come from a few columns, so only they need encoding."""
        if self.catch_all or not (narrowed := self.readout.narrowed()):
            return None
        inputs, readout = narrowed
        encoding = self.encoding.select(inputs)
        return None if encoding is None else (encoding, readout)
