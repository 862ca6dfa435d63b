"""How a network is run, as its files for transformers and sentence-transformers state it."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from neurochaos.networks.catalogue import CONFIG, ENGLISH, MULTILINGUAL, VISION, WIDTH, Network
from neurochaos.networks.files import network_file
from neurochaos.networks.pooling import DENSE_ACTIVATIONS, POOLINGS

# Gives the path of one of the network's files, or None if it has no such file.
Finder = Callable[[str], Path | None]

_POSITIONS_FOLLOW_PADDING = ("roberta", "xlm-roberta", "camembert", "mpnet")
_ARCHITECTURES = ("bert", "distilbert", *_POSITIONS_FOLLOW_PADDING, "dinov2")
_DISTILBERT_KEYS = {
    "dim": "hidden_size",
    "n_layers": "num_hidden_layers",
    "n_heads": "num_attention_heads",
    "activation": "hidden_act",
}
_POOLING_FLAGS = {
    "pooling_mode_cls_token": "cls",
    "pooling_mode_max_tokens": "max",
    "pooling_mode_mean_tokens": "mean",
    "pooling_mode_mean_sqrt_len_tokens": "mean_sqrt_len_tokens",
    "pooling_mode_weightedmean_tokens": "weightedmean",
    "pooling_mode_lasttoken": "lasttoken",
}


@dataclass(frozen=True)
class Activation:
    """An ONNX operator with its attributes, and a bound that its results never go below."""

    operator: str
    least: float
    attributes: dict[str, float] = field(default_factory=dict, hash=False)


_GELU = Activation("com.microsoft.Gelu", -0.171)
_TANH_GELU = Activation("com.microsoft.FastGelu", -0.171)
SILU = Activation("com.microsoft.QuickGelu", -0.279, {"alpha": 1.0})
_ACTIVATIONS = {
    "gelu": _GELU,
    "gelu_new": _TANH_GELU,
    "gelu_fast": _TANH_GELU,
    "gelu_pytorch_tanh": _TANH_GELU,
    "relu": Activation("Relu", 0.0),
    "silu": SILU,
    "swish": SILU,
}


@dataclass(frozen=True)
class Layers:
    n_layers: int
    n_heads: int
    width: int
    epsilon: float
    activation: Activation = _GELU


@dataclass(frozen=True)
class DenseModule:
    """A linear layer after the pooling, whose weights are in a file of their own."""

    file: str
    width: int
    activation: str


@dataclass(frozen=True)
class TextConfiguration:
    """`modules` follow the pooling. None among them scales the embedding to length 1."""

    layers: Layers
    most_tokens: int  # that the network reads at once
    first_position: int = 0
    has_relative_positions: bool = False
    lower_case: bool = False
    poolings: tuple[str, ...] = ("mean",)
    pools_prefix: bool = True
    modules: tuple[DenseModule | None, ...] = ()

    @property
    def width(self) -> int:
        """Of the widest of a text's embeddings."""
        widths = [len(self.poolings) * self.layers.width, *(m.width for m in self.modules if m)]
        return max(widths[-1], self.layers.width)


@dataclass(frozen=True)
class PhotoConfiguration:
    """`means` and `spreads` standardise red, green and blue, once divided by `unit`.

    A few tokens of the larger networks have values so great that, on one scale for the whole photo,
    all the others would round to nothing. The small network has none, and one scale is quicker.
    """

    layers: Layers
    side: int  # of the square of pixels that the network is given
    means: tuple[float, ...] = (0.485, 0.456, 0.406)
    spreads: tuple[float, ...] = (0.229, 0.224, 0.225)
    unit: float = 255
    has_swiglu: bool = False
    quantises_by_token: bool = True

    @property
    def width(self) -> int:
        return self.layers.width


Configuration = TextConfiguration | PhotoConfiguration

SIDE = 210  # as accurate on few labels as the usual 224, and a seventh quicker
# The defaults need no files of configuration, which users' folders of networks do not have.
_DEFAULTS: dict[tuple[str, str], Configuration] = {
    (ENGLISH.name, ENGLISH.revision): TextConfiguration(Layers(6, 12, WIDTH, 1e-12), 256),
    (MULTILINGUAL.name, MULTILINGUAL.revision): TextConfiguration(
        Layers(12, 12, WIDTH, 1e-12), 128
    ),
    (VISION.name, VISION.revision): PhotoConfiguration(
        Layers(12, 6, WIDTH, 1e-6), SIDE, quantises_by_token=False
    ),
}


def configuration_of(network: Network, folder: Path | None) -> Configuration:
    """How the network is run. One whose files are not the pinned ones is refused."""
    if CONFIG not in network.hashes:
        return _DEFAULTS[network.name, network.revision]
    paths = {name: network_file(network, name, folder) for name in network.hashes}
    return read_configuration(network.name, paths.get)


def read_configuration(name: str, find: Finder) -> Configuration:
    """How the network of this name is run, or an error that names what we cannot run."""
    try:
        return _read(find)
    except NotImplementedError as error:
        raise ValueError(f"The network {name} cannot be run: {error}.") from None
    except KeyError as error:
        raise ValueError(f"The configuration of the network {name} lacks {error}.") from error
    except (AttributeError, TypeError) as error:
        raise ValueError(f"The configuration of the network {name} is damaged: {error}.") from error


