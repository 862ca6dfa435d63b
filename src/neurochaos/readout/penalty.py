"""A ridge's penalty, by leave-one-out cross-validation in closed form (Allen 1974).

Clean classes are best fitted closely, and noisy ones loosely. A few labels cannot tell which they
are, so the penalty leaves its usual value only as they grow.
"""

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.readout.ridge import Kernel, unit_gram
from neurochaos.readout.softmax import softmax

# The logarithms of the factors that are tried on the usual penalty, and the spread of their prior.
_LOG_FACTORS, _SPREAD = np.linspace(-3, 1.5, 7), 1.5
# A third of the rows judge, within these bounds. That keeps it a small part of a fit.
_FEWEST_ROWS, _MOST_ROWS = 100, 200
# The metric was fitted to the same labels, so a few a class look cleaner than they are. The choice
# has no say at one label a class, and its full say from this many.
_ENOUGH_A_CLASS = 10


def choose_penalty(kernel: Kernel, points: np.ndarray, targets: np.ndarray, usual: float) -> float:
    """The posterior's geometric mean, for points with these class shares (rows, classes)."""
    say = min((len(points) / targets.shape[1] - 1) / (_ENOUGH_A_CLASS - 1), 1)
    if say <= 0:
        return usual
    rows = spaced(len(points), min(max(len(points) // 3, _FEWEST_ROWS), _MOST_ROWS))
    targets = targets[rows].astype(np.float32)
    # A class's only row cannot be told from the others, whatever the penalty.
    n_telling = len(rows) - np.count_nonzero(targets.any(axis=0))
    residuals = _left_out(unit_gram(kernel, points[rows]), targets, usual * np.exp(_LOG_FACTORS))
    # The squared hinge loss: a score that is surer than its target is no error.
    losses = np.sum(np.maximum(residuals * np.sign(targets - 0.5), 0) ** 2, axis=(1, 2))
    log_posterior = -n_telling * np.log(losses + 1e-30) - 0.5 * (_LOG_FACTORS / _SPREAD) ** 2
    return usual * float(np.exp(say * softmax(log_posterior) @ _LOG_FACTORS))


def _left_out(gram: np.ndarray, targets: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Each row's residuals (penalties, rows, classes) from a ridge on all the other rows."""
    centred = gram - gram.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    # The intercept has no penalty. This makes its axis the first, which is then left out.
    variances, axes = np.linalg.eigh(centred - 1 / len(gram))
    variances, axes = variances[1:], axes[:, 1:]
    inverses = 1 / (variances + penalties[:, None])
    duals = axes @ (inverses[..., None] * (axes.T @ targets))
    return duals / (inverses @ axes.T**2)[..., None]
