"""The rows as they lie before any label, in a space where their clusters stand out."""

import numpy as np

from neurochaos.readout.geometry import neighbours
from neurochaos.readout.graph import Graph
from neurochaos.readout.pool import Pool

_NEIGHBOURS, _ROWS_A_NEIGHBOUR = 10, 20


def plain_points(pool: Pool, rows: np.ndarray) -> np.ndarray:
    """Some rows of the pool, with each view at its usual weight. Typical rows are 1 apart."""
    views = zip(pool.points, pool.prior_weights, strict=True)
    return np.hstack([points[rows] * weight**0.5 for points, weight in views], dtype=np.float32)


def smoothed(points: np.ndarray) -> np.ndarray:
    """Each point moved to the mean of its neighbours, which sheds what is peculiar to it."""
    k = min(_NEIGHBOURS, len(points) // _ROWS_A_NEIGHBOUR)
    if k < 2:
        return points
    found, (distances,) = neighbours([points], [], k)
    return Graph(found, distances).step(points)
