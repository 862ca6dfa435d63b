"""Choose the rows that best stand for the rest."""

from numbers import Integral

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.dataset import Dataset
from neurochaos.model.learning import Learner
from neurochaos.neurons.population import default_population
from neurochaos.readout.geometry import squared_distances

MAX_PICKS = 1000
_CANDIDATES = 2000
_SWAP_ROUNDS = 3


def pick(learner: Learner, examples: Dataset, n: int) -> np.ndarray:
    """The positions of the ``n`` unlabelled examples that are most worth labelling.

    ``examples`` are the learner's rows, with the labels so far.
    """
    if not isinstance(n, Integral) or not 1 <= n <= MAX_PICKS:
        raise ValueError(f"n must be a whole number from 1 to {MAX_PICKS:,}; got {n!r}.")
    taken = np.unique(learner.numbers[examples.labels.given])
    free = np.delete(np.arange(len(learner.pool)), taken)
    if len(free) <= n:
        return learner.firsts[free]
    taken, free = taken[spaced(len(taken), _CANDIDATES)], free[spaced(len(free), _CANDIDATES)]
    considered = np.concatenate([taken, free])
    responses = default_population().respond(learner.pool.stimuli[considered])
    chosen = representatives(responses.reshape(len(considered), -1), len(taken), n)
    return learner.firsts[considered[chosen]]


def representatives(points: np.ndarray, n_taken: int, n: int) -> np.ndarray:
    """``n`` more points that, with the first ``n_taken``, lie nearest to all: k-medoids.

    They are added greedily, then each is swapped for a better one.
    """
    points = points.astype(np.float32)
    free = points[n_taken:]
    costs = np.sqrt(squared_distances(free, free))
    ceiling = np.full(len(free), 2 * costs.max() + 1, dtype=np.float32)
    if n_taken:
        ceiling = np.sqrt(squared_distances(free, points[:n_taken]).min(axis=1))

    # What each point would cost in all, as the next pick. Few points change hands at a time.
    served, totals = np.zeros_like(ceiling), np.zeros(len(free))

    def best_beside(others: list[int]) -> int:
        now = np.minimum(ceiling, costs[others].min(axis=0, initial=np.inf))
        changed = np.flatnonzero(now != served)
        for block in row_blocks(len(changed), len(free)):
            rows = changed[block]
            gains = np.minimum(costs[rows], now[rows, None])
            gains -= np.minimum(costs[rows], served[rows, None])
            totals[:] += gains.sum(axis=0)
        served[:] = now
        open_totals = totals.copy()
        open_totals[others] = np.inf
        return int(open_totals.argmin())

    picks: list[int] = []
    for _ in range(n):
        picks.append(best_beside(picks))
    for _ in range(_SWAP_ROUNDS if n <= 100 else 0):
        before = list(picks)
        for position in range(n):
            picks[position] = best_beside(picks[:position] + picks[position + 1 :])
        if picks == before:
            break
    return n_taken + np.array(picks, dtype=np.intp)