def read_json(path: Path | None) -> Any:
    """The content of a JSON file. One that is missing states nothing."""
    try:
        return json.loads(path.read_bytes()) if path else {}
    except ValueError as error:
        raise ValueError(f"{path} is not valid JSON: {error}.") from error


def _read(find: Finder) -> Configuration:
    config = {_DISTILBERT_KEYS.get(key, key): v for key, v in read_json(find(CONFIG)).items()}
    architecture = _one_of(_ARCHITECTURES, config.get("model_type"), "architecture")
    if "AutoModel" in config.get("auto_map", {}):
        raise NotImplementedError(f"it needs code of its own, {config['auto_map']['AutoModel']}")
    if config.get("is_decoder"):
        raise NotImplementedError("it is a decoder")
    _one_of(["absolute"], config.get("position_embedding_type", "absolute"), "kind of positions")
    layers = Layers(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        config["hidden_size"],
        config.get("layer_norm_eps", 1e-6 if architecture == "dinov2" else 1e-12),
        _ACTIVATIONS[_one_of(_ACTIVATIONS, config.get("hidden_act", "gelu"), "activation")],
    )
    sizes = layers.n_layers, layers.n_heads, layers.width
    if not all(isinstance(n, int) and n > 0 for n in sizes) or layers.width % layers.n_heads:
        raise NotImplementedError(f"its sizes do not fit: layers, heads and width are {sizes}")
    if architecture == "dinov2":
        return _for_photos(layers, config, read_json(find("preprocessor_config.json")))
    return _with_modules(_for_text(layers, config, find), find)


def _for_photos(layers: Layers, config: Any, preprocessor: Any) -> PhotoConfiguration:
    _one_of([3], config.get("num_channels", 3), "number of channels")
    size = preprocessor.get("crop_size" if preprocessor.get("do_center_crop", True) else "size")
    side = (min(filter(None, size.values())) if isinstance(size, dict) else size) or SIDE
    side -= side % config.get("patch_size", 14)
    means = tuple(preprocessor.get("image_mean", PhotoConfiguration.means))
    spreads = tuple(preprocessor.get("image_std", PhotoConfiguration.spreads))
    if not preprocessor.get("do_normalize", True):
        means, spreads = (0, 0, 0), (1, 1, 1)
    is_rescaled = preprocessor.get("do_rescale", True)
    unit = 1 / preprocessor.get("rescale_factor", 1 / 255) if is_rescaled else 1
    has_swiglu = config.get("use_swiglu_ffn", False)
    return PhotoConfiguration(layers, side, means, spreads, unit, has_swiglu)


def _for_text(layers: Layers, config: Any, find: Finder) -> TextConfiguration:
    follows_padding = config["model_type"] in _POSITIONS_FOLLOW_PADDING
    first_position = config.get("pad_token_id", 1) + 1 if follows_padding else 0
    n_positions = config["max_position_embeddings"] - first_position
    sentences = read_json(find("sentence_bert_config.json"))
    stated = sentences.get("max_seq_length")
    stated = stated or read_json(find("tokenizer_config.json")).get("model_max_length")
    return TextConfiguration(
        layers,
        most_tokens=min(stated or n_positions, n_positions),
        first_position=first_position,
        has_relative_positions=config["model_type"] == "mpnet",
        lower_case=sentences.get("do_lower_case", False),
    )


def _with_modules(text: TextConfiguration, find: Finder) -> TextConfiguration:
    """Add what `modules.json` lists. Without that file, the embedding is the tokens' mean."""
    listed = [(m["type"].rpartition(".")[2], m["path"]) for m in read_json(find("modules.json"))]
    if not listed:
        return text
    for kind, _ in listed:
        _one_of(["Transformer", "Pooling", "Dense", "Normalize"], kind, "module")
    kinds = [kind for kind, _ in listed]
    if kinds[:2] != ["Transformer", "Pooling"] or not set(kinds[2:]) <= {"Dense", "Normalize"}:
        raise NotImplementedError(f"its modules are {', '.join(kinds)}, in that order")
    pooling = _module_config(listed[1][1], find)
    flagged = [mode for flag, mode in _POOLING_FLAGS.items() if pooling.get(flag)]
    modes = pooling.get("pooling_mode") or flagged or "mean"
    modes = [modes] if isinstance(modes, str) else modes
    return replace(
        text,
        poolings=tuple(_one_of(POOLINGS, mode, "pooling") for mode in modes),
        pools_prefix=pooling.get("include_prompt", True),
        modules=tuple(_dense(path, find) if kind == "Dense" else None for kind, path in listed[2:]),
    )


def _dense(path: str, find: Finder) -> DenseModule:
    config = _module_config(path, find)
    if config.get("use_residual"):
        raise NotImplementedError(f"its module {path} has a residual connection")
    activation = config.get("activation_function", "Tanh").rpartition(".")[2]
    _one_of(DENSE_ACTIVATIONS, activation, "dense activation")
    return DenseModule(f"{path}/model.safetensors", config["out_features"], activation)


def _module_config(path: str, find: Finder) -> Any:
    if (file := find(f"{path}/{CONFIG}")) is None:
        raise NotImplementedError(f"it lacks {path}/{CONFIG}")
    return read_json(file)


def _one_of(known: Iterable[Any], value: Any, what: str) -> Any:
    if value not in known:
        listed = ", ".join(map(str, known))
        raise NotImplementedError(f"its {what} is {value}, and neurochaos runs only {listed}")
    return value
