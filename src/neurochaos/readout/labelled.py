"""Learn readouts from the labelled rows: one without each fold, then one from them all."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from neurochaos._utils.blocks import run_blocks, run_each, spaced
from neurochaos.readout.evidence import prototype_gain, weigh_views
from neurochaos.readout.folds import stratified_sample
from neurochaos.readout.metric import Metric, learn_and_place, place, row_weights
from neurochaos.readout.penalty import choose_penalty
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import MAX_LANDMARKS, SCORING_VALUES, Kernel, complete, fit_ridges
from neurochaos.readout.scoring import Readout
from neurochaos.readout.settings import blend_settings
from neurochaos.readout.views import view_columns

# From this many labelled rows, and this many for each input, no one fold can sway the metric.
_PLENTY_OF_ROWS, _PLENTY_FOR_AN_INPUT = 400, 10
# Samples that are large enough for their purpose.
_EVIDENCE_ROWS, _PROTOTYPE_ROWS, _METRIC_ROWS = 120, 300, 20_000
_FEWEST_LANDMARKS, _ROWS_FOR_A_LANDMARK, _LANDMARKS_A_CLASS = 600, 4, 8
# Up to here, a ridge with every row as a landmark is quicker to fit than one with the fewest.
_MOST_EXACT_ROWS = 800


def learn_from_labels(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None,
    has_graph: bool,
    values: np.ndarray | None = None,
    needs_whole: bool = True,
) -> Iterator[Readout]:
    """Large readouts are made as they are asked for, so that only one need be in memory.

    For tags, the `targets` only shape the metric, and the ridge fits `values`, with NaN for a gap.
    """
    everything = np.ones(len(labelled), dtype=bool)
    if folds_share_metric(pool, len(labelled)):
        subsets, ridge_folds = [everything], folds
    else:
        subsets, ridge_folds = [~fold for fold in folds] + [everything] * needs_whole, []
    all_weights = _weigh(pool, labelled, targets, subsets, has_graph)

    def learn(number: int) -> list[Readout]:
        subset, weights = subsets[number], all_weights[number]
        stimuli, own = pool.stimuli[labelled[subset]], None if values is None else values[subset]
        known = _present(targets[subset])
        return _learn(pool, weights, stimuli, known, ridge_folds, prototypes, own)

    numbers, n = range(len(subsets)), len(labelled)
    if n > _MOST_EXACT_ROWS:  # each can keep all the threads busy by itself
        return chain.from_iterable(map(learn, numbers))
    n_values = len(subsets) * n * (n + pool.stimuli.shape[1])
    return chain.from_iterable(run_each(learn, numbers, n_values))


def folds_share_metric(pool: Pool, n_labelled: int) -> bool:
    """Whether one metric serves all the folds, which then cost little."""
    return n_labelled >= max(_PLENTY_OF_ROWS, _PLENTY_FOR_AN_INPUT * pool.stimuli.shape[1])


def _weigh(
    pool: Pool, labelled: np.ndarray, targets: np.ndarray, subsets: list[np.ndarray], smoothed: bool
) -> list[np.ndarray]:
    """The views' weights, by the marginal likelihood of each subset of the labelled rows."""
    if len(pool.views) == 1:
        return [pool.prior_weights for _ in subsets]
    sample = stratified_sample(
        targets, max(_EVIDENCE_ROWS, min(3 * targets.shape[1], MAX_LANDMARKS))
    )
    distances = pool.view_distances(labelled[sample], smoothed)
    prior = pool.prior_weights
    noise = blend_settings([view.settings for view in pool.views], prior).label_noise
    return [
        weigh_views(distances[:, kept][:, :, kept], _present(targets[sample[kept]]), prior, noise)
        for kept in (subset[sample] for subset in subsets)
    ]


def _learn(
    pool: Pool,
    weights: np.ndarray,
    stimuli: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None,
    values: np.ndarray | None,
) -> list[Readout]:
    """Readouts with one metric, learned from all these rows, and a ridge without each fold."""
    n, n_classes = targets.shape
    settings = blend_settings([view.settings for view in pool.views], weights)
    sample = stratified_sample(targets, _METRIC_ROWS) if n > _METRIC_ROWS else slice(None)
    learned = [
        learn_and_place(
            stimuli[sample],
            columns,
            pool.population if view.settings.neurons else None,
            targets[sample],
            weight * _weight_kept(stimuli[sample, columns], view.settings.least_spread),
        )
        for view, columns, weight in zip(pool.views, view_columns(pool.views), weights, strict=True)
        if weight
    ]
    metrics, parts = zip(*learned, strict=True)
    if n > _METRIC_ROWS:
        points = _place_all(metrics, stimuli)
    else:
        points = np.ascontiguousarray(parts[0] if len(parts) == 1 else np.hstack(parts))
    del learned, parts
    wanted = max(_FEWEST_LANDMARKS, n // _ROWS_FOR_A_LANDMARK, _LANDMARKS_A_CLASS * n_classes)
    most = max(min(wanted, MAX_LANDMARKS), n_classes)
    is_exact = n <= max(most, _MOST_EXACT_ROWS)
    landmarks = points if is_exact else points[stratified_sample(targets, most)]
    kernel = Kernel(landmarks, settings.sharpness, settings.linear)
    penalty = settings.penalty
    if settings.adapts_penalty and values is None:
        penalty = choose_penalty(kernel, points, targets, penalty)

    def fit(scores: np.ndarray) -> list[Readout]:
        of_rows = row_weights(targets) if values is None else np.ones(n)
        ridges = fit_ridges(kernel, points, scores, of_rows, penalty, folds)
        return [Readout(pool.views, weights, settings, metrics, ridge) for ridge in ridges]

    if values is not None:
        return fit(complete(kernel, points, values, settings.penalty))
    readouts = fit(targets - 1 / n_classes)
    if prototypes is None:
        return readouts
    prototypes = (prototypes - prototypes.mean(axis=0)).astype(stimuli.dtype)
    others = pool.stimuli[spaced(len(pool), _PROTOTYPE_ROWS)]
    prototypes *= prototype_gain(others @ prototypes.T, readouts[-1].scores(others), n / n_classes)
    # The ridge learns the residuals of the prototypes' scores, so labels overrule them.
    readouts = fit(targets - 1 / n_classes - stimuli @ prototypes.T)
    return [replace(readout, prototypes=prototypes) for readout in readouts]


def _present(targets: np.ndarray) -> np.ndarray:
    """A fold may take away the only rows that have some tag."""
    return targets[:, targets.any(axis=0)]


def _place_all(metrics: tuple[Metric, ...], stimuli: np.ndarray) -> np.ndarray:
    points = np.empty((len(stimuli), sum(len(metric.gain) for metric in metrics)), stimuli.dtype)

    def fill(rows: slice) -> None:
        points[rows] = place(metrics, stimuli[rows])

    run_blocks(fill, len(stimuli), min(stimuli.shape[1], points.shape[1]), SCORING_VALUES)
    return points


def _weight_kept(stimuli: np.ndarray, least_spread: float) -> float:
    """The share of its weight that a view keeps, given how far these stimuli spread."""
    return min(float(stimuli.var(axis=0).mean()) / least_spread**2, 1.0) if least_spread else 1.0
