"""The layers of BERT and DINOv2, which differ only in where they normalise, in 8-bit integers.

A graph takes the tokens of one text or one photo, with shape (1, tokens, width). The range of
the integers is found anew in each run, so a row's embedding never depends on other rows.
"""

import numpy as np

from neurochaos.networks.catalogue import Network
from neurochaos.networks.files import Weights
from neurochaos.networks.onnx_graph import OnnxGraph, Runner

# Weights use 7 bits, because processors without VNNI add pairs of products in 16 bits.
_LARGEST_WEIGHT = 63


def build_bert(network: Network, weights: Weights) -> Runner:
    """From the sums of word and position vectors to the tokens after the last two layers."""
    graph = _Layers(weights, network.n_heads, epsilon=1e-12)
    tokens = graph.normalise(graph.input, "embeddings.LayerNorm")
    after_each = []
    for number in range(network.n_layers):
        layer = f"encoder.layer.{number}"
        attended = graph.attend(tokens, tokens, f"{layer}.attention.self")
        change = graph.dense(attended, f"{layer}.attention.output.dense")
        tokens = graph.apply("Add", tokens, change)
        tokens = graph.normalise(tokens, f"{layer}.attention.output.LayerNorm")
        hidden = graph.gelu(graph.dense(tokens, f"{layer}.intermediate.dense"))
        tokens = graph.apply("Add", tokens, graph.dense(hidden, f"{layer}.output.dense"))
        tokens = graph.normalise(tokens, f"{layer}.output.LayerNorm")
        after_each.append(tokens)
    return graph.compile(after_each[-2:])


def build_dinov2(network: Network, weights: Weights) -> Runner:
    """From the sums of patch and position vectors to the class token, which comes first."""
    graph = _Layers(weights, network.n_heads, epsilon=1e-6)
    tokens = graph.input
    for number in range(network.n_layers):
        layer = f"encoder.layer.{number}"
        asking = normal = graph.normalise(tokens, f"{layer}.norm1")
        if number == network.n_layers - 1:  # nothing reads the patches after the last layer
            tokens, asking = graph.first(tokens), graph.first(normal)
        attended = graph.attend(asking, normal, f"{layer}.attention.attention")
        gain = weights[f"{layer}.layer_scale1.lambda1"]
        change = graph.dense(attended, f"{layer}.attention.output.dense", gain)
        tokens = graph.apply("Add", tokens, change)
        normal = graph.normalise(tokens, f"{layer}.norm2")
        hidden = graph.gelu(graph.dense(normal, f"{layer}.mlp.fc1"))
        gain = weights[f"{layer}.layer_scale2.lambda1"]
        tokens = graph.apply("Add", tokens, graph.dense(hidden, f"{layer}.mlp.fc2", gain))
    return graph.compile([graph.normalise(tokens, "layernorm")])


class _Layers(OnnxGraph):
    """The parts of a transformer, each found by its name among the weights."""

    def __init__(self, weights: Weights, n_heads: int, epsilon: float) -> None:
        super().__init__()
        self._weights, self._n_heads, self._epsilon = weights, n_heads, epsilon

    def normalise(self, tokens: str, name: str) -> str:
        scale, shift = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return self.apply("LayerNormalization", tokens, scale, shift, epsilon=self._epsilon)

    def gelu(self, tokens: str) -> str:
        return self.apply("com.microsoft.Gelu", tokens)

    def first(self, tokens: str) -> str:
        return self.apply("Gather", tokens, np.zeros(1, np.int64), axis=1)

    def attend(self, asking: str, tokens: str, name: str) -> str:
        """What each of the `asking` tokens gathers from all the tokens."""
        return self.apply(
            "com.microsoft.MultiHeadAttention",
            self.dense(asking, f"{name}.query"),
            self.dense(tokens, f"{name}.key"),
            self.dense(tokens, f"{name}.value"),
            num_heads=self._n_heads,
        )

    def dense(self, tokens: str, name: str, gain: np.ndarray | float = 1.0) -> str:
        """A linear layer, with each output multiplied by its gain."""
        matrix, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        steps = np.abs(matrix).max(axis=1) / _LARGEST_WEIGHT
        integers = np.rint(matrix / steps[:, None]).astype(np.int8).T
        operator = "com.microsoft.DynamicQuantizeMatMul"
        return self.apply(operator, tokens, integers, steps * gain, "", bias * gain)
