"""Let many labels tell of the class shares, as far as they look like a sample of the other rows.

A few labels are often chosen class by class, so their counts mean nothing. Hundreds seldom are,
and a test for label shift (Lipton et al. 2018) shows when they were.
"""

from dataclasses import replace

import numpy as np

from neurochaos.model.shares import ShareEstimate, Shares, estimate_shares
from neurochaos.readout.softmax import softmax
from neurochaos.readout.stacking import plenty

# The labels lose their say between these numbers of standard deviations of the test's statistic.
_SHIFT = (2, 4)
# They gain it between these numbers of rows on each side, as the test gains its power...
_ROWS = (50, 100)
# ...and as their counts grow more uneven than chance, at 1, would leave them. Even counts are how
# people choose labels by class, and the estimate starts from even shares anyway.
_UNEVENNESS = (0.5, 2)


def with_label_counts(
    estimate: ShareEstimate,
    logits: np.ndarray,
    held_out_logits: np.ndarray,
    codes: np.ndarray,
    shots: float,
) -> ShareEstimate:
    """The estimate, moved towards the one that takes every held-out row to be audited.

    `logits` are of some unlabelled rows, and `codes` are the held-out rows' classes.
    """
    weight = plenty(shots) * np.interp(min(len(logits), len(codes)), _ROWS, (0, 1))
    if not weight or logits.shape[1] < 2:
        return estimate
    counts = np.bincount(codes, minlength=logits.shape[1]) + 0.5
    logs = np.log(counts) - np.log(counts).mean()
    sampled = estimate_shares(logs, logits, held_out_logits, codes)
    before, after = estimate.shares, sampled.shares
    shift = _shift(softmax(held_out_logits + after.logs), softmax(logits + after.logs))
    weight *= np.interp(shift, _SHIFT, (1, 0))
    weight *= np.interp(counts.var(ddof=1) / counts.mean(), _UNEVENNESS, (0, 1))
    shares = Shares(
        before.logs + weight * (logs - before.logs),
        float(before.softening + weight * (after.softening - before.softening)),
        weight * (after.logs - logs),
    )
    draws = estimate.draws + weight * (sampled.draws - estimate.draws)
    return replace(estimate, shares=shares, draws=draws)


def _shift(some: np.ndarray, others: np.ndarray) -> float:
    """How far two samples' mean probabilities differ: a chi-square statistic, standardised."""
    variances = np.vstack([some, others]).var(axis=0) * (1 / len(some) + 1 / len(others))
    squares = (some.mean(axis=0) - others.mean(axis=0)) ** 2 / (variances + 1e-12)
    return float((squares.mean() - 1) * np.sqrt((len(squares) - 1) / 2))
