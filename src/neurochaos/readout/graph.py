"""Label propagation on a k-nearest-neighbour graph, assuming nothing about class sizes."""

from functools import cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev

from neurochaos._utils.blocks import run_blocks

_FEWEST_COLUMNS_AT_ONCE, _COLUMNS_AT_ONCE = 8, 32
# Up to here a dense matrix is as quick as a sparse one, and saves importing SciPy.
_MOST_DENSE_ROWS = 300


class Graph:
    """A random walk between points, given each one's ``nearest`` others and squared distances."""

    def __init__(self, nearest: np.ndarray, distances: np.ndarray) -> None:
        reach = distances.max(axis=1, keepdims=True) + 1e-12
        links = _link_matrix(nearest, np.exp(-3 * distances / reach, dtype=np.float32))
        links = links + links.T
        self._degrees = links.sum(axis=1)[:, None]
        if isinstance(links, np.ndarray):
            links /= self._degrees
        else:
            links.data /= np.repeat(self._degrees, np.diff(links.indptr))
        self._walk = links

    def potentials(
        self, labelled: np.ndarray, targets: np.ndarray, subsets: list[np.ndarray]
    ) -> np.ndarray:
        """What each subset of the ``labelled`` points says of all points.

        This is Poisson learning (Calder et al., arXiv 2006.11184): labels are sources, not fixed
        values. The result has shape (points, subsets, classes).
        """
        n = len(self._degrees)
        result = np.zeros((n, len(subsets), targets.shape[1]), dtype=np.float32)
        for number, subset in enumerate(subsets):
            rows, shares = labelled[subset], targets[subset] / targets[subset].sum(axis=0)
            result[rows, number] = (shares - shares.mean(axis=1)[:, None]) / self._degrees[rows]
        # A point's sources sum to 0 over the classes, and so do its potentials.
        columns = result[..., 1:].reshape(n, -1)

        # A random walk needs longer to cross a larger graph.
        first, second, *later = _walk_series(round(1.7 * n**0.5))

        def flow(chosen: slice) -> None:
            before = np.ascontiguousarray(columns[:, chosen])
            term = self._walk @ before
            potential = first * before + second * term
            for coefficient in later:
                before, term = term, 2 * (self._walk @ term) - before
                potential += coefficient * term
            columns[:, chosen] = potential

        # Two halves are for two threads. On one, more columns at once are quicker.
        halves = max((columns.shape[1] + 1) // 2, _FEWEST_COLUMNS_AT_ONCE)
        at_once = min(_COLUMNS_AT_ONCE, halves)
        run_blocks(flow, columns.shape[1], self._walk.size, at_once * self._walk.size)
        result[..., 1:] = columns.reshape(n, len(subsets), -1)
        result[..., 0] = -result[..., 1:].sum(axis=2)
        return result

    def step(self, values: np.ndarray) -> np.ndarray:
        """Each point's values (points, any) replaced by the mean of its neighbours'."""
        return self._walk @ values


@cache
def _walk_series(n_steps: int) -> list[float]:
    """``1 + walk + walk**2 + ...`` up to ``n_steps`` terms, as a far shorter Chebyshev series."""
    degree = min(round(3 * n_steps**0.5), n_steps - 1)
    nodes = chebyshev.chebpts1(degree + 1)
    return chebyshev.chebfit(nodes, np.polyval(np.ones(n_steps), nodes), degree).tolist()


def _link_matrix(nearest: np.ndarray, weights: np.ndarray) -> Any:
    n, k = nearest.shape
    if n <= _MOST_DENSE_ROWS:
        links = np.zeros((n, n), dtype=weights.dtype)
        np.put_along_axis(links, nearest, weights, axis=1)
        return links
    from scipy.sparse import csr_array

    return csr_array((weights.ravel(), nearest.ravel(), np.arange(n + 1) * k), shape=(n, n))
