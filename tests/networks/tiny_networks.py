"""Small networks with seeded random weights, saved as transformers and sentence-transformers do."""

import json

import numpy as np
from safetensors.numpy import save_file

WIDTH, HIDDEN, N_LAYERS, N_HEADS, N_POSITIONS = 32, 64, 2, 4, 48
LETTERS = "abcdefghijklmnopqrstuvwxyz:"
VOCABULARY = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]", *LETTERS, *(f"##{c}" for c in LETTERS)]
TEXTS = ["a cat", "two Dogs", "the quick brown fox jumps over the lazy dog"]

_BERT_PARTS = (
    "encoder.layer",
    "attention.self.query attention.self.key attention.self.value attention.output.dense "
    "intermediate.dense output.dense attention.output.LayerNorm output.LayerNorm",
)
_PARTS = {
    "distilbert": (
        "transformer.layer",
        "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
        "ffn.lin1 ffn.lin2 sa_layer_norm output_layer_norm",
    ),
    "mpnet": (
        "encoder.layer",
        "attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
        "intermediate.dense output.dense attention.LayerNorm output.LayerNorm",
    ),
}
_SHAPES = [*[(WIDTH, WIDTH)] * 4, (HIDDEN, WIDTH), (WIDTH, HIDDEN), (WIDTH,), (WIDTH,)]

# The arguments of `save_text_network` for each network that has reference embeddings.
TEXT_NETWORKS = {
    "bert": {},
    "cls_dense": {"pooling": {"pooling_mode": "cls"}, "dense": 16, "hidden_act": "relu"},
    "max_and_mean": {
        "pooling": {"pooling_mode_max_tokens": True, "pooling_mode_mean_tokens": True},
        "hidden_act": "gelu_new",
    },
    "other_poolings": {
        "pooling": {"pooling_mode": ["lasttoken", "weightedmean", "mean_sqrt_len_tokens"]},
        "hidden_act": "silu",
    },
    "prompt": {"prompt": "topic: "},
    "unpooled_prompt": {"prompt": "topic: ", "pooling": {"include_prompt": False}},
    "roberta": {"model_type": "roberta"},
    "xlm_roberta": {"model_type": "xlm-roberta"},
    "distilbert": {"model_type": "distilbert"},
    "mpnet": {"model_type": "mpnet"},
}


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


def save_text_network(folder, model_type="bert", pooling=(), dense=0, prompt="", seed=0, **config):
    sizes = {"num_hidden_layers": N_LAYERS, "num_attention_heads": N_HEADS, "hidden_size": WIDTH}
    if model_type == "distilbert":
        sizes = {"n_layers": N_LAYERS, "n_heads": N_HEADS, "dim": WIDTH, "hidden_dim": HIDDEN}
    sizes |= {"vocab_size": len(VOCABULARY), "max_position_embeddings": N_POSITIONS}
    sizes |= {"intermediate_size": HIDDEN, "pad_token_id": 1}
    write_json(folder / "config.json", {"model_type": model_type, **sizes, **config})
    _save_tokenizer(folder)
    tables = {"word": len(VOCABULARY), "position": N_POSITIONS}
    if model_type not in _PARTS:
        tables["token_type"] = 2
    shapes = {f"embeddings.{name}_embeddings.weight": (n, WIDTH) for name, n in tables.items()}
    if model_type == "mpnet":
        shapes["encoder.relative_attention_bias.weight"] = (32, N_HEADS)
    shapes |= _with_bias("embeddings.LayerNorm", (WIDTH,))
    layer, parts = _PARTS.get(model_type, _BERT_PARTS)
    for number in range(N_LAYERS):
        for part, shape in zip(parts.split(), _SHAPES, strict=True):
            shapes |= _with_bias(f"{layer}.{number}.{part}", shape)
    _save_weights(folder, shapes, seed)
    modules = {"": "Transformer", "1_Pooling": "Pooling"}
    pooling = {"word_embedding_dimension": WIDTH, **dict(pooling)}
    write_json(folder / "1_Pooling/config.json", pooling)
    if dense:
        modules |= {"2_Dense": "Dense", "3_Normalize": "Normalize"}
        write_json(folder / "2_Dense/config.json", {"in_features": WIDTH, "out_features": dense})
        _save_weights(folder / "2_Dense", _with_bias("linear", (dense, WIDTH)), seed)
    save_modules(folder, modules)
    if prompt:
        prompts = {"prompts": {"topic": prompt}, "default_prompt_name": "topic"}
        write_json(folder / "config_sentence_transformers.json", prompts)
    return folder


