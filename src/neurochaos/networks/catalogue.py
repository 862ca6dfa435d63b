"""A network pinned to a revision and to the hashes of its files, and the three defaults."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

WEIGHTS, TOKENIZER, CONFIG = "model.safetensors", "tokenizer.json", "config.json"
WIDTH = 384  # of the default networks' embeddings


@dataclass(frozen=True)
class Network:
    """`name` is a repository on the model hub and `revision` its commit, or a folder and empty.

    `hashes` has the SHA-256 of each file that is read, and `prefix` is put before every text.
    """

    name: str
    revision: str
    hashes: dict[str, str] = field(hash=False)
    prefix: str = ""
    megabytes: int = field(default=0, compare=False)  # to download, where that is known

    @property
    def is_folder(self) -> bool:
        return not self.revision

    @property
    def reads_text(self) -> bool:
        return TOKENIZER in self.hashes

    @property
    def details(self) -> dict[str, Any]:
        """What a model file keeps, as JSON, for `network_from`."""
        named = {"network": self.name, "revision": self.revision}
        if self in DEFAULTS:
            return named
        return {**named, "hashes": dict(self.hashes), "prefix": self.prefix}

    @property
    def identity(self) -> str:
        """The same for two networks only if they give the same embeddings."""
        return json.dumps([self.hashes, self.prefix], sort_keys=True)


ENGLISH = Network(
    name="sentence-transformers/all-MiniLM-L6-v2",
    revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    hashes={
        WEIGHTS: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
        TOKENIZER: "be50c3628f2bf5bb5e3a7f17b1f74611b2561a3a27eeab05e5aa30f411572037",
    },
    megabytes=91,
)
MULTILINGUAL = Network(
    name="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    hashes={
        WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
        TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
    },
    megabytes=480,
)
VISION = Network(
    name="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    hashes={WEIGHTS: "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"},
    megabytes=88,
)
DEFAULTS = (ENGLISH, MULTILINGUAL, VISION)


def network_named(name: str, revision: str) -> Network:
    """The default network that a model file names."""
    for network in DEFAULTS:
        if (network.name, network.revision) == (name, revision):
            return network
    raise ValueError(f"This release lacks the model's network, {name}: upgrade neurochaos.")


def network_from(details: Mapping[str, Any]) -> Network:
    """The network whose `details` these are. No file is read until it embeds something."""
    if "hashes" not in details:
        return network_named(details["network"], details["revision"])
    return Network(details["network"], details["revision"], details["hashes"], details["prefix"])
