"""Stacked generalisation (Wolpert 1992): held-out rows decide how far other ridges count.

A readout's ridge is made for a few labels. Many labels can show that the classes are rougher than
its kernel, or plainer. So a rough ridge and a linear one are then blended in.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import row_blocks, run_each
from neurochaos.neurons.population import fine_population
from neurochaos.readout.folds import stratified_sample
from neurochaos.readout.linear import LinearRidge, fit_linear_ridge
from neurochaos.readout.logistic import sigmoid
from neurochaos.readout.metric import row_weights
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.rough import RoughRidge, fit_rough_ridge, learn_ranks, level_responses
from neurochaos.readout.views import view_columns

# The added ridges learn from this many rows at most, so that their cost has a bound.
_MOST_ROWS = 750
# Those that score held-out rows learn from at least this part as many.
_LEAST_PART = 0.8
# They fade in between these numbers of rows a class, and out between these of inputs a row.
_SHOTS, _INPUTS_A_ROW = (10, 14), (4, 8)
# The precision of the prior that the ridges' slopes are equal, and a little for every parameter.
_EVEN_PRIOR, _FAINT_PRIOR = 0.1, 0.02
_NEWTON_STEPS, _LONGEST_STEP, _SETTLED = 12, 4.0, 0.1

Added = LinearRidge | RoughRidge


@dataclass(frozen=True, eq=False)
class Stack:
    """Ridges that have these ``shares`` in a readout's scores. The ``offset`` is added to all."""

    ridges: tuple[Added, ...]
    shares: np.ndarray
    offset: np.ndarray

    def blend(self, scores: np.ndarray, stimuli: np.ndarray) -> np.ndarray:
        """The readout's own ``scores`` for these stimuli, with the ridges' blended in."""
        blended = (1 - self.shares.sum()) * scores + self.offset
        for ridge, share in zip(self.ridges, self.shares, strict=True):
            blended += share * ridge.scores(stimuli)
        return blended

    def blend_importances(self, importances: np.ndarray) -> np.ndarray:
        """The inputs' shares of the distance between rows, with the rough ridge's blended in."""
        for ridge, share in zip(self.ridges, self.shares, strict=True):
            if isinstance(ridge, RoughRidge) and ridge.importances.any():
                importances = (1 - share) * importances
                importances[ridge.ranks.inputs] += share * ridge.importances
        return importances


def plenty(shots: float) -> float:
    """From 0 for a few labelled rows a class, to 1 for many."""
    return float(np.interp(shots, _SHOTS, (0, 1)))


def most_stack_share(pool: Pool, targets: np.ndarray) -> float:
    """From 0 to 1, the most that a stack can count for with these labelled rows."""
    n_rows = min(len(targets), _MOST_ROWS)
    narrowness = float(np.interp(pool.stimuli.shape[1] / n_rows, _INPUTS_A_ROW, (1, 0)))
    return plenty(n_rows / targets.shape[1]) * narrowness


def learn_stack(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    held_out_scores: np.ndarray,
    weights: np.ndarray | None = None,
) -> tuple[Stack | None, np.ndarray]:
    """The stack for a readout with these held-out scores, and those scores with it blended in.

    ``targets`` may be any real numbers if the rows' positive ``weights`` are given. Otherwise they
    are class shares, and the classes count equally. With few labels there is no stack.
    """
    most_share = most_stack_share(pool, targets)
    if not most_share or not folds or not np.ptp(targets, axis=0).any():
        return None, held_out_scores

    ridges, added = _cross_fit(pool, labelled, targets, folds, weights)
    tested = np.any(folds, axis=0)
    scores = np.array([held_out_scores[tested], *added[:, tested]])
    shares = most_share * _shares(scores, targets[tested])[1:]
    if not shares.any():
        return None, held_out_scores
    change = np.tensordot(shares, scores[1:] - scores[0], 1)
    # The blend keeps the readout's mean scores, so that it favours no class more than before.
    weights = row_weights(targets) if weights is None else weights
    offset = -np.average(change, axis=0, weights=weights[tested])
    blended = held_out_scores.copy()
    blended[tested] += change + offset
    kept = np.flatnonzero(shares)
    return Stack(tuple(ridges[at] for at in kept), shares[kept], offset), blended


