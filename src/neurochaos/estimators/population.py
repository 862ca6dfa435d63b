"""The default model's population of neurons, as a transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_scalar

from neurochaos._utils.blocks import run_blocks
from neurochaos.encoders.number.scale import learn_scale
from neurochaos.estimators.base import all_or_nothing, input_names, numeric_rows, on_snapshot
from neurochaos.estimators.lazy import lazy_on_dask
from neurochaos.neurons import population
from neurochaos.neurons.maps import MapLike
from neurochaos.neurons.neuron import PAPER_B


@lazy_on_dask
@dataclass(eq=False, repr=False)
class ChaosPopulation(TransformerMixin, BaseEstimator):
    """Replace each input by the pooled firing times of many chaotic neurons.

    One neuron's firing time jumps about; a population's is a smooth code for the input. Columns
    are standardised, unskewed and squashed, and all drive the same population. A missing value
    counts as its column's mean. The defaults are those inside :class:`NeurochaosClassifier`.

    Parameters
    ----------
    n_neurons : int, at most 4096
        Their ``q`` are evenly spaced. Any whose orbit collapses is left out.
    n_components : int, at most 32
        The outputs for each input, smoothest first.
    b, epsilon : float
        As for :class:`Neuron`, with ``epsilon`` from 0.01 to 0.45.
    map : map or sequence of maps
        As for :class:`Neuron`. With several, the neurons take them in turn.

    Examples
    --------
    >>> ChaosPopulation(map=["tent", "logistic"]).fit_transform([[1, 9], [4, 6]]).shape
    (2, 6)
    """

    n_neurons: int = population.N_NEURONS
    n_components: int = population.N_COMPONENTS
    b: float = PAPER_B
    epsilon: float = population.EPSILON
    map: MapLike | Sequence[MapLike] = "tent"

    @all_or_nothing
    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn each column's mean and spread, and build the neurons."""
        check_scalar(self.n_neurons, "n_neurons", Integral, min_val=1, max_val=4096)
        check_scalar(self.n_components, "n_components", Integral, min_val=1, max_val=32)
        check_scalar(self.epsilon, "epsilon", float, min_val=0.01, max_val=0.45)
        maps: Any = self.map if np.ndim(self.map) == 1 else [self.map]  # type: ignore[arg-type]
        if not len(maps):
            raise ValueError("map must name at least one map.")
        self.scale_ = learn_scale(self._numbers(X, reset=True))
        is_named = isinstance(self.b, float) and all(isinstance(each, str) for each in maps)
        build: Any = population.shared_population if is_named else population.build_population
        self.population_ = build(
            self.n_neurons, self.n_components, self.b, self.epsilon, tuple(maps)
        )
        return self

    @on_snapshot
    def transform(self, X: Any) -> np.ndarray:
        """The responses, in one block of ``n_features_in_`` columns for each component."""
        numbers = self._numbers(X, reset=False)
        responses = np.empty((len(numbers), self.population_.values.shape[1], numbers.shape[1]))

        def fill(rows: slice) -> None:
            stimuli = np.tanh(self.scale_.inputs(numbers[rows]))
            if stimuli.shape[1] < numbers.shape[1]:  # a column that never varied stays at rest
                varied, stimuli = stimuli, np.zeros(numbers[rows].shape)
                stimuli[:, self.scale_.columns] = varied
            responses[rows] = self.population_.respond(stimuli).swapaxes(1, 2)

        run_blocks(fill, *numbers.shape)
        return responses.reshape(len(numbers), -1)

    def _numbers(self, X: Any, reset: bool) -> np.ndarray:
        numbers = numeric_rows(self, X, reset).astype(float, copy=False)
        if np.isinf(numbers).any():
            raise ValueError("X contains infinity: make it a number or missing.")
        return numbers

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Names such as ``petal_length_chaos0``."""
        inputs = input_names(self, input_features)
        components = range(self.population_.values.shape[1])
        return np.array([f"{name}_chaos{k}" for k in components for name in inputs], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
