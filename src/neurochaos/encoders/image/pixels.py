"""Images of any size and type as small stacks of pixels."""

from functools import lru_cache
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.blocks import run_blocks
from neurochaos.data.cells import Cells
from neurochaos.data.images import IMAGE_ENDINGS, open_image
from neurochaos.data.media import holds_files, read_each, read_sample

MAX_SIDE = 32
_SIZE_SAMPLE = 20


def holds_images(cells: Cells, position: int) -> bool:
    """Whether the column is a stack of images, or holds pictures, arrays of pixels or files."""
    column = cells.columns[position]
    if column.dtype != object or column.ndim > 1:
        return column.ndim > 2
    if any(hasattr(item, "getbands") or getattr(item, "ndim", 0) > 1 for item in column[:100]):
        return True
    return holds_files(cells, position, IMAGE_ENDINGS)


def usual_size(cells: Cells, position: int) -> list[int]:
    """The median height and width of the column's images, each cut to `MAX_SIDE`."""
    column = cells.columns[position]
    if column.ndim > 1:
        return [min(side, MAX_SIDE) for side in _checked(column[:1]).shape[1:3]]
    sizes = read_sample(
        cells, position, _SIZE_SAMPLE, lambda c: image_pixels(c, MAX_SIDE).shape[:2]
    )
    return [min(int(side), MAX_SIDE) for side in np.median(sizes or [(MAX_SIDE, MAX_SIDE)], axis=0)]


def image_pixels(item: Any, side: int) -> np.ndarray:
    """One cell as pixels (height, width, channels), no smaller than `side` unless it came so."""
    return _checked(item[None])[0] if isinstance(item, np.ndarray) else open_image(item, side)


def read_pixels(cells: Cells, position: int, size: list[int]) -> np.ndarray:
    """The column as a stack (rows, height, width, channels). A missing image is black."""
    column = cells.columns[position]
    if column.ndim > 1:
        return _shrink(_checked(column), size)
    images = read_each(cells, position, lambda cell: _shrink_one(cell, size))
    found = {row: image for row, image in enumerate(images) if image is not None}
    channels = {image.shape[2] for image in found.values()} - {1} or {1}
    if len(channels) > 1:
        raise ValueError(
            f"The images in {cells.origin} have {min(channels)} and {max(channels)} channels: "
            "give them all the same number."
        )
    pixels = np.zeros((len(images), *size, *channels), dtype=np.float32)
    for row, image in found.items():
        pixels[row] = image
    return pixels


def _shrink_one(item: Any, size: list[int]) -> np.ndarray:
    return _resize(image_pixels(item, MAX_SIDE)[None], size)[0]


def _checked(stack: np.ndarray) -> np.ndarray:
    """A stack (n, height, width) or (n, height, width, channels), always with channels."""
    pixels = stack[..., None] if stack.ndim == 3 else stack
    if pixels.ndim != 4 or not pixels.size or pixels.shape[3] > limits.IMAGE_CHANNELS:
        raise ValueError(
            "Images must have shape (n, height, width) or (n, height, width, channels), with at "
            f"most {limits.IMAGE_CHANNELS} channels, which come last; got {stack.shape}."
        )
    if (n_pixels := pixels.shape[1] * pixels.shape[2]) > limits.IMAGE_PIXELS:
        raise ValueError(f"An image has {n_pixels:,} pixels; the limit is {limits.IMAGE_PIXELS:,}.")
    if pixels.dtype.kind not in "biuf":
        raise ValueError(f"Images must hold real numbers; got {stack.dtype}.")
    if pixels.dtype.kind == "f" and not -1e30 < float(pixels.min()) <= float(pixels.max()) < 1e30:
        raise ValueError("The images contain NaN, infinity or values beyond 1e30.")
    return pixels


def _shrink(pixels: np.ndarray, size: list[int]) -> np.ndarray:
    if list(pixels.shape[1:3]) == size:
        return pixels if pixels.dtype == np.uint8 else pixels.astype(np.float32)
    blocks = run_blocks(lambda rows: _resize(pixels[rows], size), len(pixels), pixels[0].size)
    return np.concatenate(blocks)


def _resize(pixels: np.ndarray, size: list[int]) -> np.ndarray:
    down, across = resampler(pixels.shape[1], size[0]), resampler(pixels.shape[2], size[1])
    planes = np.ascontiguousarray(np.moveaxis(pixels, 3, 1), dtype=np.float32)
    return np.moveaxis(down @ planes @ across.T, 1, 3)


@lru_cache(maxsize=16)
def resampler(before: int, after: int) -> np.ndarray:
    """The matrix (after, before) that resizes a line of pixels, without aliasing."""
    step = before / after
    distance = np.abs(np.arange(before) + 0.5 - (np.arange(after)[:, None] + 0.5) * step)
    weights = np.maximum(1 - distance / max(step, 1), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