def _cross_fit(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    weights: np.ndarray | None,
) -> tuple[list[Added], np.ndarray]:
    """The ridges, and the scores (ridges, rows, targets) of others that saw no label of a fold."""
    folds = _merged(folds, targets)
    subsets = [*(np.flatnonzero(~fold) for fold in folds), np.arange(len(labelled))]
    samples = [rows[stratified_sample(targets[rows], _MOST_ROWS)] for rows in subsets]
    if len(samples[-2]) == len(samples[-1]):  # the last fold leaves all the rows that are needed
        del samples[-1]
    used = np.unique(np.concatenate(samples))
    fit = _fitter(pool, pool.stimuli[labelled[used]])

    def fit_to(rows: np.ndarray) -> list[Added]:
        known = targets[rows]
        of_rows = row_weights(known[:, known.any(axis=0)]) if weights is None else weights[rows]
        return fit(used.searchsorted(rows), known, of_rows)

    fitted = run_each(fit_to, samples, sum(len(rows) ** 2 for rows in samples))
    ridges, width = fitted[-1], max(pool.stimuli.shape[1], _MOST_ROWS)
    scores = np.zeros((len(ridges), *targets.shape))

    def score(number: int) -> None:
        held = np.flatnonzero(folds[number])
        for block in row_blocks(len(held), width, SCORING_VALUES):
            stimuli = pool.stimuli[labelled[held[block]]]
            scores[:, held[block]] = [ridge.scores(stimuli) for ridge in fitted[number]]

    run_each(score, range(len(folds)), len(labelled) * width)
    return ridges, scores


def _fitter(
    pool: Pool, stimuli: np.ndarray
) -> Callable[[np.ndarray, np.ndarray, np.ndarray], list[Added]]:
    """Fits the ridges to some of these rows. What needs no label is done once for all."""
    runs = zip(pool.views, view_columns(pool.views), strict=True)
    inputs = np.r_[:0, *(columns for view, columns in runs if view.settings.rough)]
    if len(inputs):
        ranks = learn_ranks(stimuli, inputs)
        blocks = row_blocks(len(stimuli), len(inputs), SCORING_VALUES)
        levels = np.vstack([ranks.levels(stimuli[rows]) for rows in blocks])
        responses = level_responses(pool.population and fine_population())

    def fit(rows: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> list[Added]:
        linear = fit_linear_ridge(stimuli[rows], targets, weights)
        if not len(inputs):
            return [linear]
        return [linear, fit_rough_ridge(ranks, responses, levels[rows], targets, weights)]

    return fit


def _merged(folds: list[np.ndarray], targets: np.ndarray) -> list[np.ndarray]:
    """Folds share their ridges while they leave every class, and nearly all the rows needed."""
    enough = min(len(folds[0]), _MOST_ROWS) * _LEAST_PART
    merged = folds[:1]
    for fold in folds[1:]:
        left = ~(merged[-1] | fold)
        if left.sum() >= enough and targets[left].any(axis=0).all():
            merged[-1] = merged[-1] | fold
        else:
            merged.append(fold)
    return merged


def _shares(scores: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each ridge's share of the slopes, none negative, that best predict the targets."""
    span = np.ptp(targets) or 1
    truths = (targets.T - targets.min()) / span
    scores = np.ascontiguousarray((scores - scores.mean(axis=1, keepdims=True)).mT / span)
    slopes, kept = np.zeros(len(scores)), np.arange(len(scores))
    while len(kept) > 1:
        slopes[kept] = _logistic_slopes(scores[kept], truths)
        if slopes.min() >= 0:
            return slopes / (slopes.sum() or 1)
        kept, slopes = kept[kept != slopes.argmin()], np.zeros(len(scores))
    return np.eye(len(scores))[kept[0]]


def _logistic_slopes(scores: np.ndarray, truths: np.ndarray) -> np.ndarray:
    """Logistic regression of truths (targets, rows) on scores, with an intercept for each target.

    Least squares would blame a score for being surer than 1.
    """
    means = (truths.sum(axis=1) + 0.5) / (truths.shape[1] + 1)
    slopes, intercepts = np.zeros(len(scores)), np.log(means / (1 - means))
    prior = (_EVEN_PRIOR + _FAINT_PRIOR) * np.eye(len(scores)) - _EVEN_PRIOR / len(scores)
    for _ in range(_NEWTON_STEPS):
        logits = np.einsum("i,ijk->jk", slopes, scores) + intercepts[:, None]
        expected = sigmoid(logits)
        errors, curvatures = truths - expected, expected * (1 - expected)
        # With the scores centred under these curvatures, Newton's steps for the two come apart.
        totals = curvatures.sum(axis=1) + _FAINT_PRIOR
        centres = np.vecdot(scores, curvatures) / totals
        centred = (scores - centres[..., None]).reshape(len(scores), -1)
        hessian = centred * curvatures.ravel() @ centred.T + prior
        step = np.linalg.solve(hessian, centred @ errors.ravel() - prior @ slopes)
        length = min(_LONGEST_STEP / (np.abs(step).max() + 1e-30), 1)
        slopes += length * step
        intercepts += length * (errors.sum(axis=1) / totals - step @ centres)
        if np.abs(step).max() < _SETTLED:
            break
    return slopes
