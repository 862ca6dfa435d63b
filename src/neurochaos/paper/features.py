"""The published chaotic features, as a transformer."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from neurochaos._utils.blocks import run_blocks
from neurochaos.estimators.base import all_or_nothing, input_names, numeric_rows, on_snapshot
from neurochaos.estimators.lazy import lazy_on_dask, spanning_rows
from neurochaos.model.published import respond
from neurochaos.neurons.layer import Layer, build_layer
from neurochaos.neurons.maps import MapLike
from neurochaos.neurons.neuron import PAPER_B, PAPER_EPSILON, PAPER_Q
from neurochaos.neurons.scaling import Scaling, learn_range


class LayerEstimator(BaseEstimator, ABC):
    """The first two stages of the published methods: a range, then a layer."""

    scaling: Scaling

    @abstractmethod
    def _build_layer(self, n_inputs: int) -> Layer:
        """The layer that the parameters describe."""

    def _fit_layer(self, X: np.ndarray) -> None:
        self.layer_ = self._build_layer(X.shape[1])
        self.range_ = learn_range(X, self.scaling)

    def _respond(self, block: np.ndarray) -> np.ndarray:
        """The features of a few rows, with shape (rows, features, inputs)."""
        return respond(self.layer_, self.range_, block)


@dataclass(eq=False, repr=False)
class NeuronParameters(LayerEstimator):
    """The parameters of a layer of :class:`Neuron`."""

    q: ArrayLike = PAPER_Q
    b: ArrayLike = PAPER_B
    epsilon: ArrayLike = PAPER_EPSILON
    map: MapLike | Sequence[MapLike] = "tent"
    features: str | Sequence[str] = ("time",)
    scaling: Scaling = "global"

    def _build_layer(self, n_inputs: int) -> Layer:
        return build_layer(
            n_inputs, self.features, q=self.q, b=self.b, epsilon=self.epsilon, map=self.map
        )


@lazy_on_dask
class LayerTransformer(TransformerMixin, LayerEstimator):
    """Gives the features of any layer."""

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the range of ``X``, rows (n, d) or images (n, ...), and build the neurons."""
        self._fit_layer(numeric_rows(self, spanning_rows(X), reset=True))
        return self

    @on_snapshot
    def transform(self, X: Any) -> np.ndarray:
        """The features, with shape (n, len(features) * n_features_in_)."""
        X = numeric_rows(self, X, reset=False)
        features = np.empty((len(X), len(self.layer_.features), X.shape[1]))

        def fill(rows: slice) -> None:
            self.layer_.fill(self.range_.stimuli(X[rows]), features[rows])

        run_blocks(fill, len(X), X.shape[1], self.layer_.block_values)
        return features.reshape(len(X), -1)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as ``petal_length_time``."""
        inputs = input_names(self, input_features)
        names = [f"{name}_{feature}" for feature in self.layer_.features for name in inputs]
        return np.array(names, dtype=object)


class ChaosFeatures(LayerTransformer, NeuronParameters):
    """Replace each input by features of the chaotic trace that it causes.

    Parameters
    ----------
    q, b, epsilon, map
        As for :class:`Neuron`. Each is one value, or a sequence with one for each input.
    features : sequence of {"rate", "energy", "time", "entropy", "mean"}
        The output has one block of ``n_features_in_`` columns for each, in this order.
    scaling : "global", "column" or (low, high)
        How inputs become stimuli in [0, 1]. "global" and "column" learn a range in ``fit``, for
        the whole matrix or for each column, and clip later values to it. A value outside a
        stated ``(low, high)`` is an error.

    Attributes
    ----------
    range_ : Range
        The ``low`` and ``high`` that map to 0 and 1.
    layer_ : Layer
        The neurons' orbits and steps.

    Examples
    --------
    >>> ChaosFeatures(scaling=(0, 10)).fit_transform([[1, 9, 4, 6]])
    array([[3., 6., 5., 8.]])
    """
