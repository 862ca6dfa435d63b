"""Tell photographs, which need a network, from images that pixels describe as well or better."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from neurochaos.readout.cosine import unit_rows

_THUMBNAIL = (32, 32)
# A network sees too little in a tiny image. A small one may be an icon, and a large one has detail
# that the pixel model would lose.
_TINY, _SMALL, _LARGE = 32, 64, 200
_LEAST_SMOOTHNESS = 0.5
_PLAIN_BORDER = 0.7
_MOST_INK = 0.3  # the share of an image that strokes cover
_LEAST_COLOUR = 3  # in levels of 255
# Photos have an alignment of up to 0.04, and cropped faces over 0.1. A few can line up by chance.
_LEAST_ALIGNMENT, _CHANCE_ALIGNMENT = 0.05, 0.25


def are_photos(images: Sequence[Image.Image]) -> bool:
    """Whether a sample of RGB images shows scenes, objects or surfaces.

    It does not if it shows noise, marks on a plain ground (digits, glyphs, drawings), or small
    crops that line up with each other (faces).
    """
    side = np.median([min(image.size) for image in images])
    greys = [image.convert("L") for image in images]
    if side < _TINY or np.median([_smoothness(grey) for grey in greys]) < _LEAST_SMOOTHNESS:
        return False
    border, ground = np.median([_plain_shares(grey) for grey in greys], axis=0)
    if border > _PLAIN_BORDER:
        if side > _LARGE and 1 - ground > _MOST_INK:
            return True
        return bool(side >= _SMALL and np.median([_colour(i) for i in images]) > _LEAST_COLOUR)
    alignment = _alignment(np.array([grey.resize(_THUMBNAIL) for grey in greys], np.float32))
    return bool(side > _LARGE or alignment < _LEAST_ALIGNMENT + _CHANCE_ALIGNMENT / len(images))


def _smoothness(image: Image.Image) -> float:
    """The correlation of neighbouring pixels."""
    grey = np.asarray(image, np.float32)
    return 1 - np.mean(np.diff(grey) ** 2) / (2 * grey.var() + 1e-6)


def _plain_shares(image: Image.Image) -> list[np.floating]:
    """The shares of the border and of the whole image that have the border's usual grey."""
    grey = np.asarray(image, np.float32)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    usual, tolerance = np.median(border), 0.03 * np.ptp(grey)
    return [np.mean(np.abs(pixels - usual) <= tolerance) for pixels in (border, grey)]


def _colour(image: Image.Image) -> float:
    """How far the colours stray from one line, on which those of ink on paper all lie."""
    colours = np.asarray(image, np.float32).reshape(-1, 3)
    return np.sqrt(abs(np.linalg.eigvalsh(np.cov(colours.T))[1]))


def _alignment(greys: np.ndarray) -> float:
    """The mean correlation of two images' edges, less any even slope such as a sky's."""
    slopes = [(np.diff(greys, axis=axis), axis) for axis in (1, 2)]
    edges = [(slope - slope.mean(axis, keepdims=True)) for slope, axis in slopes]
    n = len(greys)
    total = unit_rows(np.hstack([edge.reshape(n, -1) for edge in edges])).sum(axis=0)
    return (total @ total - n) / max(n * (n - 1), 1)
