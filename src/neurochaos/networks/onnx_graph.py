"""Write a graph of operations in the ONNX format, and run it on ONNX Runtime.

The `onnx` package takes longer to import than 200 texts take to embed, and we need only a few
messages of its format. The numbers below are those of their fields in `onnx.proto`.
"""

import os
import struct
from collections.abc import Callable

import numpy as np

_ELEMENT_TYPES = {"float32": 1, "int8": 3, "int64": 7}
_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_FORMAT_VERSION = 8

Runner = Callable[[np.ndarray], list[np.ndarray]]


class OnnxGraph:
    """Operations on one float array, `input`. Each method returns the name of its result."""

    input = "input"

    def __init__(self) -> None:
        self._fields: list[bytes] = []

    def apply(self, operator: str, *inputs: str | np.ndarray, **attributes: float) -> str:
        """Add an operation, such as `Add` or ONNX Runtime's own `com.microsoft.Gelu`.

        An input is a constant, the name of a result, or "" for one that is left out.
        """
        domain, _, kind = operator.rpartition(".")
        names = [name if isinstance(name, str) else self._constant(name) for name in inputs]
        result = f"{kind}_{len(self._fields)}"
        node = [
            *(_field(1, name) for name in names),
            _field(2, result),
            _field(4, kind),
            *(_field(5, _attribute(name, value)) for name, value in attributes.items()),
            _field(7, domain),
        ]
        self._fields.append(_field(1, b"".join(node)))
        return result

    def compile(self, outputs: list[str]) -> Runner:
        """A function from the input to these results. It runs on the thread that calls it."""
        # Without this, ONNX Runtime stores a device id and reports its use to its makers.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        graph = [
            *self._fields,
            _field(2, "network"),
            _field(11, _float_array(self.input)),
            *(_field(12, _float_array(name)) for name in outputs),
        ]
        model = [
            _field(1, _FORMAT_VERSION),
            _field(7, b"".join(graph)),
            *(_field(8, _field(1, name) + _field(2, n)) for name, n in _OPERATOR_SETS.items()),
        ]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of text
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(b"".join(model), options, ["CPUExecutionProvider"])
        return lambda array: session.run(outputs, {OnnxGraph.input: array})

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant_{len(self._fields)}"
        tensor = [
            *(_field(1, size) for size in array.shape),
            _field(2, _ELEMENT_TYPES[array.dtype.name]),
            _field(8, name),
            _field(9, array.tobytes()),
        ]
        self._fields.append(_field(5, b"".join(tensor)))
        return name


def _attribute(name: str, value: float) -> bytes:
    if isinstance(value, int):
        return _field(1, name) + _field(3, value) + _field(20, 2)
    return _field(1, name) + _varint(2 << 3 | 5) + struct.pack("<f", value) + _field(20, 1)


def _float_array(name: str) -> bytes:
    """The description of an input or an output, of any shape."""
    return _field(1, name) + _field(2, _field(1, _field(1, _ELEMENT_TYPES["float32"])))


def _field(number: int, value: int | str | bytes) -> bytes:
    """One field of a Protocol Buffers message."""
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The eighth bit says that more follow."""
    digits = bytearray()
    while number > 127:
        digits.append(number & 127 | 128)
        number >>= 7
    return bytes([*digits, number])
