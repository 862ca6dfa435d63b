"""Embed photographs with DINOv2."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np

from neurochaos.networks.catalogue import VISION, WEIGHTS, WIDTH
from neurochaos.networks.embedding import embed_rows
from neurochaos.networks.files import network_file, read_weights
from neurochaos.networks.transformer import build_dinov2

SIDE = 210  # as accurate on few labels as the usual 224, and a seventh quicker
_PATCH = 14
# The means and spreads of red, green and blue in the photos that the network learned from.
_MEANS = np.float32(255) * np.array([0.485, 0.456, 0.406], np.float32)
_SPREADS = np.float32(255) * np.array([0.229, 0.224, 0.225], np.float32)


def embed_photos(photos: Sequence[np.ndarray], folder: Path | None) -> np.ndarray:
    """The embeddings (photos, WIDTH) of arrays of bytes with shape (SIDE, SIDE, 3)."""
    contents = (photo.tobytes() for photo in photos)
    recipe = f"{VISION.revision} class token"
    return embed_rows(photos, contents, recipe, partial(_load, folder), WIDTH)


@cache
def _load(folder: Path | None) -> Callable[[np.ndarray], np.ndarray]:
    weights = read_weights(network_file(VISION, WEIGHTS, folder))
    run, across = build_dinov2(VISION, weights), SIDE // _PATCH
    filters = weights["embeddings.patch_embeddings.projection.weight"]
    filters = filters.transpose(2, 3, 1, 0).reshape(-1, WIDTH)
    positions = weights["embeddings.position_embeddings"][0]
    class_token = weights["embeddings.cls_token"][0] + positions[0]
    offsets = _resize_grid(positions[1:], across)
    offsets += weights["embeddings.patch_embeddings.projection.bias"]

    def embed(photo: np.ndarray) -> np.ndarray:
        grid = ((photo - _MEANS) / _SPREADS).reshape(across, _PATCH, across, -1)
        patches = grid.swapaxes(1, 2).reshape(across**2, -1)
        return run(np.vstack([class_token, patches @ filters + offsets])[None])[0].ravel()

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
