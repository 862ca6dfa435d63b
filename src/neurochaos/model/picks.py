"""Choose the rows that best stand for the rest."""

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.readout.geometry import squared_distances

_SWAP_ROUNDS = 3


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