def save_modules(folder, modules):
    listed = [
        {"idx": at, "name": str(at), "path": path, "type": f"sentence_transformers.models.{kind}"}
        for at, (path, kind) in enumerate(modules.items())
    ]
    write_json(folder / "modules.json", listed)


def save_photo_network(folder, swiglu=False):
    """It has other patches, sizes and means than the real ones, and no biases in its attention."""
    config = {"num_hidden_layers": N_LAYERS, "num_attention_heads": N_HEADS, "hidden_size": WIDTH}
    config |= {"patch_size": 8, "image_size": 40, "mlp_ratio": 3, "qkv_bias": False}
    write_json(folder / "config.json", {"model_type": "dinov2", "use_swiglu_ffn": swiglu, **config})
    sizes = {"crop_size": {"height": 24, "width": 24}, "size": {"shortest_edge": 24}}
    colours = {"image_mean": [0.7, 0.5, 0.2], "image_std": [0.5, 0.2, 0.3]}
    write_json(folder / "preprocessor_config.json", sizes | colours)
    shapes = {
        "embeddings.cls_token": (1, 1, WIDTH),
        "embeddings.position_embeddings": (1, 26, WIDTH),
        **_with_bias("embeddings.patch_embeddings.projection", (WIDTH, 3, 8, 8)),
        **_with_bias("layernorm", (WIDTH,)),
    }
    parts = {"mlp.fc1": (3 * WIDTH, WIDTH), "mlp.fc2": (WIDTH, 3 * WIDTH)}
    if swiglu:
        parts = {"mlp.weights_in": (2 * HIDDEN, WIDTH), "mlp.weights_out": (WIDTH, HIDDEN)}
    parts |= {"norm1": (WIDTH,), "norm2": (WIDTH,), "attention.output.dense": (WIDTH, WIDTH)}
    for layer in (f"encoder.layer.{number}" for number in range(N_LAYERS)):
        for part, shape in parts.items():
            shapes |= _with_bias(f"{layer}.{part}", shape)
        for part in ("query", "key", "value"):
            shapes[f"{layer}.attention.attention.{part}.weight"] = (WIDTH, WIDTH)
        shapes |= {f"{layer}.layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)}
    _save_weights(folder, shapes, 0)
    return folder


def photo():
    return np.random.RandomState(0).randint(0, 256, (24, 24, 3)).astype(np.uint8)


def _with_bias(name, shape):
    return {f"{name}.weight": shape, f"{name}.bias": shape[:1]}


def _save_weights(folder, shapes, seed):
    random = np.random.RandomState(seed)  # whose numbers never change between releases of NumPy
    weights = {}
    for name, shape in shapes.items():
        values = random.standard_normal(shape)
        if len(shape) == 1:
            values = 0.2 * values + (not name.endswith("bias"))
        elif "relative" not in name:
            values /= np.sqrt(np.prod(shape[1:]))
        weights[name] = values.astype(np.float32)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})


def _save_tokenizer(folder):
    model = {
        "type": "WordPiece",
        "vocab": {token: number for number, token in enumerate(VOCABULARY)},
        "unk_token": "[UNK]",
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 0], "sep": ["[SEP]", 2]},
        "model": model,
    }
    write_json(folder / "tokenizer.json", tokenizer)
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}
    write_json(folder / "tokenizer_config.json", settings | {"sep_token": "[SEP]"})
    write_json(folder / "sentence_bert_config.json", {"max_seq_length": 46, "do_lower_case": True})
