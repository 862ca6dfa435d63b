"""Turn the scores of tags into probabilities (Platt scaling), and find how common each tag is.

People look for examples of a rare tag, so its share of the labelled rows is not its share of all
rows. The difference shows in the scores: how far the unlabelled rows score below the held-out ones.
docs/statistics.md says how the constants were fitted.
"""

from dataclasses import dataclass

import numpy as np

from neurochaos.readout.logistic import logit, sigmoid
from neurochaos.readout.softmax import softmax

# The log odds that one spread of the scores usually adds, and the precision of that guess.
_SLOPE, _SLOPE_PRECISION = 2.0, 10.0
_TAG_SLOPE_PRECISION = 10.0  # of one tag's slope around that of all
# Before any label, a row is taken to have this many tags, times their number to this power. No tag
# has more than this share of the rows on average, and the guess is worth so many examples of each.
_USUAL_TAGS, _TAGS_POWER, _MOST_SHARE, _PRIOR_EXAMPLES = 0.8, 0.2, 0.25, 1.0
# A fold's model has fewer labels than the last one, and so flatter scores: by this much at first,
# and by half as much at this many examples a tag.
_FOLD_GAIN, _HALVING_SHOTS = 0.2, 8
# The mean probability shows only a part of a change in share (Bella et al. 2010).
_OVERSHOOT, _SHARED_SHIFT = 1.15, 0.3
# The variance of a tag's intercept: from chance, and from a shift that was misjudged.
_CHANCE_VARIANCE, _PRIOR_INFORMATION, _SHIFT_ERROR, _LEAST_ERROR = 1.0, 0.25, 1.2, 0.1
_BEST_SHARPNESS = 5.0
_NEWTON_STEPS = 12


@dataclass(frozen=True, eq=False)
class TagEvidence:
    """Labelled rows with their `marks` (1, 0 or NaN), scored by models that had not seen them.

    A score is less the mean that its model gives the unlabelled rows. `is_tested` is false where
    that model had no example of the tag, or there was no such model.
    """

    scores: np.ndarray
    marks: np.ndarray
    is_tested: np.ndarray
    audited: np.ndarray


@dataclass(frozen=True, eq=False)
class TagCalibration:
    """The log odds of each tag are `slopes * scores + intercepts`, give or take `errors`."""

    slopes: np.ndarray
    intercepts: np.ndarray
    errors: np.ndarray
    shares: np.ndarray

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.slopes * scores + self.intercepts


def calibrate_tags(evidence: TagEvidence, scores: np.ndarray, is_sample: bool) -> TagCalibration:
    """Calibrate on held-out scores, for rows that have these `scores`.

    If those rows are no sample of the unlabelled ones, the labels are taken to be.
    """
    centre, spreads = scores.mean(axis=0), scores.std(axis=0)
    usual = np.sqrt(np.mean(spreads**2)) + 1e-12
    # A tag's own spread is noisy, so it is drawn halfway to that of all tags.
    units = np.sqrt(usual * (spreads + 0.1 * usual) / 1.1)
    is_known, marks = ~np.isnan(evidence.marks), np.nan_to_num(evidence.marks)
    gain = 1 + _FOLD_GAIN / (1 + marks.sum(axis=0).mean() / _HALVING_SHOTS)
    others, held = (scores - centre) / units, gain * evidence.scores / units

    prior = _prior_shares(others)
    n_rows = is_known.sum(axis=0) + _PRIOR_EXAMPLES / prior.mean()
    labelled_shares = (marks.sum(axis=0) + _PRIOR_EXAMPLES * prior / prior.mean()) / n_rows
    # The prior counts as some of the unlabelled rows, with their guessed shares.
    both = np.vstack([held, others])
    prior_rows = np.full(others.shape, _PRIOR_EXAMPLES / prior.mean() / len(others))
    weights = np.vstack([is_known, prior_rows]) / n_rows
    slopes = np.full(len(prior), _SLOPE)
    for _ in range(2):
        offsets = match_shares(slopes * both, labelled_shares, weights)
        slopes = _fit_slopes(held, marks, is_known & evidence.is_tested, offsets)
    offsets = match_shares(slopes * both, labelled_shares, weights)

    shifts = logit(sigmoid(slopes * others + offsets).mean(axis=0)) - logit(labelled_shares)
    # Labels that were sought out make all rare tags look common, so each tag tells of the others.
    shifts = is_sample * (_OVERSHOOT * shifts + _SHARED_SHIFT * shifts.mean())
    shares = sigmoid(logit(labelled_shares) + shifts)
    intercepts = match_shares(slopes * others, shares)
    fitted = sigmoid(slopes * held + offsets)
    information = (is_known * fitted * (1 - fitted)).sum(axis=0) + _PRIOR_INFORMATION
    variances = _CHANCE_VARIANCE / information + _SHIFT_ERROR**2 * (shifts**2 + shifts.mean() ** 2)

    # An audit drew its rows without seeing their labels, so they tell of the intercepts directly.
    checked = is_known & evidence.is_tested & evidence.audited[:, None]
    if checked.any():
        intercepts, variances = _update(intercepts, variances, slopes * held, marks, checked)
    shares = sigmoid(slopes * others + intercepts).mean(axis=0)
    errors = np.sqrt(variances + _LEAST_ERROR**2)
    return TagCalibration(slopes / units, intercepts - slopes / units * centre, errors, shares)


