"""The fitted readout, which turns stimuli into class scores."""

import math
from dataclasses import dataclass, replace

import numpy as np

from neurochaos.readout.described import Described
from neurochaos.readout.metric import Metric, place
from neurochaos.readout.mixture import Mixture
from neurochaos.readout.pool_ridge import PoolRidge
from neurochaos.readout.ridge import Ridge
from neurochaos.readout.settings import Settings
from neurochaos.readout.stacking import Stack
from neurochaos.readout.views import View

# In typical distances between labelled rows, how far from them a row tells of their classes.
_HORIZON = 10.0
# Wider rows do not make a block shorter, as matrix products are slow on only a few rows.
_WIDEST = 5000


def nearness(points: np.ndarray) -> np.ndarray:
    """1 for a point within the horizon of the labelled rows, falling to 0 beyond it."""
    return _HORIZON**2 / np.maximum(np.einsum("ij,ij->i", points, points), _HORIZON**2)


@dataclass(frozen=True, eq=False)
class Readout:
    """A ridge on the labelled rows, and what the unlabelled rows added to it.

    ``weights`` has one for each view, and ``metrics`` one for each view whose weight is not 0.
    The ridge on the pool has the part ``pool_share`` in the scores. Many labels add a ``stack``,
    which is blended in last, so only ``scores`` have it.
    """

    views: tuple[View, ...]
    weights: np.ndarray
    settings: Settings
    metrics: tuple[Metric, ...]
    ridge: Ridge
    prototypes: np.ndarray | None = None
    pool_ridge: PoolRidge | None = None
    pool_share: float = 0.0
    mixture: Mixture | None = None
    described: Described | None = None
    described_share: float = 0.0
    stack: Stack | None = None

    def scores(self, stimuli: np.ndarray) -> np.ndarray:
        """A score for each class (rows, classes), higher for a likelier one."""
        return self._blended(self.ridge_scores(stimuli, self.points(stimuli)), stimuli)

    def _blended(self, scores: np.ndarray, stimuli: np.ndarray) -> np.ndarray:
        """The ridge's scores, which may be overwritten, with all the other parts blended in."""
        if self.pool_ridge is not None:
            scores += self.pool_share * (self.pool_ridge.scores(stimuli) - scores)
        if self.mixture is not None:
            scores += self.mixture.share * (self.mixture.scores(stimuli) - scores)
        if self.stack is not None:
            scores = self.stack.blend(scores, stimuli)
        return self.with_described(stimuli, scores)

    def with_described(self, stimuli: np.ndarray, scores: np.ndarray) -> np.ndarray:
        """These rows' scores from the labels, blended with those from the descriptions."""
        if self.described is None:
            return scores
        return scores + self.described_share * (self.described.scores(stimuli) - scores)

    def both_scores(self, stimuli: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """``scores``, and what the labels alone tell, from which to estimate the class shares.

        The ridge's linear part grows without bound. That is a fair guess at a far row's class,
        but no evidence of how common the class is.
        """
        points = self.points(stimuli)
        scores = self.ridge_scores(stimuli, points)
        label_scores = scores * nearness(points)[:, None]
        return self._blended(scores, stimuli), label_scores

    def ridge_scores(self, stimuli: np.ndarray, points: np.ndarray) -> np.ndarray:
        """The scores from the labelled rows and the prototypes alone."""
        scores = self.ridge.scores(points)
        if self.prototypes is not None:
            scores += stimuli @ self.prototypes.T
        return scores

    def points(self, stimuli: np.ndarray) -> np.ndarray:
        """Rows in a space where those of one class lie close together."""
        return place(self.metrics, stimuli)

    def narrowed(self) -> "tuple[np.ndarray, Readout] | None":
        """The inputs that count, if some do not, and a readout that takes those alone."""
        parts = self.prototypes, self.pool_ridge, self.mixture, self.described, self.stack
        if len(self.views) > 1 or any(part is not None for part in parts):
            return None
        (view,), (metric,) = self.views, self.metrics
        if (width := len(metric.inputs)) == view.width:
            return None
        views, metrics = (replace(view, width=width),), (replace(metric, inputs=np.arange(width)),)
        return metric.inputs, replace(self, views=views, metrics=metrics)

    @property
    def importances(self) -> np.ndarray:
        """How much each input counts. The values sum to 1."""
        importances = np.zeros(sum(view.width for view in self.views))
        for metric in self.metrics:
            importances[metric.inputs] = metric.importances
        importances /= importances.sum() or 1
        return importances if self.stack is None else self.stack.blend_importances(importances)

    @property
    def width(self) -> int:
        """About how many values scoring holds for one row, from which to size blocks of rows."""
        ridges = [self.ridge, *(self.pool_ridge.ridges if self.pool_ridge else ())]
        n_inputs = min(sum(view.width for view in self.views), _WIDEST)
        return max(n_inputs, *(len(ridge.coefficients) for ridge in ridges))

    def prior_temperature(self, shots: float) -> float:
        """The usual factor that makes the scores' softmax a probability, at ``shots`` a class."""
        discount = self.settings.pool_discount * self.pool_share / max(shots, 1)
        return self.settings.temperature * math.log(len(self.ridge.intercept)) * (1 - discount)
