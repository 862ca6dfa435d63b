"""The layers of BERT and its kin in 8-bit integers, for a batch of texts of equal length.

Nothing is padded, and each token is quantised on a scale that no other token affects. Products
of integers are exact, so a text's embedding is the same in any batch, bit for bit.
"""

from typing import NamedTuple

import numpy as np

from neurochaos.networks.configuration import TextConfiguration
from neurochaos.networks.onnx_graph import OnnxGraph
from neurochaos.networks.weights import Weights, quantise_matrix

# The byte that stands for zero. An activation's results are seldom far below it.
_SIGNED_ZERO, _ACTIVATION_ZERO = 128, 32
_LEAST_SCALE = 1e-12  # for a token that is all zeros
_FARTHEST_POSITION = 128  # MPNet tells no greater distances apart


def build_bert(configuration: TextConfiguration, weights: Weights) -> bytes:
    """From the sums of word and position vectors to the tokens after the last two layers.

    The input `tokens` is (length * texts, width), with every text's first token first, and so are
    the outputs. `heads_shape` is (length, texts, heads, -1). MPNet also takes `position_bias`.
    """
    graph = _BertGraph(configuration, weights)
    after_each = [graph.normalise(graph.tokens, "embeddings.LayerNorm")]
    for number in range(configuration.layers.n_layers):
        layer = f"encoder.layer.{number}"
        attended = graph.attend(after_each[-1], f"{layer}.attention")
        after_each.append(graph.feed_forward(attended, layer))
    return graph.finish(after_each[-2:])


def position_bias(table: np.ndarray, length: int) -> np.ndarray:
    """What MPNet adds to its attention scores, (heads, length, length), from (buckets, heads).

    These are the relative position buckets of T5: half for each direction, of which half are for
    single distances, and the rest grow logarithmically.
    """
    offsets = np.arange(1 - length, length)
    distances, half = np.abs(offsets), len(table) // 2
    near = half // 2
    growth = np.log2(np.maximum(distances, near) / near) / np.log2(_FARTHEST_POSITION / near)
    far = np.minimum(near + (growth * near).astype(int), half - 1)
    buckets = np.where(distances < near, distances, far) + half * (offsets > 0)
    positions = np.arange(length)
    return table[buckets].T[:, positions - positions[:, None] + length - 1]


class _Quantised(NamedTuple):
    """Tokens as bytes, with the byte that stands for zero and a column of their scales."""

    integers: str
    zero: int
    scales: str


