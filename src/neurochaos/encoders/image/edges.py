"""Receptive fields: histograms of gradients in eight orientations, pooled over a grid."""

from functools import cache

import numpy as np

GRID, DIRECTIONS = 7, 8
N_FIELDS = GRID * GRID * DIRECTIONS
FIELD_GAIN = 0.3 * N_FIELDS**0.5  # gives the fields of a unit-length row a typical size of 0.3
_EDGE_BLUR = 0.7  # pixels
_POOL_BLUR = 0.6  # cells of the grid


def edge_fields(images: np.ndarray) -> np.ndarray:
    """Unit-length fields (n, N_FIELDS) of grey float32 images (n, height, width)."""
    n, height, width = images.shape
    # With the images last, each filter is a few small matrix products over all of them.
    planes = np.ascontiguousarray(np.moveaxis(images, 0, 2))
    (blur_y, slope_y), (blur_x, slope_x) = _edge_filters(height), _edge_filters(width)
    dx, dy = _filter(planes, blur_y, slope_x), _filter(planes, slope_y, blur_x)
    strength = np.sqrt(dx * dx + dy * dy + np.float32(1e-12))
    dx /= strength
    dy /= strength
    pools, diagonal = (pooling(height, GRID), pooling(width, GRID)), np.float32(0.5**0.5)
    fields = []
    for cosine in (dx, dy, (dx + dy) * diagonal, (dx - dy) * diagonal):
        tuned = cosine * cosine
        tuned += np.float32(1e-3)  # keeps the eighth power clear of slow subnormal floats
        tuned *= tuned
        tuned *= tuned
        tuned *= strength
        either = _filter(tuned, *pools)
        tuned *= cosine > 0
        forward = _filter(tuned, *pools)
        fields += [forward, np.abs(either - forward)]
    energy = np.reshape(fields, (N_FIELDS, n))
    return np.sqrt(energy / energy.sum(axis=0)).T


@cache
def pooling(side: int, cells: int) -> np.ndarray:
    """The matrix (cells, side) of Gaussian means over a line of pixels."""
    distance = (np.arange(side) + 0.5) * cells / side - (np.arange(cells)[:, None] + 0.5)
    weights = np.exp(-0.5 * (distance / _POOL_BLUR) ** 2) + 1e-9
    return (weights / weights.sum(axis=1).mean()).astype(np.float32)


@cache
def _edge_filters(side: int) -> tuple[np.ndarray, np.ndarray]:
    """Matrices that blur a line of pixels, and take its slope, with its ends repeated."""
    offsets = np.arange(-3, 4)
    bell = np.exp(-0.5 * (offsets / _EDGE_BLUR) ** 2)
    shifted = np.eye(side)[np.clip(np.arange(side) + offsets[:, None], 0, side - 1)]
    blur, slope = np.tensordot([bell, bell * offsets] / bell.sum(), shifted, 1).astype(np.float32)
    return blur, slope


def _filter(planes: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
    return (down @ (across @ planes).swapaxes(0, 1)).swapaxes(0, 1)
