"""Zero-shot scores: how near each row is to the words that name or describe a class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.readout.pool import Pool
from neurochaos.readout.views import view_columns

_SAMPLE_ROWS = 2000
_SHRINKAGE = 2.0


@dataclass(frozen=True, eq=False)
class Linear:
    """Scores that are linear in the stimuli. `slopes` has a row for each class."""

    slopes: np.ndarray
    intercept: np.ndarray

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        return stimuli @ self.slopes.T + self.intercept


def zero_shot(pool: Pool, hints: np.ndarray, weights: Sequence[float]) -> Linear:
    """Scores with mean 0 and spread 1 over the pool, from each class's `hints` (classes, inputs).

    Each view's part is standardised, and then has its weight. A class with no hint scores 0.
    """
    sample = pool.stimuli[spaced(len(pool), _SAMPLE_ROWS)]
    slopes = np.zeros(hints.shape, dtype=sample.dtype)
    for weight, columns in zip(weights, view_columns(pool.views), strict=True):
        slopes[:, columns] = weight * _standardised(hints[:, columns], sample[:, columns])
    slopes, centre = _standardised(slopes, sample), sample.mean(axis=0)
    # Names are alike in ways that say nothing of any one class. ZCA whitening takes that out.
    scores, has_hint = (sample - centre) @ slopes.T, slopes.any(axis=1, keepdims=True)
    variances, axes = np.linalg.eigh(scores.T @ scores / len(scores))
    slopes = axes / np.sqrt(variances + _SHRINKAGE) @ axes.T @ slopes
    slopes = _standardised(slopes * has_hint, sample).astype(sample.dtype)
    return Linear(slopes, -slopes @ centre)


def _standardised(slopes: np.ndarray, stimuli: np.ndarray) -> np.ndarray:
    spreads = (stimuli @ slopes.T).std(axis=0)
    return slopes / np.where(spreads > 1e-6, spreads, np.inf)[:, None]
