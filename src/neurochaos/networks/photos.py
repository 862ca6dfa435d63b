"""Embed photographs with DINOv2."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from neurochaos.networks.catalogue import VISION, WEIGHTS, Network
from neurochaos.networks.configuration import SIDE, PhotoConfiguration, configuration_of
from neurochaos.networks.dinov2 import build_dinov2
from neurochaos.networks.embedding import Work, embed_rows
from neurochaos.networks.files import network_file
from neurochaos.networks.onnx_graph import MOST_LOADED, load_graph
from neurochaos.networks.weights import Weights

__all__ = ["SIDE", "embed_photos", "photo_configuration"]


def photo_configuration(network: Network, folder: Path | None) -> PhotoConfiguration:
    """How the network is run, with the `side` of its photos and the `width` of its embeddings."""
    configuration = configuration_of(network, folder)
    if not isinstance(configuration, PhotoConfiguration):
        raise ValueError(f"The network {network.name} reads text, and cannot read photos.")
    return configuration


def embed_photos(
    photos: Sequence[np.ndarray], folder: Path | None, network: Network = VISION
) -> np.ndarray:
    """The embeddings (photos, width) of arrays of bytes with shape (side, side, 3)."""
    configuration = photo_configuration(network, folder)

    def prepare(missing: list[np.ndarray]) -> Work:
        embed = _load(network, configuration, network_file(network, WEIGHTS, folder))
        return [[at] for at in range(len(missing))], lambda batch: embed(missing[batch[0]])

    contents = (photo.tobytes() for photo in photos)
    return embed_rows(photos, contents, network.identity, prepare, configuration.width)


@lru_cache(MOST_LOADED)
def _load(
    network: Network, configuration: PhotoConfiguration, path: Path
) -> Callable[[np.ndarray], np.ndarray]:
    weights = Weights(path)
    run = load_graph(network.identity, lambda: build_dinov2(configuration, weights))
    filters, bias = weights.linear("embeddings.patch_embeddings.projection")
    patch = filters.shape[-1]
    across = configuration.side // patch
    filters = filters.transpose(2, 3, 1, 0).reshape(-1, configuration.width)
    positions = weights["embeddings.position_embeddings"][0]
    class_token = weights["embeddings.cls_token"][0] + positions[0]
    offsets = _resize_grid(positions[1:], across) + bias
    colours = np.array([configuration.means, configuration.spreads], np.float32)
    means, spreads = np.float32(configuration.unit) * colours

    def embed(photo: np.ndarray) -> np.ndarray:
        grid = ((photo - means) / spreads).reshape(across, patch, across, -1)
        patches = grid.swapaxes(1, 2).reshape(across**2, -1)
        return run({"tokens": np.vstack([class_token, patches @ filters + offsets])[None]})[0][0]

    return embed


def _resize_grid(vectors: np.ndarray, after: int) -> np.ndarray:
    """A square grid of vectors, listed row by row, at another size.

    This is the cubic convolution (a = -0.75) that the network's makers use for its positions.
    """
    before = round(len(vectors) ** 0.5)
    centres = (np.arange(after)[:, None] + 0.5) * before / after - 0.5
    taps = np.floor(centres).astype(int) + np.arange(-1, 3)
    gaps = np.abs(taps - centres)
    near, far = np.polyval([1.25, -2.25, 0, 1], gaps), np.polyval([-0.75, 3.75, -6, 3], gaps)
    matrix = np.zeros((after, before), np.float32)
    columns = taps.clip(0, before - 1)
    np.add.at(matrix, (np.arange(after)[:, None], columns), np.where(gaps <= 1, near, far))
    rows_resized = (matrix @ vectors.reshape(before, -1)).reshape(after, before, -1)
    return (matrix @ rows_resized).reshape(after**2, -1)