class _BertGraph(OnnxGraph):
    def __init__(self, configuration: TextConfiguration, weights: Weights) -> None:
        super().__init__()
        self._layers, self._weights = configuration.layers, weights
        self.tokens = self.input("tokens")
        self._heads_shape = self.input("heads_shape", np.int64)
        self._bias = self.input("position_bias") if configuration.has_relative_positions else ""
        n_tokens = self.apply("Shape", self.tokens, end=1)
        self._zeros = {
            zero: self.apply("Expand", np.uint8(zero), n_tokens)
            for zero in (_SIGNED_ZERO, _ACTIVATION_ZERO)
        }

    def normalise(self, tokens: str, name: str) -> str:
        gain, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.apply("LayerNormalization", tokens, gain, shift, epsilon=self._layers.epsilon)

    def attend(self, tokens: str, name: str) -> str:
        """The tokens plus their self-attention, not yet normalised."""
        quantised = self._quantise_signed(tokens)
        query_matrix, query_bias = self._weights.linear(f"{name}.self.query")
        key_matrix, _ = self._weights.linear(f"{name}.self.key")  # softmax ignores its bias
        value_matrix, value_bias = self._weights.linear(f"{name}.self.value")
        queries, keys, values = (
            self.apply("Reshape", projected, self._heads_shape)
            for projected in (
                self.apply("Add", self._multiply(quantised, query_matrix), query_bias),
                self._multiply(quantised, key_matrix),
                self._multiply(quantised, value_matrix),
            )
        )
        # FusedMatMul reads each head where it lies, while MultiHeadAttention would copy them all.
        product, width = "com.microsoft.FusedMatMul", self._layers.width
        scale = (width / self._layers.n_heads) ** -0.5
        scores = self.apply(
            product, queries, keys, alpha=scale, transBatchA=1, transBatchB=1, transB=1
        )
        if self._bias:
            scores = self.apply("Add", scores, self._bias)
        heads = self.apply(product, self.apply("Softmax", scores), values, transBatchB=1)
        heads = self.apply("Transpose", heads, perm=[2, 0, 1, 3])
        gathered = self.apply("Reshape", heads, np.array([-1, width], np.int64))
        matrix, bias = self._weights.linear(f"{name}.output.dense")
        change = self._multiply(self._quantise_signed(gathered), matrix)
        # Attention's weights add up to 1, so the values' bias can be added afterwards.
        return self.apply("Add", self.apply("Add", change, bias + matrix @ value_bias), tokens)

    def feed_forward(self, tokens: str, layer: str) -> str:
        """The rest of a layer, from the normalisation after its attention."""
        gain = self._weights[f"{layer}.attention.output.LayerNorm.weight"]
        shift = self._weights[f"{layer}.attention.output.LayerNorm.bias"]
        epsilon = self._layers.epsilon
        standard = self.apply("LayerNormalization", tokens, np.ones_like(gain), epsilon=epsilon)
        # No standardised value exceeds the root of the width, so one scale serves every token.
        # The gain and the shift move into the matrix, and the widest product needs no rescaling.
        scale, zero = np.float32(self._layers.width**0.5 / 127), np.uint8(_SIGNED_ZERO)
        matrix, bias = self._weights.linear(f"{layer}.intermediate.dense")
        integers, matrix_scales = quantise_matrix(matrix * gain)
        hidden = self.apply(
            "com.microsoft.MatMulIntegerToFloat",
            self.apply("QuantizeLinear", standard, scale, zero),
            *(integers, scale, matrix_scales, zero, "", bias + matrix @ shift),
        )
        matrix, bias = self._weights.linear(f"{layer}.output.dense")
        change = self.apply("Add", self._multiply(self._activate(hidden), matrix), bias + shift)
        total = self.apply("Add", change, self.apply("Mul", standard, gain))
        return self.normalise(total, f"{layer}.output.LayerNorm")

    def _activate(self, tokens: str) -> _Quantised:
        activation = self._layers.activation
        tokens = self.apply(activation.operator, tokens, **activation.attributes)
        largest = self.apply("ReduceMax", tokens, axes=[1])
        least_scale = max(-activation.least / _ACTIVATION_ZERO, _LEAST_SCALE)
        return self._quantise(tokens, largest, _ACTIVATION_ZERO, least_scale)

    def _quantise_signed(self, tokens: str) -> _Quantised:
        largest = self.apply("ReduceMax", self.apply("Abs", tokens), axes=[1])
        return self._quantise(tokens, largest, _SIGNED_ZERO, _LEAST_SCALE)

    def _quantise(self, tokens: str, largest: str, zero: int, least_scale: float) -> _Quantised:
        """Per-token quantisation, in which each token's `largest` value becomes the top byte."""
        scales = self.apply("Div", largest, np.float32(255 - zero))
        scales = self.apply("Max", scales, np.float32(least_scale))
        flat = self.apply("Reshape", scales, np.array([-1], np.int64))
        integers = self.apply("QuantizeLinear", tokens, flat, self._zeros[zero], axis=0)
        return _Quantised(integers, zero, scales)

    def _multiply(self, tokens: _Quantised, matrix: np.ndarray) -> str:
        """With a scale for each token the operator would scale a bias too, so it is given none."""
        integers, scales = quantise_matrix(matrix)
        inputs = tokens.integers, integers, tokens.scales, scales, np.uint8(tokens.zero)
        return self.apply("com.microsoft.MatMulIntegerToFloat", *inputs)
