"""Find labelled rows that are near duplicates, so that none is tested on its own copy."""

from collections.abc import Iterator

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos._utils.threads import one_blas_thread
from neurochaos.readout.geometry import Distances, squared_distances

_MOST_LABELLED, _MOST_OTHERS, _ROWS_FOR_DIMENSIONS = 3000, 1000, 100
_PAIRS_AT_ONCE = 150_000
# Copies are nearer than this part of the usual distance within a class...
_NEAR = 0.3
# ...and in few dimensions nearer still, so that only this part of the rows has one by chance.
_BY_CHANCE = 0.05
# A tight cluster that holds more of all the rows is how the data is, and not one specimen.
_LARGEST_SHARE = 1 / 8


def link_near_copies(
    stimuli: np.ndarray, labelled: np.ndarray, codes: np.ndarray, units: np.ndarray
) -> np.ndarray:
    """The `units` of the `labelled` rows, numbered from 0, with those of near copies joined."""
    units = np.unique(units, return_inverse=True)[1]
    if not 1 < len(labelled) <= _MOST_LABELLED:
        return units
    for row, copy in _near_copies(stimuli, labelled, codes):
        if units[row] != units[copy]:
            units[units == units[copy]] = units[row]
    return np.unique(units, return_inverse=True)[1]


@one_blas_thread()
def _near_copies(stimuli: np.ndarray, labelled: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Pairs (pairs, 2) of positions among the labelled rows, each within one class."""
    members = [np.flatnonzero(codes == code) for code in np.flatnonzero(np.bincount(codes) > 1)]
    classes = [stimuli[labelled[rows]] for rows in members]
    for points in classes:
        points -= points.mean(axis=0)
    n_pairs = sum(len(rows) * (len(rows) - 1) for rows in members)  # in both orders
    total = sum(2 * len(points) * float(np.vdot(points, points)) for points in classes)
    usual = total / max(n_pairs, 1)
    if not any(len(pairs) for points in classes for pairs in _within(points, _NEAR**2 * usual)):
        return np.empty((0, 2), dtype=np.intp)

    by_chance = (_BY_CHANCE * len(labelled) / n_pairs) ** (1 / _dimensions(stimuli))
    limit = min(_NEAR, by_chance) ** 2 * usual
    by_class = zip(members, classes, strict=True)
    near = np.vstack([rows[pairs] for rows, points in by_class for pairs in _within(points, limit)])
    rows, places = np.unique(near[:, 0], return_inverse=True)
    sample = stimuli[spaced(len(stimuli), _MOST_OTHERS)]
    crowds = (squared_distances(stimuli[labelled[rows]], sample) < limit).mean(axis=1)
    return near[crowds[places] <= _LARGEST_SHARE]


def _within(points: np.ndarray, limit: float) -> Iterator[np.ndarray]:
    """The pairs (pairs, 2) that are less than this squared distance apart, a block at a time."""
    for block in row_blocks(len(points), len(points), _PAIRS_AT_ONCE):
        later = points[block.start :]
        is_near = Distances(later)(points[block]) < limit
        firsts, seconds = np.divmod(np.flatnonzero(is_near), len(later))
        yield block.start + np.column_stack([firsts, seconds])[firsts < seconds]


def _dimensions(stimuli: np.ndarray) -> float:
    """How many directions the rows spread in: the participation ratio of their variances."""
    sample = stimuli[spaced(len(stimuli), _ROWS_FOR_DIMENSIONS)].astype(float)
    sample -= sample.mean(axis=0)
    products = sample @ sample.T
    return float(products.trace() ** 2 / np.vdot(products, products))
