"""Learn a readout with a score for each tag, by the metric, ridge and pool of classes."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.readout.folds import MOST_FOLDS, rank_in_class
from neurochaos.readout.hints import Linear
from neurochaos.readout.labelled import learn_from_labels
from neurochaos.readout.pool import Pool
from neurochaos.readout.scoring import Readout

_ENOUGH_HELD_OUT = 4000
_FEWEST_ROWS = 8  # to give the metric a scale
# The spread of the hints' scores against that of the labels, and the labels a tag that halve it.
_HINT_SPREAD, _HALVING_SHOTS = 0.4, 30
_USUAL_VARIANCE = 0.15  # of a tag's marks
# The correlation with the labels that earns hints their full weight, and the rows that
# descriptions are worth as evidence of it.
_FULL_CORRELATION, _DESCRIBED_ROWS = 0.2, 10
_POOL_SHARE, _SMOOTHING = 0.4, 2


def tag_folds(marks: np.ndarray, units: np.ndarray) -> list[np.ndarray]:
    """A mask for each fold. The units are dealt out by their rarest tag, so that folds share it."""
    first_rows = np.unique(units, return_index=True)[1]
    if len(first_rows) < 2:
        return []
    # Tags are sorted by their rows, so that their order does not change the answers.
    columns = sorted(marks[first_rows].T > 0, key=np.ndarray.tobytes)
    has = np.column_stack([*columns, np.ones(len(first_rows), dtype=bool)])
    rarest = np.where(has, has.sum(axis=0), np.inf).argmin(axis=1)
    order = np.lexsort((rank_in_class(rarest), rarest))
    n_folds = min(MOST_FOLDS, len(first_rows))
    folds = (np.argsort(order) % n_folds)[units]
    n_wanted = math.ceil(_ENOUGH_HELD_OUT * n_folds / len(units))
    return [folds == fold for fold in range(min(n_folds, n_wanted))]


def learn_tag_readouts(
    pool: Pool,
    labelled: np.ndarray,
    marks: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None,
) -> Iterator[Readout]:
    """A readout without each fold, then one from all the `labelled` rows.

    `marks` (labelled, tags) holds 1, 0 or NaN. The ridge learns what the `prototypes` leave of
    them, so labels overrule those.
    """
    if (n_more := _FEWEST_ROWS - len(labelled)) > 0:  # rows of which nothing is known add nothing
        others = np.delete(np.arange(len(pool)), labelled)
        others = others[spaced(len(others), n_more)]
        labelled = np.concatenate([labelled, others])
        marks = np.pad(marks, ((0, len(others)), (0, 0)), constant_values=np.nan)
        folds = [np.pad(fold, (0, len(others))) for fold in folds]
    residuals = marks if prototypes is None else marks - pool.stimuli[labelled] @ prototypes.T
    readouts = learn_from_labels(pool, labelled, _as_classes(marks), folds, None, False, residuals)
    return (replace(readout, prototypes=prototypes) for readout in readouts)


def _as_classes(marks: np.ndarray) -> np.ndarray:
    """For the metric, a row is divided among its tags, and to have none is one more class."""
    has = np.column_stack([marks > 0, ~(marks > 0).any(axis=1)])
    return has / has.sum(axis=1, keepdims=True)


def tag_prototypes(
    hints: Linear, stimuli: np.ndarray, marks: np.ndarray, is_described: bool
) -> np.ndarray:
    """The slopes of the hints, at their weight. Names that the labels belie count for nothing."""
    is_known, n_tags, n_yes = ~np.isnan(marks), marks.shape[1], np.nansum(marks)

    def centred(values: np.ndarray) -> np.ndarray:
        values = np.where(is_known, values, 0)
        return is_known * (values - values.sum(axis=0) / np.maximum(is_known.sum(axis=0), 1))

    guesses, marks = centred(hints.scores(stimuli)), centred(marks)
    lengths = np.linalg.norm(guesses) * np.linalg.norm(marks)
    correlation = np.vdot(guesses, marks) / (lengths + 1e-30)
    seen, prior = min(n_yes, max(len(marks) - 1, 0)), _DESCRIBED_ROWS * is_described
    trust = np.clip((seen * correlation / _FULL_CORRELATION + prior) / max(seen + prior, 1), 0, 1)
    variance = (np.vdot(marks, marks) + _USUAL_VARIANCE * n_tags) / (is_known.sum() + n_tags)
    fading = 1 + n_yes / n_tags / _HALVING_SHOTS
    return hints.slopes * float(trust * _HINT_SPREAD * np.sqrt(variance) / fading)


def self_train(
    readout: Readout, pool: Pool, scores: np.ndarray, guesses: np.ndarray, reach: float
) -> Readout:
    """Add a ridge on the pseudo-labels (`guesses`) of all the rows, smoothed over their graph.

    The new scores of the pool have the same means and spreads as the readout's own `scores`.
    """
    n_tags, share = scores.shape[1], _POOL_SHARE * reach
    graph, solver = pool.graph(readout.weights, n_tags), pool.solver(n_tags)
    guesses = guesses.astype(np.float32)
    for _ in range(_SMOOTHING):
        guesses = graph.step(guesses)
    coefficients = solver.solve(readout.weights, guesses)
    coefficients *= scores.std(axis=0) / (solver.fitted(coefficients).std(axis=0) + 1e-30)
    intercept = readout.ridge.intercept + scores.mean(axis=0) * share / (1 - share)
    return replace(
        readout,
        ridge=replace(readout.ridge, intercept=intercept),
        pool_ridge=solver.ridge(readout.weights, coefficients),
        pool_share=share,
    )
