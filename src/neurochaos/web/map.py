"""The map: a dot for each row, in the shape and the colour of its class."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos._utils.shortening import shortened
from neurochaos.data.labels import UNLABELLED
from neurochaos.web.map_layout import lay_out
from neurochaos.web.marks import NO_CLASS, Mark, mark_of

_SIZE, _MARGIN = np.array([600, 420]), 16
_MOST_PLACED, _MOST_DRAWN, _MOST_LARGE = 12_000, 3000, 300
_FEW_DOTS = 150  # with more, each is drawn smaller
_LARGE = 1.5
_LONGEST_NAME = 22
_LETTER = np.array([0.021, 0.08])  # the part of a small map's width and height that one covers


@dataclass(frozen=True)
class Dots:
    """One SVG path for many dots, which is drawn at `scale`."""

    mark: Mark
    path: str
    scale: float
    is_labelled: bool


@dataclass(frozen=True)
class Drawing:
    """`names` are classes, each with its place as parts of the width and of the height."""

    layers: list[Dots]
    names: list[tuple[str, float, float]]
    n_dots: int


class Map:
    """The rows' places, which stay put as labels change. `points` gives rows as vectors."""

    def __init__(self, n_rows: int, points: Callable[[np.ndarray], np.ndarray]) -> None:
        placed = spaced(n_rows, _MOST_PLACED)
        self._places = np.full((n_rows, 2), np.nan)
        self._places[placed] = _MARGIN + lay_out(points(placed)) * (_SIZE - 2 * _MARGIN)
        self._placed, self._drawn = placed, placed[spaced(len(placed), _MOST_DRAWN)]

    def place(self, row: int) -> list[float] | None:
        """Where a row is, as parts of the width and of the height, if it is on the map."""
        return None if np.isnan(self._places[row, 0]) else (self._places[row] / _SIZE).tolist()

    def nearest(self, across: float, down: float) -> int:
        """The row of the dot that is nearest to such a place."""
        gaps = self._places[self._drawn] - _SIZE * [across, down]
        return int(self._drawn[np.hypot(*gaps.T).argmin()])

    def draw(self, classes: Sequence[str], codes: np.ndarray, labelled: np.ndarray) -> Drawing:
        """`codes` has each row's position in `classes`, and `labelled` rows stand out."""
        scale = round(float(np.clip((_FEW_DOTS / len(self._drawn)) ** 0.3, 0.45, 1.2)), 2)
        large = self._placed[labelled[self._placed]]
        groups = [(self._drawn, scale, False)]
        if len(large) <= _MOST_LARGE:
            groups.append((large, _LARGE, True))
        layers = [
            self._dots(rows[codes[rows] == code], code, size, is_labelled)
            for rows, size, is_labelled in groups
            for code in np.unique(codes[rows]).tolist()
        ]
        return Drawing(layers, self._names(classes, codes[self._drawn]), len(self._drawn))

    def _dots(self, rows: np.ndarray, code: int, scale: float, is_labelled: bool) -> Dots:
        mark = NO_CLASS if code == UNLABELLED else mark_of(code)
        places = np.rint(self._places[rows] / scale).astype(int).tolist()
        return Dots(mark, "".join(f"M{x} {y}{mark.shape}" for x, y in places), scale, is_labelled)

    def _names(self, classes: Sequence[str], codes: np.ndarray) -> list[tuple[str, float, float]]:
        """Each class's name above its most central dot, the largest first, if it has room."""
        names, boxes = [], np.empty((0, 2, 2))  # each box has its middle, then half its size
        counts = np.bincount(codes[codes != UNLABELLED])
        for code in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]:
            name = shortened(classes[code], _LONGEST_NAME)
            places = self._places[self._drawn[codes == code]] / _SIZE
            middle = places[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()]
            half = _LETTER * [len(name) + 2, 1] / 2
            middle = (middle - [0, half[1]]).clip(half, 1 - half)
            if (np.abs(middle - boxes[:, 0]) > half + boxes[:, 1]).any(axis=1).all():
                names.append((name, float(middle[0]), float(middle[1])))
                boxes = np.append(boxes, [[middle, half]], axis=0)
        return names
