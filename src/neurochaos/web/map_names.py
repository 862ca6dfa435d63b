"""Write the classes' names on the map, each beside its own dots and over no other class.

Sizes are in the map's own units, so names grow and shrink with it.
"""

import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos._utils.wording import shortened
from neurochaos.data.labels import UNLABELLED

_HEIGHT = 19  # the size of the font in shared.css
_DOT = 4  # its radius
_USUAL_LENGTH, _LONGEST = 22, 44
_MOST_NAMES, _TRIED_DOTS = 20, 8
_STRAYS = 0.1  # dots of other classes that a name may cover, for each of its own


@dataclass(frozen=True)
class Name:
    """A text, with the place of its middle and the most that it measures across."""

    text: str
    x: float
    y: float
    width: float


def place_names(
    slots: Mapping[str, int], codes: np.ndarray, places: np.ndarray, size: np.ndarray
) -> list[Name]:
    """The largest classes first. One that has no room is left to the table of classes."""
    classes = {slot: name for name, slot in slots.items()}
    codes, places = codes[codes != UNLABELLED], places[codes != UNLABELLED]
    counts = np.bincount(codes)
    names: list[Name] = []
    for code in np.argsort(-counts, kind="stable")[: min(np.count_nonzero(counts), _MOST_NAMES)]:
        text = _distinct(classes[code], slots)
        half = np.array([_width(text), _HEIGHT]) / 2 + _DOT
        if not text or (2 * half > size).any():
            continue
        own, others = places[codes == code], places[codes != code]
        middles = _candidates(own, half).clip(half, size - half)
        fits = _covered(others, middles, half) <= _STRAYS * _covered(own, middles, half)
        for name in names:
            reach = half + np.array([name.width, _HEIGHT]) / 2
            fits &= (np.abs(middles - [name.x, name.y]) > reach).any(axis=1)
        if fits.any():
            x, y = middles[fits.argmax()].tolist()
            names.append(Name(text, x, y, _width(text)))
    return names


def _distinct(name: str, names: Collection[str]) -> str:
    """The name, shortened as far as leaves it unlike the others, or "" if it is too long so."""
    for length in range(_USUAL_LENGTH, _LONGEST + 1):
        text = shortened(name, length)
        if text == name or sum(shortened(other, length) == text for other in names) == 1:
            return text
    return ""


def _width(text: str) -> float:
    """A generous guess, as the font is the reader's."""

    def ems(letter: str) -> float:
        if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
            return 1.05
        return 0.8 if letter.isupper() else 0.64

    return _HEIGHT * sum(map(ems, text))


def _candidates(own: np.ndarray, half: np.ndarray) -> np.ndarray:
    """Middles above, below and beside some of a class's dots, the most central dots first."""
    order = np.abs(own - np.median(own, axis=0)).sum(axis=1).argsort(kind="stable")
    central = order[: max(1, 3 * len(order) // 4)]
    dots = own[central[spaced(len(central), _TRIED_DOTS)]]
    return (dots[:, None] + half * [[0, -1], [0, 1], [1, 0], [-1, 0]]).reshape(-1, 2)


def _covered(dots: np.ndarray, middles: np.ndarray, half: np.ndarray) -> np.ndarray:
    """How many dots lie under a box at each of the middles."""
    across, down = (np.abs(dots[:, axis] - middles[:, [axis]]) < half[axis] for axis in (0, 1))
    return np.count_nonzero(across & down, axis=1)
