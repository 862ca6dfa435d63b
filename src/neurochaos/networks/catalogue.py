"""The networks that we use, each pinned to a revision and to the hashes of its files."""

from dataclasses import dataclass

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"
WIDTH = 384  # of every network's embeddings


@dataclass(frozen=True, eq=False)
class Network:
    """`name` is its repository on the model hub, and `hashes` gives each file's SHA-256."""

    name: str
    revision: str
    hashes: dict[str, str]
    megabytes: int
    n_layers: int
    n_heads: int
    most_tokens: int = 0  # that a network for text reads at once


ENGLISH = Network(
    name="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    hashes={
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    megabytes=91,
    n_layers=6,
    n_heads=12,
    most_tokens=256,
)
MULTILINGUAL = Network(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    hashes={
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    megabytes=480,
    n_layers=12,
    n_heads=12,
    most_tokens=128,
)
VISION = Network(
    name="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    hashes={WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    megabytes=88,
    n_layers=12,
    n_heads=6,
)


def network_named(name: str, revision: str) -> Network:
    """The network that a model file names."""
    for network in (ENGLISH, MULTILINGUAL, VISION):
        if (network.name, network.revision) == (name, revision):
            return network
    raise ValueError(f"This release lacks the model's network, {name}: upgrade neurochaos.")
