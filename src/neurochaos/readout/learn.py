"""Learn class scores from labelled rows and, through a graph, from unlabelled ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neurochaos._utils.blocks import run_blocks
from neurochaos.neurons.population import Population
from neurochaos.readout.folds import rank_in_class
from neurochaos.readout.graph import sharpen
from neurochaos.readout.metric import Metric, features_of, learn_metric, row_weights
from neurochaos.readout.pool import Pool, Projection, project
from neurochaos.readout.ridge import MAX_LANDMARKS, SCORING_VALUES, Kernel, Ridge, RidgeSolver
from neurochaos.readout.settings import Settings
from neurochaos.readout.views import View, view_columns

# With more labels than this a graph adds little, and its cost is not linear.
_MOST_LABELS_FOR_A_GRAPH = 5000
_HINT_SPREAD = 0.2


@dataclass(frozen=True, eq=False)
class PoolRidge:
    """A ridge on the labels that the graph gave to all rows. It carries their gain to new rows."""

    projections: tuple[Projection, ...]
    ridge: Ridge
    share: float


@dataclass(frozen=True, eq=False)
class Readout:
    """Class scores from stimuli. ``population`` is None in the no-chaos control."""

    population: Population | None
    views: tuple[View, ...]
    weights: np.ndarray
    settings: Settings
    metrics: tuple[Metric, ...]
    ridge: Ridge
    prototypes: np.ndarray | None
    pool_ridge: PoolRidge | None = None

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        """A score for each class (rows, classes), higher for a likelier one."""
        scores = self.ridge.scores(self.points(stimuli))
        if self.prototypes is not None:
            scores += stimuli @ self.prototypes.T
        if self.pool_ridge is not None:
            points = project(self.pool_ridge.projections, self.views, stimuli)
            scores += self.pool_ridge.share * (self.pool_ridge.ridge.scores(points) - scores)
        return scores

    def points(self, stimuli: np.ndarray) -> np.ndarray:
        """Rows in a space where those of one class lie close together."""
        return _place(self.metrics, _view_features(stimuli, self.views, self.population))

    @property
    def importances(self) -> np.ndarray:
        """How much each input counts. The values sum to 1."""
        parts = zip(self.weights, self.metrics, strict=True)
        return np.concatenate([weight * metric.importances for weight, metric in parts])

    @property
    def width(self) -> int:
        """The most values that scoring holds for one row, from which to size blocks of rows."""
        n_pool_landmarks = len(self.pool_ridge.ridge.coefficients) if self.pool_ridge else 0
        n_inputs = sum(view.width for view in self.views)
        return max(n_inputs, len(self.ridge.coefficients), n_pool_landmarks)

    def prior_temperature(self, shots: float) -> float:
        """The usual factor that makes the scores' softmax a probability, at ``shots`` a class."""
        share = self.pool_ridge.share if self.pool_ridge else 0.0
        discount = self.settings.pool_discount * share / max(shots, 1)
        return self.settings.temperature * math.log(len(self.ridge.intercept)) * (1 - discount)


def learn_readout(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None = None,
) -> tuple[Readout, np.ndarray]:
    """The readout, and each labelled row's scores from one that did not see the row's fold.

    ``labelled`` has positions in the pool, ``targets`` their class shares (labelled, classes), and
    ``folds`` masks over them. ``stimuli @ prototypes.T`` hints at a class. A row that is in no
    fold has scores of 0.
    """
    known = pool.stimuli[labelled]
    features = _view_features(known, pool.views, pool.population)
    subsets = [*(np.flatnonzero(~fold) for fold in folds), np.arange(len(labelled))]
    readouts: Iterator[Readout] = (
        _learn_from_labels(
            pool, known[rows], [f[rows] for f in features], targets[rows], prototypes
        )
        for rows in subsets
    )
    share = pool_share(len(pool) - len(labelled), *targets.shape, pool.settings)
    if share:
        readouts = _add_pool_ridges(list(readouts), pool, labelled, targets, subsets, share)
    held_out_scores = np.zeros(targets.shape)
    for fold in folds:
        held_out_scores[fold] = next(readouts).scores(known[fold])
    return next(readouts), held_out_scores


