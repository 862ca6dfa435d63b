"""Say why the model gave a row its class."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos._utils.blocks import run_blocks
from neurochaos.data.dataset import Dataset
from neurochaos.data.tags import YES
from neurochaos.model.model import Model
from neurochaos.readout.geometry import Distances
from neurochaos.readout.ridge import SCORING_VALUES

_NEAREST, _COLUMNS = 3, 5
_MOST_TRIED = 64  # columns that are blanked in turn, for one row


@dataclass(frozen=True)
class Reason:
    """Why one row got its class.

    Attributes
    ----------
    predicted, confidence
        The answer, and its probability.
    runner_up, runner_up_probability
        The next most probable class, and its probability. None and 0 if there is no other.
    nearest, nearest_labels : tuple
        The positions and the labels of the three nearest labelled examples, the nearest first.
    columns : dict
        Up to five columns that speak for the answer, the strongest first. Each comes with how
        far the log odds against the runner-up fall when its cell is blank. Columns that are read
        as a whole, such as a spectrum, are named by their first and last.

    For tags, an answer or a label is a tuple of them. The runner-up is the likeliest tag that was
    not given, and the columns speak for the likeliest one that was, or else against the runner-up.
    """

    predicted: Any
    confidence: float
    runner_up: Any
    runner_up_probability: float
    nearest: tuple[int, ...]
    nearest_labels: tuple[Any, ...]
    columns: dict[str, float]


class Explainer:
    """Gives the reasons of one model. `example_inputs` save encoding its labelled examples."""

    def __init__(self, model: Model, example_inputs: np.ndarray | None = None) -> None:
        labels = model.examples.labels
        self._model, self._classes = model, model.classes.tolist()
        self._examples = np.flatnonzero(labels.given)
        self._labels = labels.by_row()[self._examples]
        if example_inputs is None:
            example_inputs = np.empty((0, len(model.readout.importances)))
            if len(self._examples):  # descriptions can do without any
                example_inputs = model.encoding.inputs(model.examples.values_of(self._examples))
        stimuli = np.tanh(example_inputs)
        self._distances = Distances(model.readout.points(stimuli))
        codes = labels.codes[self._examples]
        members = (
            codes == YES if codes.ndim > 1 else codes[:, None] == np.arange(len(self._classes))
        )
        self._class_means = (members / np.maximum(labels.counts, 1)).T @ stimuli
        self._names, self._sources = np.unique(_input_names(model), return_inverse=True)
        self._importances = model.readout.importances

    def explain(self, rows: Dataset | np.ndarray, taught: np.ndarray) -> list[Reason]:
        """A reason for each row. Its nearest examples are positions in `model.examples`.

        `taught` is what `Model.taught` gives for the rows.
        """

        def explain_block(block: slice) -> list[Reason]:
            return list(map(self._reason, self._model.inputs(rows, block), taught[block, None]))

        blocks = run_blocks(explain_block, len(rows), self._model.readout.width, SCORING_VALUES)
        return [reason for block in blocks for reason in block]

    def _reason(self, inputs: np.ndarray, taught: np.ndarray) -> Reason:
        model = self._model
        scores = model.scores(inputs[None])
        answers = model.answer_with(model.trust.probabilities(scores), taught)
        assert answers.probabilities is not None and answers.confidence is not None
        probabilities, is_given = answers.probabilities[0], answers.given()[0]
        ranked = np.argsort(-probabilities, kind="stable")
        best, second = ranked[is_given[ranked]][:1], ranked[~is_given[ranked]][:1]
        contrast = np.zeros(len(ranked))  # whose product with the scores is what is explained
        contrast[best] = 1
        contrast[second] = 0 if answers.codes.ndim > 1 and len(best) else -1
        distances = self._distances(model.readout.points(np.tanh(inputs[None])))[0]
        nearest = np.argsort(distances, kind="stable")[:_NEAREST]
        return Reason(
            answers.by_row()[0],
            float(answers.confidence[0]),
            self._classes[second[0]] if len(second) else None,
            float(probabilities[second].sum()),
            tuple(self._examples[nearest].tolist()),
            tuple(self._labels[nearest].tolist()),
            self._columns(inputs, scores[0], contrast)
            if len(second) or answers.codes.ndim > 1
            else {},
        )

    def _columns(
        self, inputs: np.ndarray, scores: np.ndarray, contrast: np.ndarray
    ) -> dict[str, float]:
        """Occlusion: the columns without which the `contrast` of the scores would be less."""
        model = self._model
        # In a wide table, try only the columns in which the row leans most towards its class.
        leans = np.tanh(inputs) * (contrast @ self._class_means) * self._importances
        tried = np.argsort(-np.bincount(self._sources, leans), kind="stable")[:_MOST_TRIED]

        def score_blanked(block: slice) -> np.ndarray:
            # Inputs are centred, so 0 is what a blank cell gives.
            return model.scores(inputs * (self._sources != tried[block, None]))

        width = model.readout.width
        blanked = np.vstack(run_blocks(score_blanked, len(tried), width, SCORING_VALUES))
        falls = (model.trust.slopes * (scores - blanked)) @ contrast
        strongest = np.argsort(-falls, kind="stable")[:_COLUMNS]
        return {str(self._names[tried[i]]): float(falls[i]) for i in strongest if falls[i] > 1e-3}


def _input_names(model: Model) -> np.ndarray:
    """For each input, the name of the column or the columns that it comes from."""
    names: list[str] = []
    for part, encoder in zip(model.schema.parts, model.encoding.encoders, strict=True):
        names += [part.name] * len(part.columns) if encoder.sources is None else part.columns
    return np.array(names)[model.encoding.sources(model.schema)]
