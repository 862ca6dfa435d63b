"""ChaosNet's coupled hidden layer, as a transformer."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from neurochaos._utils.blocks import run_blocks
from neurochaos.estimators.base import all_or_nothing, input_names, numeric_rows, on_snapshot
from neurochaos.estimators.lazy import lazy_on_dask, spanning_rows
from neurochaos.neurons.coupled import couple
from neurochaos.neurons.maps import MapLike, resolve
from neurochaos.neurons.neuron import PAPER_B, PAPER_EPSILON, PAPER_Q, Neuron
from neurochaos.neurons.scaling import Scaling, learn_range


@lazy_on_dask
@dataclass(eq=False, repr=False)
class CoupledLayer(TransformerMixin, BaseEstimator):
    """Replace each adjacent pair of inputs by the rate of a hidden neuron that their traces drive.

    An odd last input passes through as its stimulus. The outputs lie in [0, 1], so a following
    layer takes them with ``scaling=(0, 1)``.

    Parameters
    ----------
    q, b, epsilon, map
        As for :class:`Neuron`, one value each. The hidden neuron has the same ``b`` and ``map``.
    scaling : "global", "column" or (low, high)
        As for :class:`ChaosFeatures`.
    hidden_q : float in [0, 1]
        The hidden neuron's first potential.
    coupling : float in [0, 1]
        The weight of the hidden neuron's own potential. The two traces share the rest equally.

    Attributes
    ----------
    range_ : Range
        The ``low`` and ``high`` that map to 0 and 1.
    coupling_ : Coupling
        The hidden neuron's rate for each pair of steps.

    Examples
    --------
    >>> CoupledLayer(scaling=(0, 10)).fit_transform([[1, 9, 4, 6, 5]]).round(3)
    array([[0.286, 0.444, 0.5  ]])
    """

    q: float = PAPER_Q
    b: float = PAPER_B
    epsilon: float = PAPER_EPSILON
    map: MapLike = "tent"
    scaling: Scaling = "global"
    hidden_q: float = 0.56
    coupling: float = 0.001

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the range of ``X``, rows (n, d) or images (n, ...), and build the neurons."""
        for name, value in (("hidden_q", self.hidden_q), ("coupling", self.coupling)):
            if not isinstance(value, Real) or not 0 <= value <= 1:
                raise ValueError(f"{name} must be a number from 0 to 1; got {value!r}.")
        self.range_ = learn_range(numeric_rows(self, spanning_rows(X), reset=True), self.scaling)
        firing = Neuron(self.q, self.b, self.epsilon, self.map).firing
        self.coupling_ = couple(
            firing, resolve(self.map), float(self.hidden_q), float(self.coupling)
        )
        return self

    @on_snapshot
    def transform(self, X: Any) -> np.ndarray:
        """The hidden rates, with shape (n, ceil(n_features_in_ / 2))."""
        X = numeric_rows(self, X, reset=False)
        pairs, odd = divmod(X.shape[1], 2)
        rates = np.empty((len(X), pairs + odd))

        def fill(rows: slice) -> None:
            stimuli = self.range_.stimuli(X[rows])
            rates[rows, :pairs] = self.coupling_.respond(stimuli[:, : 2 * pairs])
            rates[rows, pairs:] = stimuli[:, 2 * pairs :]

        run_blocks(fill, *X.shape)
        return rates

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as ``length_width_coupled``; an odd last input keeps its own."""
        inputs = input_names(self, input_features)
        names = [f"{a}_{b}_coupled" for a, b in zip(inputs[::2], inputs[1::2], strict=False)]
        return np.array([*names, *inputs[2 * len(names) :]], dtype=object)
