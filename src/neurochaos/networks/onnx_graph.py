"""Build a graph of ONNX operations, keep it in the cache, and run it on ONNX Runtime."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from neurochaos.networks import cache

_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_FORMAT_VERSION = 8
MOST_LOADED = 3  # networks of one kind that stay in memory

Runner = Callable[[dict[str, np.ndarray]], list[np.ndarray]]


class OnnxGraph:
    """Operations on arrays. Each method that adds one returns the name of its result."""

    def __init__(self) -> None:
        import onnx  # slow to import, and not needed when the cache has the graph

        self._onnx = onnx
        self._model = onnx.helper.make_model(
            onnx.GraphProto(name="network"),
            ir_version=_FORMAT_VERSION,
            opset_imports=[onnx.helper.make_opsetid(*one) for one in _OPERATOR_SETS.items()],
        )
        self._graph = self._model.graph

    def input(self, name: str, dtype: type = np.float32) -> str:
        """Declare an input, of any shape."""
        element = self._onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._graph.input.append(self._onnx.helper.make_tensor_value_info(name, element, None))
        return name

    def apply(
        self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any
    ) -> str:
        """Add an operation, such as `Add` or ONNX Runtime's own `com.microsoft.Gelu`.

        An input is a constant, the name of a result, or "" for one that is left out.
        """
        domain, _, kind = operator.rpartition(".")
        names = [name if isinstance(name, str) else self._constant(name) for name in inputs]
        result = f"{kind}_{len(self._graph.node)}"
        node = self._onnx.helper.make_node(kind, names, [result], domain=domain, **attributes)
        self._graph.node.append(node)
        return result

    def finish(self, outputs: list[str]) -> bytes:
        """The content of an ONNX file that computes these results."""
        self._graph.output.extend(map(self._onnx.helper.make_empty_tensor_value_info, outputs))
        return self._model.SerializeToString()

    def _constant(self, value: np.ndarray | np.generic) -> str:
        name = f"constant_{len(self._graph.initializer)}"
        self._graph.initializer.append(self._onnx.numpy_helper.from_array(np.asarray(value), name))
        return name


def load_graph(recipe: str, build: Callable[[], bytes]) -> Runner:
    """A function from a graph's inputs to its outputs. It runs on the thread that calls it.

    `build` is called only if the cache lacks the graph. `recipe` must differ wherever it does.
    """
    content = cache.cached(f"graph of {recipe}", build)

    # ONNX Runtime would store a device id and report its use to its makers. The variable stops
    # that before it starts, and the call where it is too old for the variable or already running.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every length of text
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
    return lambda inputs: session.run(None, inputs)
