"""Find a network's files, on the model hub or in the user's folder, and read its weights."""

import hashlib
import json
import math
import os
import sys
from functools import cache
from pathlib import Path

import numpy as np

from neurochaos.networks.catalogue import WEIGHTS, Network

Weights = dict[str, np.ndarray]


class DownloadError(ValueError):
    """The model hub did not give us a network."""


def networks_folder(pretrained: bool | str | os.PathLike[str]) -> Path | None:
    """The folder of networks that the option `pretrained` names, or None for the model hub."""
    if pretrained is False:
        raise ValueError(
            "This model or kind needs a pretrained network: leave out --no-pretrained "
            "(pretrained=False), or learn a new model with it."
        )
    return None if pretrained is True else Path(pretrained).expanduser().absolute()


@cache
def network_file(network: Network, name: str, folder: Path | None) -> Path:
    """One file of the network, checked against its hash. Without a folder, the hub's copy."""
    path = _download(network, name) if folder is None else _look_in(folder, network, name)
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != network.hashes[name]:
            raise ValueError(
                f"{path.resolve()} is damaged, or is not the {name} of {network.name} at "
                f"revision {network.revision}: delete it and download it again."
            )
    return path


def read_weights(path: Path) -> Weights:
    """The float arrays of a safetensors file. They are mapped, so only what is used is read."""
    content = np.asarray(np.memmap(path, np.uint8, mode="r"))
    start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    return {
        name: np.frombuffer(
            content, "<f4", math.prod(entry["shape"]), start + entry["data_offsets"][0]
        ).reshape(entry["shape"])
        for name, entry in json.loads(content[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }


def _look_in(folder: Path, network: Network, name: str) -> Path:
    path = folder / network.name.partition("/")[2] / name
    if not path.is_file():
        raise ValueError(
            f"There is no {path}: copy it there from huggingface.co/{network.name}, or work "
            "without a network with --no-pretrained (pretrained=False)."
        )
    return path


def _download(network: Network, name: str) -> Path:
    import huggingface_hub as hub

    repository, revision = network.name, network.revision
    if isinstance(path := hub.try_to_load_from_cache(repository, name, revision=revision), str):
        return Path(path)
    try:
        # Without a connection this fails at once, where a download would retry for half a minute.
        hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, revision=revision), token=False)
        if name == WEIGHTS:
            print(f"Downloading {repository} ({network.megabytes} MB), once.", file=sys.stderr)
        return Path(hub.hf_hub_download(repository, name, revision=revision, token=False))
    except Exception as error:  # the client has many errors, with no common base
        raise DownloadError(
            f"The network {network.name} ({network.megabytes} MB) could not be downloaded from "
            "huggingface.co: check the connection and the free disk space, name a folder that "
            "holds it with --networks, or work without it with --no-pretrained (pretrained=False)."
        ) from error
