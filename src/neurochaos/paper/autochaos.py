"""AutochaosNet: the published features and classifier, on a neuron that has no parameters."""

from collections.abc import Sequence
from dataclasses import dataclass

from neurochaos.neurons.champernowne import champernowne_neuron
from neurochaos.neurons.features import check_features
from neurochaos.neurons.layer import Layer
from neurochaos.neurons.scaling import Scaling
from neurochaos.paper.chaosnet import LayerClassifier
from neurochaos.paper.features import LayerEstimator, LayerTransformer


@dataclass(eq=False, repr=False)
class ChampernowneParameters(LayerEstimator):
    """The parameters of a layer of AutochaosNet's neuron."""

    features: str | Sequence[str] = ("mean",)
    scaling: Scaling = "column"

    def _build_layer(self, n_inputs: int) -> Layer:
        return Layer([champernowne_neuron()], check_features(self.features, ("mean", "rate")))


class AutoChaosFeatures(LayerTransformer, ChampernowneParameters):
    """Replace each input by features of a trace along Champernowne's constant.

    This is the method of Henry and Nagaraj (2025), arXiv 2508.01478. The first three decimals of
    a stimulus decide the length of its trace.

    Parameters
    ----------
    features : sequence of {"mean", "rate"}
        The trace's mean, and its share above 0.5. The output has one block of ``n_features_in_``
        columns for each, in this order.
    scaling : "column", "global" or (low, high)
        As for :class:`ChaosFeatures`.

    Attributes
    ----------
    range_, layer_
        As for :class:`ChaosFeatures`.

    Examples
    --------
    >>> AutoChaosFeatures(("mean", "rate"), (0, 1)).fit_transform([[0.0065, 0.2]]).round(3)
    array([[0.346, 0.432, 0.2  , 0.409]])
    """


class AutoChaosNetClassifier(LayerClassifier, ChampernowneParameters):
    """AutochaosNet: class means and cosine, on :class:`AutoChaosFeatures`.

    It has the methods and attributes of :class:`ChaosNetClassifier`.

    Parameters
    ----------
    features, scaling
        As for :class:`AutoChaosFeatures`.

    Examples
    --------
    >>> AutoChaosNetClassifier().fit([[1, 9], [9, 1]], ["a", "b"]).predict([[2, 8]]).tolist()
    ['a']
    """