def match_shares(
    logits: np.ndarray, shares: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """The intercepts that give the rows these mean probabilities. Each tag's `weights` sum to 1."""
    weights = np.full((len(logits), 1), 1 / len(logits)) if weights is None else weights
    intercepts = logit(shares) - (weights * logits).sum(axis=0)
    for _ in range(_NEWTON_STEPS):
        fitted = sigmoid(logits + intercepts)
        gaps = shares - (weights * fitted).sum(axis=0)
        steps = gaps / ((weights * fitted * (1 - fitted)).sum(axis=0) + 1e-12)
        intercepts += steps.clip(-1.5, 1.5)
        if np.abs(steps).max() < 0.01:
            break
    return intercepts


def _prior_shares(scores: np.ndarray) -> np.ndarray:
    """Before any label, a tag is as common as it is often a row's best."""
    n_tags = scores.shape[1]
    best = softmax(_BEST_SHARPNESS * scores).mean(axis=0) + 0.01 / n_tags
    in_a_row = min(_USUAL_TAGS * n_tags**_TAGS_POWER, _MOST_SHARE * n_tags)
    return np.minimum(best * in_a_row, 2 * _MOST_SHARE)


def _fit_slopes(
    scores: np.ndarray, marks: np.ndarray, is_used: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """A hierarchical logistic regression: one slope for all tags, and then each tag's own."""
    scores = np.where(is_used, scores, 0)

    def fit(prior: np.ndarray, precision: float, axis: int | None) -> np.ndarray:
        slopes = prior
        for _ in range(_NEWTON_STEPS // 2):
            fitted = sigmoid(slopes * scores + offsets)
            gradient = (scores * (marks - fitted)).sum(axis) - precision * (slopes - prior)
            curvature = (scores**2 * fitted * (1 - fitted)).sum(axis) + precision
            slopes = slopes + (gradient / curvature).clip(-1, 1)
        return slopes

    shared = fit(np.full(len(offsets), _SLOPE), _SLOPE_PRECISION, None)
    return np.maximum(fit(shared, _TAG_SLOPE_PRECISION, 0), 0.05)


def _update(
    prior: np.ndarray,
    variances: np.ndarray,
    logits: np.ndarray,
    marks: np.ndarray,
    is_used: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Laplace's approximation to the posterior of the intercepts, given some more rows."""
    intercepts = prior
    for _ in range(_NEWTON_STEPS):
        fitted = sigmoid(logits + intercepts)
        precision = (is_used * fitted * (1 - fitted)).sum(axis=0) + 1 / variances
        gradient = (is_used * (marks - fitted)).sum(axis=0) - (intercepts - prior) / variances
        intercepts = intercepts + (gradient / precision).clip(-1, 1)
    # These rows have counted once already, so the error is no less than theirs alone.
    return intercepts, np.minimum(variances, 1 / np.maximum(precision - 1 / variances, 1e-9))
