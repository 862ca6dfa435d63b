"""Spread a few labels over a graph of neighbours, assuming nothing about class sizes."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import softmax

from neurochaos._utils.blocks import run_blocks
from neurochaos.readout.geometry import neighbours
from neurochaos.readout.settings import Settings

_NEIGHBOURS = 10
_SHARPNESS = 8.0
_COLUMNS_AT_ONCE = 32


class Graph:
    """A random walk between near points."""

    def __init__(self, points: np.ndarray, n_classes: int) -> None:
        n = len(points)
        # A small class cannot fill a large neighbourhood.
        k = int(np.clip(0.3 * n / n_classes, 2, _NEIGHBOURS))
        distances, nearest = neighbours(points, k)
        weights = np.exp(-3 * distances / (distances[:, -1:] + 1e-12), dtype=np.float32).ravel()
        links = csr_array((weights, nearest.ravel(), np.arange(n + 1) * k), shape=(n, n))
        links = links + links.T
        self._degrees = links.sum(axis=1)[:, None]
        self._walk = links.multiply(1 / self._degrees).tocsr()

    def potentials(self, subsets: list[np.ndarray], targets: np.ndarray) -> np.ndarray:
        """What each subset of the labelled points, which come first, says of all points.

        This is Poisson learning (Calder et al., arXiv 2006.11184): labels are sources, not fixed
        values. The result has shape (points, subsets, classes).
        """
        n = len(self._degrees)
        result = np.zeros((n, len(subsets), targets.shape[1]), dtype=np.float32)
        for number, rows in enumerate(subsets):
            shares = targets[rows] / targets[rows].sum(axis=0)
            result[rows, number] = (shares - shares.mean(axis=1)[:, None]) / self._degrees[rows]
        columns = result.reshape(n, -1)

        def flow(chosen: slice) -> None:
            sources, potential = columns[: len(targets), chosen], columns[:, chosen]
            # A random walk needs longer to cross a larger graph.
            for _ in range(round(1.7 * n**0.5)):
                potential = self._walk @ potential
                potential[: len(targets)] += sources
            columns[:, chosen] = potential

        at_once = min(_COLUMNS_AT_ONCE, (columns.shape[1] + 1) // 2)
        run_blocks(flow, columns.shape[1], self._walk.nnz, at_once * self._walk.nnz)
        return result

    def beliefs(
        self,
        rows: np.ndarray,
        targets: np.ndarray,
        scores: np.ndarray,
        potential: np.ndarray,
        settings: Settings,
    ) -> np.ndarray:
        """Class shares for every point, from a model's ``scores`` and the labels' ``potential``."""
        weight = settings.graph_weight * np.sqrt(targets.shape[1] / len(targets))
        beliefs = sharpen(_unit_spread(scores) + weight * _unit_spread(potential))
        beliefs[rows] = targets
        for _ in range(settings.smoothing):
            beliefs = self._walk @ beliefs
            beliefs[rows] = targets
        return beliefs


def sharpen(scores: np.ndarray) -> np.ndarray:
    """Scores as class shares that are nearly 0 or 1, except where classes are close."""
    return softmax(_SHARPNESS * _unit_spread(scores), axis=1).astype(np.float32)


def _unit_spread(scores: np.ndarray) -> np.ndarray:
    return scores / (np.sqrt(np.vecdot(scores, scores).mean()) + 1e-30)
