"""Read a network's weights from a safetensors file."""

import re
from importlib import import_module
from pathlib import Path

import numpy as np

# Other architectures, and older files, have other names for the same parts of BERT.
_BERT_NAMES = {
    r"^(bert|roberta|distilbert|mpnet|dinov2)\.": "",  # saved with a head for some task
    r"LayerNorm\.gamma$": "LayerNorm.weight",
    r"LayerNorm\.beta$": "LayerNorm.bias",
    r"^transformer\.": "encoder.",
    r"\.(attn\.q|q_lin)\.": ".self.query.",
    r"\.(attn\.k|k_lin)\.": ".self.key.",
    r"\.(attn\.v|v_lin)\.": ".self.value.",
    r"\.(attn\.o|out_lin)\.": ".output.dense.",
    r"\.(attention\.LayerNorm|sa_layer_norm)\.": ".attention.output.LayerNorm.",
    r"\.ffn\.lin1\.": ".intermediate.dense.",
    r"\.ffn\.lin2\.": ".output.dense.",
    r"\.output_layer_norm\.": ".output.LayerNorm.",
}


class Weights:
    """Arrays of 32-bit floats by name. Only those that are asked for are read."""

    def __init__(self, path: Path) -> None:
        from safetensors import SafetensorError, safe_open

        try:
            self._path, self._file = path, safe_open(path, "numpy")
        except SafetensorError as error:
            raise ValueError(f"{path} is damaged ({error}): download it again.") from error
        stored_names = self._file.keys()
        names = "\n".join(stored_names)
        for pattern, replacement in _BERT_NAMES.items():
            names = re.sub(pattern, replacement, names, flags=re.MULTILINE)
        self._stored_names = dict(zip(names.splitlines(), stored_names, strict=True))

    def __contains__(self, name: str) -> bool:
        return name in self._stored_names

    def __getitem__(self, name: str) -> np.ndarray:
        return self._file.get_tensor(self._stored_name(name)).astype(np.float32, copy=False)

    def rows(self, name: str, numbers: np.ndarray) -> np.ndarray:
        """Some rows of a matrix. A whole vocabulary can take hundreds of megabytes."""
        matrix = self._file.get_slice(self._stored_name(name))
        if numbers.max() >= matrix.get_shape()[0]:
            raise ValueError(f"{self._path} has fewer words than the tokenizer beside it.")
        return np.concatenate([matrix[n : n + 1] for n in numbers.tolist()], dtype=np.float32)

    def linear(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """A linear layer's matrix (outputs, inputs) and its bias, which is zero if it has none."""
        matrix, bias = self[f"{name}.weight"], f"{name}.bias"
        return matrix, self[bias] if bias in self else np.zeros(len(matrix), np.float32)

    def _stored_name(self, name: str) -> str:
        if name not in self:
            raise ValueError(f"{self._path} lacks {name}, which its configuration calls for.")
        number_type = self._file.get_slice(self._stored_names[name]).get_dtype()
        if number_type == "BF16":
            import_module("ml_dtypes")  # which teaches NumPy this type
        elif number_type not in ("F16", "F32", "F64"):
            raise ValueError(f"{self._path} holds {number_type}: use the network unquantised.")
        return self._stored_names[name]
