"""What BERT and DINOv2 share: normalisation, and products of matrices in 8-bit integers."""

from typing import NamedTuple

import numpy as np

from neurochaos.networks.configuration import Layers
from neurochaos.networks.onnx_graph import OnnxGraph
from neurochaos.networks.weights import Weights

# Weights use 7 bits, because processors without VNNI add pairs of products in 16 bits.
_LARGEST_WEIGHT = 63
# The byte that stands for zero. An activation's results are never far below it.
SIGNED_ZERO, _ACTIVATION_ZERO = 128, 32
_LEAST_SCALE = 1e-12  # for a token that is all zeros


def quantise_matrix(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix (outputs, inputs) as integers (inputs, outputs), and each output's scale."""
    scales = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT
    scales[scales == 0] = 1  # an output that was pruned
    return np.rint(matrix / scales[:, None]).astype(np.int8).T, scales


class Quantised(NamedTuple):
    """Tokens as bytes, with the byte that stands for zero and a column of their scales."""

    integers: str
    zero: int
    scales: str


class QuantisedGraph(OnnxGraph):
    """Operations on tokens (n, width) or (1, n, width), with per-token dynamic quantisation."""

    def __init__(self, layers: Layers, weights: Weights) -> None:
        super().__init__()
        self.layers, self.weights = layers, weights

    def normalise(self, tokens: str, name: str) -> str:
        gain, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return self.apply("LayerNormalization", tokens, gain, shift, epsilon=self.layers.epsilon)

    def activate(self, tokens: str) -> str:
        activation = self.layers.activation
        return self.apply(activation.operator, tokens, **activation.attributes)

    def quantise(self, tokens: str) -> Quantised:
        largest = self.apply("ReduceMax", self.apply("Abs", tokens), axes=[-1])
        return self._as_bytes(tokens, largest, SIGNED_ZERO, _LEAST_SCALE)

    def quantise_activated(self, tokens: str) -> Quantised:
        """For the results of `activate`, which have a known floor and so get most of the bytes."""
        largest = self.apply("ReduceMax", tokens, axes=[-1])
        least_scale = max(-self.layers.activation.least / _ACTIVATION_ZERO, _LEAST_SCALE)
        return self._as_bytes(tokens, largest, _ACTIVATION_ZERO, least_scale)

    def multiply(self, tokens: Quantised, matrix: np.ndarray) -> str:
        """With a scale for each token the operator would scale a bias too, so it is given none."""
        integers, scales = quantise_matrix(matrix)
        inputs = tokens.integers, integers, tokens.scales, scales, np.uint8(tokens.zero)
        return self.apply("com.microsoft.MatMulIntegerToFloat", *inputs)

    def _as_bytes(self, tokens: str, largest: str, zero: int, least_scale: float) -> Quantised:
        """Each token's `largest` value becomes the top byte."""
        scales = self.apply("Div", largest, np.float32(255 - zero))
        scales = self.apply("Max", scales, np.float32(least_scale))
        flat = self.apply("Reshape", scales, np.array([-1], np.int64))
        zeros = self.apply("Expand", np.uint8(zero), self.apply("Shape", flat))
        return Quantised(self.apply("QuantizeLinear", tokens, flat, zeros, axis=-2), zero, scales)
