"""The layers of BERT and its kin in 8-bit integers, for a batch of texts of equal length.

Nothing is padded, and each token is quantised on a scale that no other token affects. Products
of integers are exact, so a text's embedding is the same in any batch, bit for bit.
"""

import numpy as np

from neurochaos.networks.configuration import TextConfiguration
from neurochaos.networks.quantised_graph import SIGNED_ZERO, QuantisedGraph, quantise_matrix
from neurochaos.networks.weights import Weights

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


def _times(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The product without BLAS, whose rounding can depend on its number of threads."""
    return (matrix * vector).sum(axis=1)


class _BertGraph(QuantisedGraph):
    def __init__(self, configuration: TextConfiguration, weights: Weights) -> None:
        super().__init__(configuration.layers, weights)
        self.tokens = self.input("tokens")
        self._heads_shape = self.input("heads_shape", np.int64)
        self._bias = self.input("position_bias") if configuration.has_relative_positions else ""

    def attend(self, tokens: str, name: str) -> str:
        """The tokens plus their self-attention, not yet normalised."""
        quantised = self.quantise(tokens)
        query_matrix, query_bias = self.weights.linear(f"{name}.self.query")
        key_matrix, _ = self.weights.linear(f"{name}.self.key")  # softmax ignores its bias
        value_matrix, value_bias = self.weights.linear(f"{name}.self.value")
        queries, keys, values = (
            self.apply("Reshape", projected, self._heads_shape)
            for projected in (
                self.apply("Add", self.multiply(quantised, query_matrix), query_bias),
                self.multiply(quantised, key_matrix),
                self.multiply(quantised, value_matrix),
            )
        )
        # FusedMatMul reads each head where it lies, while MultiHeadAttention would copy them all.
        product, width = "com.microsoft.FusedMatMul", self.layers.width
        scale = (width / self.layers.n_heads) ** -0.5
        scores = self.apply(
            product, queries, keys, alpha=scale, transBatchA=1, transBatchB=1, transB=1
        )
        if self._bias:
            scores = self.apply("Add", scores, self._bias)
        heads = self.apply(product, self.apply("Softmax", scores), values, transBatchB=1)
        heads = self.apply("Transpose", heads, perm=[2, 0, 1, 3])
        gathered = self.apply("Reshape", heads, np.array([-1, width], np.int64))
        matrix, bias = self.weights.linear(f"{name}.output.dense")
        change = self.multiply(self.quantise(gathered), matrix)
        # Attention's weights add up to 1, so the values' bias can be added afterwards.
        return self.apply(
            "Add", self.apply("Add", change, bias + _times(matrix, value_bias)), tokens
        )

    def feed_forward(self, tokens: str, layer: str) -> str:
        """The rest of a layer, from the normalisation after its attention."""
        gain = self.weights[f"{layer}.attention.output.LayerNorm.weight"]
        shift = self.weights[f"{layer}.attention.output.LayerNorm.bias"]
        epsilon = self.layers.epsilon
        standard = self.apply("LayerNormalization", tokens, np.ones_like(gain), epsilon=epsilon)
        # No standardised value exceeds the root of the width, so one scale serves every token.
        # The gain and the shift move into the matrix, and the widest product needs no rescaling.
        scale, zero = np.float32(self.layers.width**0.5 / 127), np.uint8(SIGNED_ZERO)
        matrix, bias = self.weights.linear(f"{layer}.intermediate.dense")
        integers, matrix_scales = quantise_matrix(matrix * gain)
        hidden = self.apply(
            "com.microsoft.MatMulIntegerToFloat",
            self.apply("QuantizeLinear", standard, scale, zero),
            *(integers, scale, matrix_scales, zero, "", bias + _times(matrix, shift)),
        )
        matrix, bias = self.weights.linear(f"{layer}.output.dense")
        activated = self.quantise_activated(self.activate(hidden))
        change = self.apply("Add", self.multiply(activated, matrix), bias + shift)
        total = self.apply("Add", change, self.apply("Mul", standard, gain))
        return self.normalise(total, f"{layer}.output.LayerNorm")
