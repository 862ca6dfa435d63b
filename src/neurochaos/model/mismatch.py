"""Compare new rows with a model's examples, and find the columns that no longer mean the same.

A new batch may differ a lot from the examples and still be sound, as when it is all of one class.
So only gross changes count, and only in columns that the answers depend on.
"""

import math
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos._utils.wording import listing
from neurochaos.data.dataset import Dataset
from neurochaos.model.classifier import Classifier
from neurochaos.neurons.scaling import Range

if TYPE_CHECKING:
    from neurochaos.model.model import Model

EMPTY, UNSEEN, OFF_SCALE = "mostly empty", "mostly values that it never had", "off the scale"

_MOST_WARNINGS = 20
_FEWEST_ROWS = 3
_FEWEST_ROWS_FOR_GAPS = 8  # fewer can all be empty, or all rare, by chance
_MOST_ROWS, _MOST_VALUES = 500, 100_000
# Columns matter if they carry this share of the model's weight, or sway this share of its answers.
_WEIGHT_THAT_MATTERS, _SWAY_THAT_MATTERS = 0.15, 0.04


class MismatchWarning(UserWarning):
    """A column that matters to a model is mostly empty, unseen or off the scale in new data."""

    def __init__(self, message: str, column: str | None = None) -> None:
        super().__init__(message)
        self.column = column


@dataclass(frozen=True)
class Mismatch:
    """One column's fault, with a typical value of the examples and of the new rows."""

    column: str
    fault: str
    learned: str
    found: str

    def __str__(self) -> str:
        return (
            f"{self.column!r} is {self.fault}: the model learned from values such as "
            f"{self.learned}, and here it is {self.found}"
        )


@dataclass(frozen=True)
class _Suspect:
    """A column with a fault, and where its values are in a dataset."""

    part: int
    array: str
    place: int | None  # among the array's columns, or None if the part is one column
    fault: str

    def cells(self, rows: Dataset) -> np.ndarray:
        array = rows.values[self.part][self.array]
        return array if self.place is None else array[:, self.place]


def find_mismatches(model: Classifier, rows: Dataset) -> list[Mismatch]:
    """The columns that matter and are mostly empty, unseen or off the scale; the worst first."""
    return model.mismatches(rows) if len(rows) >= _FEWEST_ROWS else []


def compare_with_examples(model: "Model", rows: Dataset) -> list[Mismatch]:
    """The default model's mismatches."""
    examples, schema = model.examples, model.schema
    suspects = list(_suspects(examples, rows))
    if not suspects:
        return []
    names = [schema.parts[s.part].columns[s.place or 0] for s in suspects]
    weight_of = dict(zip(schema.inputs, model.importances, strict=True))
    weights = np.array([weight_of[name] for name in names])
    # Images carry all the weight, but most of them are told apart at any brightness.
    weight = sum(w for w, s in zip(weights, suspects, strict=True) if s.cells(rows).ndim == 1)
    if weight < _WEIGHT_THAT_MATTERS and _sway(model, rows, suspects) < _SWAY_THAT_MATTERS:
        return []
    mismatches = [
        Mismatch(name, s.fault, _typical(s.cells(examples)), _odd(s, examples, rows))
        for name, s in zip(names, suspects, strict=True)
    ]
    return [mismatches[i] for i in np.argsort(-weights, kind="stable")]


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
        while len(self._sample) > _MOST_ROWS:
            self._sample = self._sample.select(np.arange(0, len(self._sample), 2))
            self._step *= 2

    def run(self) -> None:
        if self._sample is not None:
            check_match(self._model, self._sample, self._origin)


def _suspects(examples: Dataset, rows: Dataset) -> Iterator[_Suspect]:
    for number, part in enumerate(examples.schema.parts):
        name, known = next(iter(examples.values[number].items()))
        new = rows.values[number][name]
        is_table = known.ndim == 2 and known.shape[1] == len(part.columns)
        if known.ndim > 2:  # pixels: each image counts by its brightest
            known, new = (np.abs(_sample(a)).max(tuple(range(1, a.ndim))) for a in (known, new))
            faults = {OFF_SCALE: _off_scale(known[:, None] * 1.0, new[:, None] * 1.0, loose=True)}
        elif is_table and known.dtype != object:
            faults = _number_faults(known, _sample(new), examples)
        elif is_table:
            faults = _category_faults(known, _sample(new), examples)
        elif known.ndim == 1 and isinstance(known[0], str):
            faults = {EMPTY: _emptied(known[:, None] == "", _sample(new)[:, None] == "", examples)}
        else:
            continue
        for fault, columns in faults.items():
            for place in np.flatnonzero(columns).tolist():
                yield _Suspect(number, name, place if is_table else None, fault)


