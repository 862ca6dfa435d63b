"""Learn class scores from labelled rows and, through a graph, from unlabelled ones."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.neurons.population import Population
from neurochaos.readout.evidence import hint_factor, weigh_views
from neurochaos.readout.folds import rank_in_class
from neurochaos.readout.metric import Metric, features_of, learn_metric, row_weights
from neurochaos.readout.pool import Pool
from neurochaos.readout.pool_ridge import PoolRidge
from neurochaos.readout.ridge import MAX_LANDMARKS, SCORING_VALUES, Kernel, Ridge, fit_ridge
from neurochaos.readout.settings import Settings, blend_settings
from neurochaos.readout.spreading import graph_shares, sharpen
from neurochaos.readout.views import View, view_columns

# With more labels than this a graph adds little, and its cost is not linear.
_MOST_LABELS_FOR_A_GRAPH = 5000
_EVIDENCE_ROWS = 120
_HINT_ROWS = 300


@dataclass(frozen=True, eq=False)
class Readout:
    """Class scores from stimuli. ``population`` is None in the no-chaos control.

    ``weights`` has one for each view, and ``metrics`` one for each view whose weight is not 0.
    The ridge on the pool has the part ``pool_share`` in the scores.
    """

    population: Population | None
    views: tuple[View, ...]
    weights: np.ndarray
    settings: Settings
    metrics: tuple[Metric, ...]
    ridge: Ridge
    prototypes: np.ndarray | None = None
    pool_ridge: PoolRidge | None = None
    pool_share: float = 0.0

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        """A score for each class (rows, classes), higher for a likelier one."""
        scores = self.label_scores(stimuli, self.points(stimuli))
        if self.pool_ridge is not None:
            scores += self.pool_share * (self.pool_ridge.scores(stimuli) - scores)
        return scores

    def label_scores(self, stimuli: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The scores without the ridge on the pool."""
        scores = self.ridge.scores(points)
        if self.prototypes is not None:
            scores += stimuli @ self.prototypes.T
        return scores

    def points(self, stimuli: np.ndarray) -> np.ndarray:
        """Rows in a space where those of one class lie close together."""
        features = _view_features(stimuli, self.views, self.weights, self.population)
        return _place(self.metrics, self.weights, features)

    @property
    def importances(self) -> np.ndarray:
        """How much each input counts. The values sum to 1."""
        parts = [np.zeros(view.width) for view in self.views]
        for view, metric in zip(np.flatnonzero(self.weights), self.metrics, strict=True):
            parts[view] = self.weights[view] * metric.importances
        return np.concatenate(parts)

    @property
    def width(self) -> int:
        """The most values that scoring holds for one row, from which to size blocks of rows."""
        ridges = [self.ridge, *(self.pool_ridge.ridges if self.pool_ridge else ())]
        n_inputs = sum(view.width for view in self.views)
        return max(n_inputs, *(len(ridge.coefficients) for ridge in ridges))

    def prior_temperature(self, shots: float) -> float:
        """The usual factor that makes the scores' softmax a probability, at ``shots`` a class."""
        discount = self.settings.pool_discount * self.pool_share / max(shots, 1)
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
    reach = _pool_reach(len(pool) - len(labelled), *targets.shape)
    known = pool.stimuli[labelled]
    features = _view_features(known, pool.views, pool.prior_weights, pool.population)
    subsets = [*(np.flatnonzero(~fold) for fold in folds), np.arange(len(labelled))]
    all_weights = _weigh(pool, labelled, targets, subsets, smoothed=reach > 0)
    # Without a graph, only one of these need be in memory at a time.
    readouts: Iterator[Readout] = (
        _learn_from_labels(pool, weights, known, features, targets, subset, prototypes)
        for weights, subset in zip(all_weights, subsets, strict=True)
    )
    if reach:
        readouts = _add_pool_ridges(list(readouts), pool, labelled, targets, subsets, reach)
    held_out_scores = np.zeros(targets.shape)
    for fold in folds:
        held_out_scores[fold] = next(readouts).scores(known[fold])
    return next(readouts), held_out_scores


def pool_share(n_unlabelled: int, n_labelled: int, n_classes: int, settings: Settings) -> float:
    """The part that the ridge on the pool has in the scores."""
    odds = settings.pool_odds * _pool_reach(n_unlabelled, n_labelled, n_classes)
    return odds / (1 + odds)


def _pool_reach(n_unlabelled: int, n_labelled: int, n_classes: int) -> float:
    """From 0 to 1, what a graph can add: less as labels grow, and nothing for tiny classes."""
    if n_labelled > _MOST_LABELS_FOR_A_GRAPH:
        return 0.0
    density = np.clip(np.log(max(n_unlabelled, 1) / (5 * n_classes)) / np.log(4), 0, 1)
    return float(density * np.sqrt(n_classes / n_labelled))


