"""The map: a dot for each row, in the shape and the colour of its class."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.labels import UNLABELLED
from neurochaos.web.map_layout import lay_out
from neurochaos.web.map_names import Name, place_names
from neurochaos.web.marks import NO_CLASS, Mark, mark_of

_SIZE, _MARGIN = np.array([600, 420]), 16
_MOST_PLACED, _MOST_DRAWN, _MOST_LARGE = 12_000, 3000, 300
_FEW_DOTS = 150  # with more, each is drawn smaller
_LARGE = 1.5


@dataclass(frozen=True)
class Dots:
    """One SVG path for many dots, which is drawn at `scale`."""

    mark: Mark
    path: str
    scale: float
    is_labelled: bool


@dataclass(frozen=True)
class Drawing:
    layers: list[Dots]
    names: list[Name]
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

    def within(self, corners: Sequence[float]) -> np.ndarray:
        """The rows between two such places, those nearest to the middle first."""
        low, high = np.sort(np.reshape(corners, (2, 2)), axis=0) * _SIZE
        rows = np.flatnonzero(((self._places >= low) & (self._places <= high)).all(axis=1))
        gaps = self._places[rows] - (low + high) / 2
        return rows[np.argsort(np.hypot(*gaps.T), kind="stable")]

    def draw(self, slots: Mapping[str, int], codes: np.ndarray, labelled: np.ndarray) -> Drawing:
        """`codes` has the slot of each row's class, and `labelled` rows stand out."""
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
        names = place_names(slots, codes[self._drawn], self._places[self._drawn], _SIZE)
        return Drawing(layers, names, len(self._drawn))

    def _dots(self, rows: np.ndarray, code: int, scale: float, is_labelled: bool) -> Dots:
        mark = NO_CLASS if code == UNLABELLED else mark_of(code)
        places = np.rint(self._places[rows] / scale).astype(int).tolist()
        return Dots(mark, "".join(f"M{x} {y}{mark.shape}" for x, y in places), scale, is_labelled)
