"""Tests for gross data drift in a column, from which each kind builds its `faults`.

A new batch may differ a lot from the examples and still be sound, as when it is all of one class.
So only gross changes count. `known` are the examples' cells, and `new` those of the batch.
"""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced

EMPTY, UNSEEN, OFF_SCALE = "mostly empty", "mostly values that it never had", "off the scale"

FEWEST_ROWS = 3
FEWEST_ROWS_FOR_GAPS = 8  # fewer can all be empty, or all rare, by chance
MOST_ROWS, _MOST_VALUES = 500, 100_000


@dataclass(frozen=True)
class Fault:
    """What is wrong with the column at `place` in its part, and a typical value of each side."""

    place: int
    problem: str
    learned: str
    found: str
    # If so, it counts only where it changes answers, however much weight its column has.
    is_often_harmless: bool = False


def sample(array: np.ndarray) -> np.ndarray:
    """Enough of the rows to show a gross change."""
    most = int(np.clip(_MOST_VALUES // array[:1].size, 16, MOST_ROWS))
    return array if len(array) <= most else array[spaced(len(array), most)]


def emptied(known: np.ndarray, new: np.ndarray, codes: np.ndarray) -> list[Fault]:
    """The columns that are mostly gaps, though they are not so in the examples of any class."""
    new_gaps = _gaps(sample(new))
    is_emptied = (new_gaps.mean(axis=0) > 0.6) & (len(new_gaps) >= FEWEST_ROWS_FOR_GAPS)
    if is_emptied.any():
        # A column that has some gaps may have them in runs, so only a total loss is sure.
        known_gaps = _gaps(known)
        is_emptied &= new_gaps.all(axis=0) | (known_gaps.mean(axis=0) < 0.05)
        for code in np.unique(codes):
            is_emptied &= known_gaps[codes == code].mean(axis=0) < 0.5
    return [Fault(at, EMPTY, typical(known[:, at]), "empty") for at in is_emptied.nonzero()[0]]


def _gaps(cells: np.ndarray) -> np.ndarray:
    return cells == "" if cells.dtype == object else np.isnan(cells)


@np.errstate(all="ignore")
def off_scale(known: np.ndarray, new: np.ndarray, loose: bool = False) -> np.ndarray:
    """The columns whose values mostly lie far outside the known range, or have another size.

    If `loose`, only the size counts.
    """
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

    usual, spread, n_known = _log_sizes(sample(known))
    size, _, n_new = _log_sizes(new)
    is_resized = np.abs(size - usual) > math.log(5) + 2 * caution * spread
    is_resized &= (n_known >= 2) & (2 * n_new > n_filled)
    return (mostly_far | is_resized) & (n_filled >= FEWEST_ROWS)


def _log_sizes(values: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean and the spread of each column's logarithms, and how many values are not 0."""
    logs = np.log(np.abs(values))
    counts = np.isfinite(logs).sum(axis=0)
    logs[~np.isfinite(logs)] = 0
    mean = logs.sum(axis=0) / counts
    return mean, np.sqrt(np.abs((logs * logs).sum(axis=0) / counts - mean * mean)), counts


def rescaled(place: int, learned: str, new: np.ndarray) -> Fault:
    return Fault(place, OFF_SCALE, learned, typical(new[:, place]))


def typical(cells: np.ndarray) -> str:
    """A column's commonest text, or its number of median size, for a message."""
    if cells.dtype == object:
        commonest = Counter(filter(None, cells.tolist())).most_common(1)
        return repr(commonest[0][0][:40]) if commonest else "empty"
    measured = cells[np.isfinite(cells) & (cells != 0)]
    if not len(measured):
        return "0"
    return f"{measured[np.argsort(np.abs(measured))[len(measured) // 2]]:g}"
