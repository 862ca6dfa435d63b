"""Find the columns that matter to a model, and in new rows no longer mean what they did."""

import warnings
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos._utils.wording import listing
from neurochaos.data.cells import factorise
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import UNLABELLED
from neurochaos.encoders import drift
from neurochaos.model.classifier import Classifier
from neurochaos.neurons.scaling import Range

if TYPE_CHECKING:
    from neurochaos.model.model import Model

_MOST_WARNINGS = 20
# Columns matter if they carry this share of the model's weight, or flip this share of its answers.
_WEIGHT_THAT_MATTERS, _FLIPS_THAT_MATTER = 0.15, 0.04


class MismatchWarning(UserWarning):
    """A column that matters to a model is mostly empty, unseen or off the scale in new data."""

    def __init__(self, message: str, column: str | None = None) -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class Mismatch:
    column: str
    fault: drift.Fault

    def __str__(self) -> str:
        return (
            f"{self.column!r} is {self.fault.problem}: the model learned from values such as "
            f"{self.fault.learned}, and here it is {self.fault.found}"
        )


def find_mismatches(model: Classifier, rows: Dataset) -> list[Mismatch]:
    """The columns that matter and are mostly empty, unseen or off the scale; the worst first."""
    return model.mismatches(rows) if len(rows) >= drift.FEWEST_ROWS else []


def compare_with_examples(model: "Model", rows: Dataset) -> list[Mismatch]:
    """The default model's mismatches."""
    examples, parts = model.examples, model.schema.parts
    codes = np.where(examples.labels.given, factorise(examples.labels.keys())[0], UNLABELLED)
    faults = [
        (part, fault)
        for part, encoder in enumerate(model.encoding.encoders)
        for fault in encoder.faults(examples.values[part], rows.values[part], codes)
    ]
    if not faults:
        return []
    mismatches = [Mismatch(parts[part].columns[fault.place], fault) for part, fault in faults]
    weights = dict(zip(model.schema.inputs, model.importances, strict=True))
    weight = sum(weights[m.column] for m in mismatches if not m.fault.is_often_harmless)
    if weight < _WEIGHT_THAT_MATTERS and _flip_rate(model, rows, faults) < _FLIPS_THAT_MATTER:
        return []
    return sorted(mismatches, key=lambda mismatch: -weights[mismatch.column])


def _flip_rate(model: "Model", rows: Dataset, faults: list[tuple[int, drift.Fault]]) -> float:
    """The share of the examples whose answer changes if they are given these parts' faults."""
    examples = model.examples.select(spaced(len(model.examples), drift.MOST_ROWS))
    donors = np.random.default_rng(0).integers(len(rows), size=len(examples))
    spoiled = replace(examples, values=examples.values_of(np.arange(len(examples))))
    for part, fault in faults:
        model.encoding.encoders[part].spoil(spoiled.values[part], rows.values[part], fault, donors)
    untaught = np.full(examples.labels.codes.shape, UNLABELLED)
    before, after = (
        model.answer_with(model.readout_probabilities(side), untaught).codes
        for side in (examples, spoiled)
    )
    return float((before != after).reshape(len(examples), -1).any(axis=1).mean())


def compare_with_range(span: Range, rows: Dataset) -> list[Mismatch]:
    """The paper's model keeps only the range of its examples, and every column matters to it."""
    numbers = rows.values[0].get("numbers")
    if numbers is None:
        return []
    low, high = np.broadcast_arrays(span.low, span.high, numbers[0])[:2]
    is_far = np.abs(numbers - (low + high) / 2) > 3 * (high - low)
    return [
        Mismatch(
            rows.schema.inputs[at], drift.rescaled(at, f"{low[at]:g} to {high[at]:g}", numbers)
        )
        for at in np.flatnonzero((is_far.mean(axis=0) > 0.5) & (high > low)).tolist()
    ]


def check_match(model: Classifier, rows: Dataset, origin: str) -> None:
    """Refuse rows from a file that the model would misread."""
    if mismatches := find_mismatches(model, rows):
        others = listing(repr(mismatch.column) for mismatch in mismatches[1:])
        also = f" (and see {others})" if others else ""
        raise ValueError(
            f"In {origin}, {mismatches[0]}{also}: mend the file, or add --anyway to go on as it is."
        )


def warn_of_mismatches(model: Classifier, rows: Dataset) -> None:
    """Warn a program of each column that the model would misread, up to a few."""
    for mismatch in find_mismatches(model, rows)[:_MOST_WARNINGS]:
        warnings.warn(MismatchWarning(f"In X, {mismatch}.", mismatch.column), stacklevel=6)


class SpotCheck:
    """Keeps an even sample of a file's rows as they stream past, to check the file as a whole."""

    def __init__(self, model: Classifier, origin: str) -> None:
        self._model, self._origin = model, origin
        self._sample: Dataset | None = None
        self._step = 1

    def add(self, rows: Dataset, readable: np.ndarray) -> None:
        more = rows.select(np.flatnonzero(readable)[:: self._step])
        self._sample = more if self._sample is None else self._sample.join(more)
        while len(self._sample) > drift.MOST_ROWS:
            self._sample = self._sample.select(np.arange(0, len(self._sample), 2))
            self._step *= 2

    def run(self) -> None:
        if self._sample is not None:
            check_match(self._model, self._sample, self._origin)
