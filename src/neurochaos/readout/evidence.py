"""The weight of each view, by the evidence (type-II maximum likelihood), and of the prototypes."""

import numpy as np

from neurochaos.readout.softmax import softmax

# The standard deviation of the logarithm of a view's weight, before any evidence.
_WEIGHT_SPREAD = 2.0
_STEPS, _LONGEST_STEP = 4, 1.5
# A lighter view changes few answers, so its cost is saved.
_LEAST_WEIGHT = 0.02
# The spread of the prototypes' scores at one label a class, and the correlation that earns it all.
_PROTOTYPE_SPREAD, _FULL_CORRELATION = 0.6, 0.25


def weigh_views(
    distances: np.ndarray, targets: np.ndarray, prior: np.ndarray, noise: float
) -> np.ndarray:
    """The weights, which sum to 1, under which the targets are most probable.

    ``distances`` (views, rows, rows) are squared, and about 1. The targets are taken to come from
    a Gaussian process whose kernel is the weighted sum of the views' kernels. A few Newton steps
    climb its marginal likelihood, times a log-normal prior around the ``prior`` weights.
    """
    n, n_classes = targets.shape
    # A class's first row shows nothing of what its rows share, so it does not count.
    strength = (n_classes - 1) * (n - n_classes) / (2 * n)
    if strength <= 0:
        return prior
    kernels = np.exp(-0.5 * distances)
    kernels -= kernels.mean(axis=1, keepdims=True)
    kernels -= kernels.mean(axis=2, keepdims=True)
    kernels, centred, weights = kernels.reshape(len(prior), -1), targets - targets.mean(0), prior
    for _ in range(_STEPS):
        inverse = np.linalg.inv((weights @ kernels).reshape(n, n) + noise * np.eye(n))
        duals = inverse @ centred
        scale = np.vdot(duals, centred) / (n - 1) + 1e-30
        # The degrees of freedom that each view supplies, less those that its weight predicts.
        expected = weights * (kernels @ inverse.ravel())
        surplus = weights * (kernels @ (duals @ duals.T).ravel()) / scale - expected
        drift = np.log(weights / prior)
        slope = strength * (surplus - weights * surplus.sum())
        slope -= (drift - prior @ drift) / _WEIGHT_SPREAD**2
        curvature = strength * (1.5 * expected**2 / n + np.abs(surplus) / 2) + _WEIGHT_SPREAD**-2
        weights = softmax(
            np.log(weights) + np.clip(slope / curvature, -_LONGEST_STEP, _LONGEST_STEP)
        )
    weights = np.where(weights < _LEAST_WEIGHT * weights.max(), 0, weights)
    return weights / weights.sum()


def prototype_gain(zero_shot: np.ndarray, scores: np.ndarray, shots: float) -> float:
    """The factor on the prototypes' ``zero_shot`` scores, given the labels' for the same rows.

    It fades as labels grow. It follows the correlation of the two, so the prototypes of
    misleading or meaningless names do not count at all.
    """
    zero_shot, scores = zero_shot - zero_shot.mean(axis=0), scores - scores.mean(axis=0)
    length = np.linalg.norm(zero_shot) + 1e-30
    correlation = np.vdot(zero_shot, scores) / (length * np.linalg.norm(scores) + 1e-30)
    trust = np.clip(correlation / _FULL_CORRELATION, 0, 1)
    return float(trust * _PROTOTYPE_SPREAD * np.sqrt(len(zero_shot) / shots) / length)
