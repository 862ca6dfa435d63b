"""The layers of DINOv2 in 8-bit integers, for one photo.

The range of the integers is found anew in each run, so a photo's embedding never depends on others.
"""

import numpy as np

from neurochaos.networks.configuration import SILU, PhotoConfiguration
from neurochaos.networks.quantised_graph import QuantisedGraph, quantise_matrix
from neurochaos.networks.weights import Weights

_NO_GAIN = np.ones(1, np.float32)


def build_dinov2(configuration: PhotoConfiguration, weights: Weights) -> bytes:
    """From `tokens`, the sums of patch and position vectors (1, n, width), to the class token."""
    graph, n_layers = _Dinov2Graph(configuration, weights), configuration.layers.n_layers
    tokens = graph.input("tokens")
    for number in range(n_layers):
        layer = f"encoder.layer.{number}"
        asking = normal = graph.normalise(tokens, f"{layer}.norm1")
        if number == n_layers - 1:  # nothing reads the patches after the last layer
            tokens, asking = graph.first(tokens), graph.first(normal)
        attended = graph.attend(asking, normal, f"{layer}.attention.attention")
        gain = weights[f"{layer}.layer_scale1.lambda1"]
        change = graph.dense(attended, *weights.linear(f"{layer}.attention.output.dense"), gain)
        tokens = graph.apply("Add", tokens, change)
        normal = graph.normalise(tokens, f"{layer}.norm2")
        gain = weights[f"{layer}.layer_scale2.lambda1"]
        tokens = graph.apply("Add", tokens, graph.feed_forward(normal, f"{layer}.mlp", gain))
    return graph.finish([graph.normalise(tokens, "layernorm")])


class _Dinov2Graph(QuantisedGraph):
    def __init__(self, configuration: PhotoConfiguration, weights: Weights) -> None:
        super().__init__(configuration.layers, weights)
        self._configuration = configuration

    def first(self, tokens: str) -> str:
        return self.apply("Gather", tokens, np.zeros(1, np.int64), axis=1)

    def attend(self, asking: str, tokens: str, name: str) -> str:
        """What each of the `asking` tokens gathers from all the tokens."""
        return self.apply(
            "com.microsoft.MultiHeadAttention",
            self.dense(asking, *self.weights.linear(f"{name}.query")),
            self.dense(tokens, *self.weights.linear(f"{name}.key")),
            self.dense(tokens, *self.weights.linear(f"{name}.value")),
            num_heads=self.layers.n_heads,
        )

    def feed_forward(self, tokens: str, name: str, gain: np.ndarray) -> str:
        if self._configuration.has_swiglu:
            matrices, biases = (np.split(a, 2) for a in self.weights.linear(f"{name}.weights_in"))
            gates, values = (self.dense(tokens, matrices[half], biases[half]) for half in (0, 1))
            hidden = self.apply("Mul", self.apply(SILU.operator, gates, **SILU.attributes), values)
            return self.dense(hidden, *self.weights.linear(f"{name}.weights_out"), gain)
        hidden = self.activate(self.dense(tokens, *self.weights.linear(f"{name}.fc1")))
        return self.dense(hidden, *self.weights.linear(f"{name}.fc2"), gain)

    def dense(
        self, tokens: str, matrix: np.ndarray, bias: np.ndarray, gain: np.ndarray = _NO_GAIN
    ) -> str:
        """A linear layer, with each output multiplied by its gain."""
        if self._configuration.quantises_by_token:
            product = self.multiply(self.quantise(tokens), matrix * gain[:, None])
            return self.apply("Add", product, bias * gain)
        integers, scales = quantise_matrix(matrix)
        operator = "com.microsoft.DynamicQuantizeMatMul"
        return self.apply(operator, tokens, integers, scales * gain, "", bias * gain)
