"""A linear ridge with a heavy penalty, which is hard to beat where the labels are noisy."""

from dataclasses import dataclass

import numpy as np

from neurochaos.readout.geometry import conjugate_gradients

_PENALTY, _RELEVANCE_POWER = 4.0, 0.25


@dataclass(frozen=True, eq=False)
class LinearRidge:
    """Scores that are linear in the stimuli."""

    slopes: np.ndarray
    intercept: np.ndarray

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        return stimuli @ self.slopes + self.intercept


def fit_linear_ridge(stimuli: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> LinearRidge:
    """The ridge that best gives weighted rows any real-valued targets.

    An input that tells more of the targets alone is penalised less.
    """
    shares = weights / weights.sum()
    centre, means = shares.astype(stimuli.dtype) @ stimuli, shares @ targets
    design = (stimuli - centre).astype(np.float32, copy=False)
    explained, total = sums_of_squares(design, targets)
    gains = (1 + len(design) * explained / (total + 1e-12)) ** _RELEVANCE_POWER
    gains /= np.sqrt(gains**2 @ total / len(design)) + 1e-6
    roots = np.sqrt(len(shares) * shares, dtype=np.float32)[:, None]
    design *= gains
    design *= roots
    slopes = conjugate_gradients(
        lambda rows: rows @ design.T @ design + _PENALTY * rows,
        design.T @ (roots * (targets - means).astype(np.float32)),
    )
    slopes = slopes * gains[:, None]
    return LinearRidge(slopes, means - centre @ slopes)


def sums_of_squares(centred: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each column, the sum of squares that a target explains on average, and the whole sum."""
    standard = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + 1e-12)
    explained = np.square(standard.T.astype(centred.dtype) @ centred).mean(axis=0) / len(centred)
    return explained, np.einsum("ij,ij->j", centred, centred)
