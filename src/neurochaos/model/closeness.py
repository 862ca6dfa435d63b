"""How close a row is to the examples of the named classes, as one number: higher is closer.

With unlabelled rows that is `Coverage`, and without them `Proximity`. Each also tells how close
every labelled row is when its own label is held out.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.model.familiarity import as_points
from neurochaos.readout.geometry import Distances, squared_distances
from neurochaos.readout.pool import Pool
from neurochaos.readout.pool_ridge import Projection
from neurochaos.readout.ridge import SCORING_VALUES

# The chance that a random walk goes on, and the steps after which little of it is left.
_DAMPING, _STEPS = 0.9, 30
_FEWEST_CLASSES = 6  # for the size of the graph, since a catch-all stands for several
_LANDMARKS, _NEIGHBOURS = 2000, 3
_MOST_EXAMPLES = 1000
# Before any evidence: the spread of the logarithm of the squared distance to the nearest example,
# the gap between insiders and outsiders in such spreads, and the rows that the gap is worth.
_LEAST_SPREAD, _USUAL_GAP, _PRIOR_ROWS = 0.05, 2.0, 2
# An unseen class can lie nearer than the named ones do to each other, so nearness proves little.
_SUREST = 1.0


@dataclass(frozen=True, eq=False)
class Coverage:
    """A row's personalised PageRank from the named examples, as the logit of its rank in the pool.

    `values` are those of some `landmarks` of the pool. Other rows take theirs from the nearest.
    """

    projections: tuple[Projection, ...]
    landmarks: np.ndarray
    values: np.ndarray

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        points, found = _place(self.projections, np.tanh(inputs)), np.empty(len(inputs))
        for block in row_blocks(len(points), len(self.landmarks), SCORING_VALUES):
            found[block] = self._interpolate(points[block])
        return found

    def relearn(
        self, pool: Pool, inputs: np.ndarray, rows: np.ndarray, named: np.ndarray
    ) -> "Closeness":
        """The same measure for other labels."""
        return learn_coverage(pool, rows, named, [])[0]

    def _interpolate(self, points: np.ndarray) -> np.ndarray:
        """Inverse distance weighting (Shepard 1968), so a landmark keeps its own value."""
        distances, rows = self._distances(points), np.arange(len(points))
        total, weights = np.zeros((2, len(points)))
        for _ in range(min(_NEIGHBOURS, len(self.values))):
            nearest = distances.argmin(axis=1)
            # Typical rows are 1 apart, and the floor is above the rounding of such distances.
            weight = 1 / np.maximum(distances[rows, nearest], 1e-4)
            total += weight * self.values[nearest]
            weights += weight
            distances[rows, nearest] = np.inf
        return total / weights

    @cached_property
    def _distances(self) -> Distances:
        return Distances(self.landmarks)


def learn_coverage(
    pool: Pool, rows: np.ndarray, named: np.ndarray, folds: list[np.ndarray]
) -> tuple[Coverage, np.ndarray]:
    """The coverage, and that of each of the labelled `rows` by the labels outside its fold.

    `named` (rows, named classes) has their targets. The graph owes nothing to the labels, so a
    held-out row is covered just as an unlabelled row of its class is.
    """
    subsets = [*(~fold for fold in folds), np.ones(len(rows), dtype=bool)]
    walk = np.zeros((len(pool), len(subsets)), dtype=np.float32)
    for number, subset in enumerate(subsets):
        walk[rows[subset], number] = (named[subset] / named[subset].sum(axis=0)).sum(axis=1)
    graph = pool.graph(pool.prior_weights, max(named.shape[1], _FEWEST_CLASSES))
    visits = np.zeros_like(walk)
    for _ in range(_STEPS):
        walk = _DAMPING * graph.step(walk)
        visits += walk

    of_unlabelled, held_out = np.sort(np.delete(visits, rows, axis=0), axis=0), np.zeros(len(rows))
    for number, fold in enumerate(folds):
        held_out[fold] = _rank_logits(visits[rows[fold], number], of_unlabelled[:, number])
    kept = np.union1d(spaced(len(pool), _LANDMARKS), rows[spaced(len(rows), _MOST_EXAMPLES)])
    projections = tuple(
        replace(projection, axes=projection.axes * float(np.sqrt(weight)))
        for projection, weight in zip(pool.projections, pool.prior_weights, strict=True)
    )
    values = _rank_logits(visits[kept, -1], of_unlabelled[:, -1])
    return Coverage(projections, _place(projections, pool.stimuli[kept]), values), held_out


def _place(projections: tuple[Projection, ...], stimuli: np.ndarray) -> np.ndarray:
    points = np.hstack([projection.place(stimuli) for projection in projections])
    return np.ascontiguousarray(points, dtype=np.float32)


def _rank_logits(values: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    below = (ordered.searchsorted(values) + ordered.searchsorted(values, side="right")) / 2
    return np.log((below + 0.5) / (len(ordered) - below + 0.5))


@dataclass(frozen=True, eq=False)
class Proximity:
    """The log-likelihood ratio of being of a named class, from the distance to the nearest example.

    It falls by `slope` with the logarithm of the squared distance, and is 0 at `boundary`.
    """

    examples: np.ndarray
    boundary: float
    slope: float

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        points, nearest = as_points(inputs), np.empty(len(inputs))
        for block in row_blocks(len(points), len(self.examples), SCORING_VALUES):
            nearest[block] = squared_distances(points[block], self.examples).min(axis=1)
        return self.of_distances(nearest)

    def of_distances(self, nearest: np.ndarray) -> np.ndarray:
        """The same, for squared distances to the nearest example."""
        return np.minimum(self.slope * (self.boundary - _logarithms(nearest)), _SUREST)

    def relearn(
        self, pool: Pool, inputs: np.ndarray, rows: np.ndarray, named: np.ndarray
    ) -> "Closeness":
        """The same measure for other labels."""
        return replace(self, examples=as_points(inputs[rows[_named_sample(named)]]))


Closeness = Coverage | Proximity


def learn_proximity(
    inputs: np.ndarray, named: np.ndarray, units: np.ndarray
) -> tuple[Proximity, np.ndarray]:
    """The proximity, and that of each labelled row to the examples outside its unit.

    This is linear discriminant analysis of one distance. With no unlabelled rows, nothing shows
    how far an outsider lies, so each row stands in for one among the classes that are not its own.
    """
    sample, codes = _named_sample(named), np.where(named.any(axis=1), named.argmax(axis=1), -1)
    examples = as_points(inputs[sample])
    inside, outside = np.empty((2, len(inputs)))
    for block in row_blocks(len(inputs), len(sample), SCORING_VALUES):
        distances = squared_distances(as_points(inputs[block]), examples)
        distances[units[block, None] == units[sample]] = np.inf
        is_alike = codes[block, None] == codes[sample]
        inside[block] = np.where(is_alike, distances, np.inf).min(axis=1)
        outside[block] = np.where(is_alike, np.inf, distances).min(axis=1)
    nearest = np.minimum(inside, outside)
    insiders = _logarithms(nearest[np.isfinite(inside)])
    outsiders = _logarithms(outside[np.isfinite(outside)])
    if not len(insiders):
        return Proximity(examples, 0.0, 0.0), np.zeros(len(inputs))
    squares = sum(np.sum((side - side.mean()) ** 2) for side in (insiders, outsiders) if len(side))
    spread = np.sqrt(squares / max(len(insiders) + len(outsiders) - 2, 1) + _LEAST_SPREAD**2)
    seen = np.sum(outsiders - insiders.mean()) / spread
    gap = max((seen + _PRIOR_ROWS * _USUAL_GAP) / (len(outsiders) + _PRIOR_ROWS), 0)
    boundary = insiders.mean() + gap * spread / 2
    proximity = Proximity(examples, float(boundary), float(gap / spread))
    return proximity, proximity.of_distances(nearest)


def _named_sample(named: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(named.any(axis=1))
    return rows[spaced(len(rows), _MOST_EXAMPLES)]


def _logarithms(distances: np.ndarray) -> np.ndarray:
    return np.log(np.clip(distances, 1e-6, 1e30), dtype=float)
