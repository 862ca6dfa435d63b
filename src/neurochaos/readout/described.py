"""Class scores from descriptions alone: zero-shot scores, sharpened by self-training."""

from dataclasses import dataclass

import numpy as np

from neurochaos.readout.hints import Linear
from neurochaos.readout.pool import Pool
from neurochaos.readout.pool_ridge import PoolRidge
from neurochaos.readout.softmax import softmax

_ROUNDS, _SHARPNESS, _SMOOTHING = 4, 8.0, 2
_POOL_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Described:
    """Each class's scores have mean 0 over the pool, and the same `spread`."""

    linear: Linear
    pool_ridge: PoolRidge | None = None
    spread: float = 1.0

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        scores = self.linear.scores(stimuli)
        return self.spread * (
            scores + self.pool_ridge.scores(stimuli) if self.pool_ridge else scores
        )


def learn_described(pool: Pool, hints: Linear, reach: float) -> tuple[Described, np.ndarray]:
    """The scorer, and its scores for the pool. `reach` is what a graph can add, from 0 to 1."""
    scores = first = hints.scores(pool.stimuli)
    n_classes, share = first.shape[1], _POOL_SHARE * reach
    if not reach or n_classes == 1:
        return Described(hints), scores
    # No label has shown which view matters, so they count more evenly than usual.
    weights = np.sqrt(pool.prior_weights) / np.sqrt(pool.prior_weights).sum()
    graph, solver = pool.graph(weights, n_classes), pool.solver(n_classes)
    for _ in range(_ROUNDS):
        shares = softmax(_SHARPNESS * scores).astype(np.float32)
        for _ in range(_SMOOTHING):
            shares = graph.step(shares)
        coefficients = solver.solve(weights, shares)
        coefficients *= share / (solver.fitted(coefficients).std(axis=0) + 1e-30)
        scores = solver.fitted(coefficients) + (1 - share) * first
        spreads = scores.std(axis=0) + 1e-30
        scores /= spreads
    factors = ((1 - share) / spreads).astype(hints.slopes.dtype)
    linear = Linear(factors[:, None] * hints.slopes, factors * hints.intercept)
    return Described(linear, solver.ridge(weights, coefficients / spreads)), scores