def _first_in_turns(targets: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` rows, to which the classes give one in turn, so that none is left out."""
    return np.sort(np.argsort(rank_in_class(targets.argmax(axis=1)), kind="stable")[:most])


def _weigh(
    pool: Pool, labelled: np.ndarray, targets: np.ndarray, subsets: list[np.ndarray], smoothed: bool
) -> list[np.ndarray]:
    """The views' weights, as each subset of the labelled rows bears them out."""
    if len(pool.views) == 1:
        return [pool.prior_weights for _ in subsets]
    sample = _first_in_turns(targets, max(_EVIDENCE_ROWS, min(3 * targets.shape[1], MAX_LANDMARKS)))
    distances = pool.view_distances(labelled[sample], smoothed)
    return [
        weigh_views(distances[:, own][:, :, own], targets[sample[own]], pool.prior_weights)
        for own in (np.isin(sample, subset, kind="table") for subset in subsets)
    ]


def _view_features(
    stimuli: np.ndarray, views: tuple[View, ...], weights: np.ndarray, population: Population | None
) -> dict[int, np.ndarray]:
    """The features of each view whose weight is not 0, by the view's position."""
    columns = view_columns(views)
    return {
        i: features_of(stimuli[:, columns[i]], population if views[i].settings.neurons else None)
        for i in np.flatnonzero(weights).tolist()
    }


def _place(
    metrics: tuple[Metric, ...], weights: np.ndarray, features: dict[int, np.ndarray]
) -> np.ndarray:
    used = np.flatnonzero(weights).tolist()
    parts = [metric.place(features[view]) for view, metric in zip(used, metrics, strict=True)]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def _learn_from_labels(
    pool: Pool,
    weights: np.ndarray,
    stimuli: np.ndarray,
    features: dict[int, np.ndarray],
    targets: np.ndarray,
    subset: np.ndarray,
    prototypes: np.ndarray | None,
) -> Readout:
    """A readout that knows only a ``subset`` of the labelled rows."""
    settings = blend_settings([view.settings for view in pool.views], weights)
    features = {view: own[subset] for view, own in features.items() if weights[view]}
    targets, n_classes = targets[subset], targets.shape[1]
    metrics = tuple(
        learn_metric(own, targets, pool.views[view].width, weights[view])
        for view, own in features.items()
    )
    points, most = _place(metrics, weights, features), max(MAX_LANDMARKS, n_classes)
    landmarks = points if len(points) <= most else points[_first_in_turns(targets, most)]
    kernel = Kernel(landmarks, settings.sharpness, settings.linear)

    def fit(wanted: np.ndarray) -> Ridge:
        return fit_ridge(kernel, points, wanted, row_weights(targets), settings.penalty)

    ridge = fit(targets - 1 / n_classes)
    readout = Readout(pool.population, pool.views, weights, settings, metrics, ridge)
    if prototypes is None:
        return readout
    prototypes = (prototypes - prototypes.mean(axis=0)).astype(stimuli.dtype)
    sample = pool.stimuli[spaced(len(pool), _HINT_ROWS)]
    prototypes *= hint_factor(
        sample @ prototypes.T, readout.scores(sample), len(subset) / n_classes
    )
    # The ridge learns what the hints leave unexplained, so labels overrule them.
    ridge = fit(targets - 1 / n_classes - stimuli[subset] @ prototypes.T)
    return replace(readout, ridge=ridge, prototypes=prototypes)


def _label_scores_of_pool(readouts: list[Readout], pool: Pool) -> np.ndarray:
    n_classes = len(readouts[0].ridge.intercept)
    all_scores = np.empty((len(readouts), len(pool), n_classes), dtype=np.float32)
    any_weight = np.max([readout.weights for readout in readouts], axis=0)

    def score(rows: slice) -> None:
        stimuli = pool.stimuli[rows]
        features = _view_features(stimuli, pool.views, any_weight, pool.population)
        for scores, readout in zip(all_scores, readouts, strict=True):
            points = _place(readout.metrics, readout.weights, features)
            scores[rows] = readout.label_scores(stimuli, points)

    run_blocks(score, len(pool), readouts[-1].width, SCORING_VALUES)
    return all_scores


def _add_pool_ridges(
    readouts: list[Readout],
    pool: Pool,
    labelled: np.ndarray,
    all_targets: np.ndarray,
    subsets: list[np.ndarray],
    reach: float,
) -> Iterator[Readout]:
    """Spread the labels that each readout learned from over the graph, and learn the result."""
    n_classes = all_targets.shape[1]
    solver, all_scores = pool.solver(n_classes), _label_scores_of_pool(readouts, pool)
    # With one view, the subsets have the same graph, and cross it more quickly together.
    together = [range(len(subsets))] if len(pool.views) == 1 else [[i] for i in range(len(subsets))]
    for numbers in together:
        graph = pool.graph(readouts[numbers[0]].weights, n_classes)
        potentials = graph.potentials(labelled, all_targets, [subsets[i] for i in numbers])
        for number, potential in zip(numbers, potentials.swapaxes(0, 1), strict=True):
            readout, rows = readouts[number], labelled[subsets[number]]
            targets, settings = all_targets[subsets[number]], readout.settings
            share = settings.pool_odds * reach / (1 + settings.pool_odds * reach)
            offset = settings.balance * share * all_scores[number].mean(axis=0)
            scores = all_scores[number] - offset
            shares = graph_shares(graph, rows, targets, scores, potential, settings)
            coefficients = solver.solve(readout.weights, shares)
            for _ in range(settings.revisions):
                shares = sharpen(scores + share * (solver.fitted(coefficients) - scores), settings)
                shares[rows] = targets
                coefficients = solver.solve(readout.weights, shares)
            yield replace(
                readout,
                ridge=replace(readout.ridge, intercept=readout.ridge.intercept - offset),
                pool_ridge=solver.ridge(readout.weights, coefficients),
                pool_share=share,
            )