def pool_share(n_unlabelled: int, n_labelled: int, n_classes: int, settings: Settings) -> float:
    """How much the pool's ridge counts: not at all where a class has too few rows for a graph."""
    if n_labelled > _MOST_LABELS_FOR_A_GRAPH:
        return 0.0
    density = np.clip(np.log(max(n_unlabelled, 1) / (5 * n_classes)) / np.log(4), 0, 1)
    odds = settings.pool_odds * density * np.sqrt(n_classes / n_labelled)
    return float(odds / (1 + odds))


def _view_features(
    stimuli: np.ndarray, views: tuple[View, ...], population: Population | None
) -> list[np.ndarray]:
    return [features_of(stimuli[:, columns], population) for columns in view_columns(views)]


def _place(metrics: tuple[Metric, ...], features: list[np.ndarray]) -> np.ndarray:
    parts = [metric.place(own) for metric, own in zip(metrics, features, strict=True)]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _learn_from_labels(
    pool: Pool,
    stimuli: np.ndarray,
    features: list[np.ndarray],
    targets: np.ndarray,
    prototypes: np.ndarray | None,
) -> Readout:
    (n, n_classes), settings = targets.shape, pool.settings
    learned = (learn_metric(f, targets, v.width) for f, v in zip(features, pool.views, strict=True))
    metrics = tuple(
        replace(metric, gain=metric.gain * math.sqrt(weight))
        for metric, weight in zip(learned, pool.weights, strict=True)
    )
    points = _place(metrics, features)
    landmarks, most = points, max(MAX_LANDMARKS, n_classes)
    if n > most:  # classes give landmarks in turn, so that none is left without
        turns = np.argsort(rank_in_class(targets.argmax(axis=1)), kind="stable")
        landmarks = points[np.sort(turns[:most])]
    wanted = targets - 1 / n_classes
    if prototypes is not None:
        prototypes = prototypes - prototypes.mean(axis=0)
        spread = np.linalg.norm(pool.stimuli @ prototypes.T) / math.sqrt(len(pool)) + 1e-30
        prototypes = prototypes * (_HINT_SPREAD * math.sqrt(n_classes / n) / spread)
        wanted = wanted - stimuli @ prototypes.T
    kernel = Kernel(landmarks, settings.sharpness, settings.linear)
    ridge = RidgeSolver(kernel, points, row_weights(targets), settings.penalty).solve(wanted)
    return Readout(pool.population, pool.views, pool.weights, settings, metrics, ridge, prototypes)


def _add_pool_ridges(
    readouts: list[Readout],
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    subsets: list[np.ndarray],
    share: float,
) -> Iterator[Readout]:
    """Spread the labels that each readout learned from over the graph, and learn the result."""
    n_classes, settings = targets.shape[1], pool.settings
    all_scores = np.empty((len(readouts), len(pool), n_classes), dtype=np.float32)

    def score(rows: slice) -> None:
        features = _view_features(pool.stimuli[rows], pool.views, pool.population)
        for scores, readout in zip(all_scores, readouts, strict=True):
            scores[rows] = readout.ridge.scores(_place(readout.metrics, features))
            if readout.prototypes is not None:
                scores[rows] += pool.stimuli[rows] @ readout.prototypes.T

    run_blocks(score, len(pool), readouts[-1].width, SCORING_VALUES)
    graph, solver = pool.graph(n_classes), pool.solver(n_classes)
    potentials = graph.potentials(labelled, targets, subsets)
    for number, subset in enumerate(subsets):
        rows, scores = labelled[subset], all_scores[number]
        beliefs = graph.beliefs(rows, targets[subset], scores, potentials[:, number], settings)
        # Scores are relative to each class's share of the pool, so that small classes survive.
        ridge = solver.solve(beliefs - beliefs.mean(axis=0))
        for _ in range(settings.revisions):
            beliefs = sharpen(scores + share * (solver.fitted(ridge) - scores))
            beliefs[rows] = targets[subset]
            ridge = solver.solve(beliefs - beliefs.mean(axis=0))
        yield replace(readouts[number], pool_ridge=PoolRidge(pool.projections, ridge, share))