def _sample(array: np.ndarray) -> np.ndarray:
    most = int(np.clip(_MOST_VALUES // array[:1].size, 16, _MOST_ROWS))
    return array if len(array) <= most else array[spaced(len(array), most)]


def _number_faults(known: np.ndarray, new: np.ndarray, examples: Dataset) -> dict[str, np.ndarray]:
    faults = {OFF_SCALE: _off_scale(known, new)}
    if np.isnan(new).any():
        faults[EMPTY] = _emptied(np.isnan(known), np.isnan(new), examples)
        faults[OFF_SCALE] &= ~faults[EMPTY]
    return faults


def _emptied(known_gaps: np.ndarray, new_gaps: np.ndarray, examples: Dataset) -> np.ndarray:
    """The columns that are mostly gaps, though they are not so in the examples of any class."""
    emptied = (new_gaps.mean(axis=0) > 0.6) & (len(new_gaps) >= _FEWEST_ROWS_FOR_GAPS)
    if emptied.any():
        # A column that has some gaps may have them in runs, so only a total loss is sure.
        emptied &= new_gaps.all(axis=0) | (known_gaps.mean(axis=0) < 0.05)
        for code in np.unique(examples.labels.codes):
            emptied &= known_gaps[examples.labels.codes == code].mean(axis=0) < 0.5
    return emptied


def _category_faults(
    known: np.ndarray, new: np.ndarray, examples: Dataset
) -> dict[str, np.ndarray]:
    unseen = np.zeros(known.shape[1], dtype=bool)
    if len(new) >= _FEWEST_ROWS_FOR_GAPS:
        for place, (before, now) in enumerate(zip(known.T.tolist(), new.T.tolist(), strict=True)):
            if strangers := set(now).difference(before, [""]):
                share = sum(cell in strangers for cell in now) / len(now)
                # Each category that the examples have only once hints at one that they lack.
                n_once = sum(count == 1 for count in Counter(before).values())
                expected = (n_once + 4) / len(before)
                unseen[place] = share > 0.4 + min(2 * expected, 0.59) and n_once < len(before) / 2
    return {UNSEEN: unseen, EMPTY: _emptied(known == "", new == "", examples)}


@np.errstate(all="ignore")
def _off_scale(known: np.ndarray, new: np.ndarray, loose: bool = False) -> np.ndarray:
    """The columns whose values mostly lie far outside the known range, or have another size."""
    known, new = (
        np.where(np.isinf(a), np.nan, a) if np.isinf(a).any() else a for a in (known, new)
    )
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    # Few examples understate the range, and few new rows can all be extreme.
    caution = (1 + 12 / len(known)) * (1 + 6 / len(new))
    reach = 2 * caution * (high - low)
    is_far = (new > np.maximum(high + reach, 2 * high)) | (new < np.minimum(low - reach, low / 2))
    n_filled = np.sum(~np.isnan(new), axis=0)
    mostly_far = (2 * is_far.sum(axis=0) > n_filled) & (high > low) & (not loose)

    usual, spread, n_known = _log_sizes(_sample(known))
    size, _, n_new = _log_sizes(new)
    is_resized = np.abs(size - usual) > math.log(5) + 2 * caution * spread
    is_resized &= (n_known >= 2) & (2 * n_new > n_filled)
    return (mostly_far | is_resized) & (n_filled >= _FEWEST_ROWS)


def _log_sizes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean and the spread of each column's logarithms, and how many values are not 0."""
    logs = np.log(np.abs(values))
    counts = np.isfinite(logs).sum(axis=0)
    logs[~np.isfinite(logs)] = 0
    mean = logs.sum(axis=0) / counts
    return mean, np.sqrt(np.abs((logs * logs).sum(axis=0) / counts - mean * mean)), counts


def _sway(model: "Model", rows: Dataset, suspects: list[_Suspect]) -> float:
    """The share of the examples whose answer changes if they get the new rows' suspect cells."""
    examples = model.examples.select(spaced(len(model.examples), _MOST_ROWS))
    donors = np.random.default_rng(0).integers(len(rows), size=len(examples))
    changed = replace(examples, values=examples.values_of(np.arange(len(examples))))
    for suspect in suspects:
        cells, new = suspect.cells(changed), suspect.cells(rows)
        if cells.ndim > 1:
            changed.values[suspect.part][suspect.array] = cells * (new.max() / cells.max())
        elif suspect.place is not None:
            cells[:] = new[donors]
    before, after = (model.probabilities(own).argmax(axis=1) for own in (examples, changed))
    return float(np.mean(before != after))


def compare_with_range(span: Range, rows: Dataset) -> list[Mismatch]:
    """The paper's model keeps only the range of its examples, and every column matters to it."""
    numbers = rows.values[0].get("numbers")
    if numbers is None:
        return []
    low, high = np.broadcast_arrays(span.low, span.high, numbers[0])[:2]
    is_far = np.abs(numbers - (low + high) / 2) > 3 * (high - low)
    return [
        Mismatch(name, OFF_SCALE, f"{low[at]:g} to {high[at]:g}", _typical(numbers[:, at]))
        for at, name in enumerate(rows.schema.inputs)
        if is_far[:, at].mean() > 0.5 and high[at] > low[at]
    ]


def _odd(suspect: _Suspect, examples: Dataset, rows: Dataset) -> str:
    """A value of the new rows that shows the fault."""
    if suspect.fault == EMPTY:
        return "empty"
    cells = suspect.cells(rows)
    if suspect.fault == UNSEEN:
        known = set(suspect.cells(examples).tolist())
        cells = cells[[cell not in known for cell in cells]]
    return _typical(cells)


def _typical(cells: np.ndarray) -> str:
    if cells.dtype == object:
        return repr(Counter(filter(None, cells.tolist())).most_common(1)[0][0][:40])
    if cells.ndim > 1:
        return f"{cells.max():g} at the brightest"
    measured = cells[np.isfinite(cells) & (cells != 0)]
    return (
        f"{measured[np.argsort(np.abs(measured))[len(measured) // 2]]:g}" if len(measured) else "0"
    )
