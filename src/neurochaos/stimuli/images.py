"""Stacks of images of any size and type, shrunk to what the receptive fields can use."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from neurochaos._utils.blocks import run_blocks

MAX_SIDE, MAX_CHANNELS, MAX_PIXELS = 32, 16, 150_000_000


@dataclass(frozen=True, eq=False)
class Images:
    """``pixels`` has shape (n, height, width, channels)."""

    pixels: np.ndarray

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(self.pixels[rows])

    @property
    def width(self) -> int:
        return self.pixels[:1].size

    def keys(self) -> list[Any]:
        """For each image, a key that equals that of its repeats."""
        return [image.tobytes() for image in self.pixels]

    def read(self, X: np.ndarray) -> "Images":
        """More images, at the size of these."""
        more = read_images(X, self.pixels.shape[1:3])
        if len({self.pixels.shape[3], more.pixels.shape[3]} - {1}) > 1:
            raise ValueError(
                f"These images have {more.pixels.shape[3]} channels, but the model learned from "
                f"{self.pixels.shape[3]}."
            )
        return more

    def join(self, more: "Images") -> "Images":
        """These images, then those that ``read`` gave. Grey ones join coloured ones as grey."""
        both = (self.pixels, more.pixels)
        channels = max(part.shape[3] for part in both)
        return Images(np.vstack([np.broadcast_to(p, (*p.shape[:3], channels)) for p in both]))


def read_images(X: np.ndarray, size: tuple[int, ...] | None = None) -> Images:
    """Read an array (n, height, width) or (n, height, width, channels)."""
    pixels = X[..., None] if X.ndim == 3 else X
    if pixels.ndim != 4 or not pixels.size or pixels.shape[3] > MAX_CHANNELS:
        raise ValueError(
            "Images must have shape (n, height, width) or (n, height, width, channels), with at "
            f"most {MAX_CHANNELS} channels, which come last; got {X.shape}."
        )
    if (n_pixels := pixels.shape[1] * pixels.shape[2]) > MAX_PIXELS:
        raise ValueError(f"An image has {n_pixels:,} pixels; the limit is {MAX_PIXELS:,}.")
    if pixels.dtype.kind not in "biuf":
        raise ValueError(f"Images must hold real numbers; got {X.dtype}.")
    if pixels.dtype.kind == "f" and not -1e30 < float(pixels.min()) <= float(pixels.max()) < 1e30:
        raise ValueError("The images contain NaN, infinity or values beyond 1e30.")
    height, width = size or (min(side, MAX_SIDE) for side in pixels.shape[1:3])
    if pixels.shape[1:3] == (height, width):
        return Images(pixels if pixels.dtype == np.uint8 else pixels.astype(np.float32))
    down, across = resampler(pixels.shape[1], height), resampler(pixels.shape[2], width)
    small = np.empty((len(pixels), height, width, pixels.shape[3]), dtype=np.float32)

    def shrink(rows: slice) -> None:
        planes = np.ascontiguousarray(np.moveaxis(pixels[rows], 3, 1), dtype=np.float32)
        small[rows] = np.moveaxis(down @ planes @ across.T, 1, 3)

    run_blocks(shrink, len(pixels), pixels[0].size)
    return Images(small)


def resampler(before: int, after: int) -> np.ndarray:
    """The matrix (after, before) that resizes a line of pixels, without aliasing."""
    step = before / after
    distance = np.abs(np.arange(before) + 0.5 - (np.arange(after)[:, None] + 0.5) * step)
    weights = np.maximum(1 - distance / max(step, 1), 0)
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
