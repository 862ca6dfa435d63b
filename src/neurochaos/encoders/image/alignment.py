"""Find figures on plain backgrounds, and centre, size and deskew them by their moments."""

import numpy as np

# A figure's standard deviation after alignment, as a share of the frame.
_FIGURE_SIZE = 0.22
# Ink fainter than this share of an image's strongest is taken for the background's noise.
_FAINT = 0.25


def border(images: np.ndarray) -> np.ndarray:
    """The outermost pixels of images (n, height, width, ...), with shape (n, pixels, ...)."""
    return np.hstack([images[:, 0], images[:, -1], images[:, 1:-1, 0], images[:, 1:-1, -1]])


def ink(images: np.ndarray) -> np.ndarray:
    """How far each channel of each pixel is from its image's background, lighter or darker."""
    edge = np.sort(border(images), axis=1)
    middle = (edge[:, (edge.shape[1] - 1) // 2] + edge[:, edge.shape[1] // 2]) / 2
    return np.abs(images - middle[:, None, None])


def inked_border(images: np.ndarray) -> float:
    """The share of the border that is not background, in the median image."""
    strength = ink(images).mean(axis=3)
    return float(np.median((border(strength) > _FAINT * _peak(strength)[:, 0]).mean(axis=1)))


def align(figures: np.ndarray) -> np.ndarray:
    """Figures (n, height, width) of ink, each upright and of one size in the frame's middle."""
    n, height, width = figures.shape
    mass = np.maximum(figures - _FAINT * _peak(figures), np.float32(1e-9))
    y, x = (np.arange(side, dtype=np.float32) - (side - 1) / 2 for side in (height, width))
    terms = np.stack(np.broadcast_arrays(1, y[:, None], x, y[:, None] ** 2, x**2, y[:, None] * x))
    sums = np.vecdot(mass.reshape(n, 1, -1), terms.reshape(6, -1).astype(np.float32)).T
    mean_y, mean_x, yy, xx, xy = sums[1:] / sums[0]
    # The constant is a pixel's own spread, so that a dot or a line has a size.
    var_y, var_x, cov = yy - mean_y**2 + 0.3, xx - mean_x**2 + 0.3, xy - mean_x * mean_y
    # A wide, flat figure has no upright to return to, so its slant is only partly removed.
    slant = cov / (var_y + 0.3 * var_x)
    var_x = var_x - 2 * slant * cov + slant**2 * var_y
    # Halfway between keeping the aspect ratio, which tells classes apart, and removing it.
    overall = (var_y + var_x) / 2
    zoom_y = (var_y * overall) ** 0.25 / (_FIGURE_SIZE * height)
    zoom_x = (var_x * overall) ** 0.25 / (_FIGURE_SIZE * width)
    return warp(figures, np.array([mean_y, mean_x, zoom_y, zoom_x, slant * zoom_y]).T, "constant")


def warp(images: np.ndarray, moves: np.ndarray, beyond: str = "edge") -> np.ndarray:
    """Resample each image by its row of ``moves``: shift y, shift x, zoom y, zoom x and slant."""
    n, height, width = images.shape
    shift_y, shift_x, zoom_y, zoom_x, slant = moves.astype(np.float32).T[..., None]
    y, x = (np.arange(side, dtype=np.float32) - (side - 1) / 2 for side in (height, width))
    padded = np.pad(images, ((0, 0), (1, 2), (1, 2)), mode=beyond)  # type: ignore[call-overload]
    lines = _interpolate(padded.reshape(-1, width + 3), zoom_y * y + shift_y, height)
    across = (zoom_x * x)[:, None] + (slant * y + shift_x)[..., None]
    return _interpolate(lines.reshape(-1, 1), across.reshape(-1, width), width).reshape(
        n, -1, width
    )


def _interpolate(items: np.ndarray, positions: np.ndarray, side: int) -> np.ndarray:
    """Linear interpolation in runs of ``side + 3`` items, one run for each row of positions."""
    positions += np.float32((side + 1) / 2)
    np.clip(positions, 0, side + 1, out=positions)
    whole = np.floor(positions)
    index = whole.astype(np.intp)
    index += np.arange(0, len(items), side + 3)[:, None]
    before, result = items.take(index, axis=0), items[1:].take(index, axis=0)
    result -= before
    result *= (positions - whole)[..., None]
    result += before
    return result


def _peak(figures: np.ndarray) -> np.ndarray:
    return figures.reshape(len(figures), -1).max(axis=1)[:, None, None]
