"""Tell series from images and from ordinary columns, by how their neighbouring values differ.

A *step* is the mean absolute difference between two sets of values. Along an ordered axis, the
step between neighbours is much smaller than that between values that lie far apart.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import Cells
from neurochaos.data.number_columns import as_numbers

LEAST_COLUMNS = 20
# Of the number columns. Smooth runs in a larger table are mostly families of derived features.
_LEAST_SHARE = 0.55
_SAMPLE_ROWS, _SAMPLE_PLACES = 48, 512
# These names make an axis whatever the values are: a vibration can look like pure noise.
_AXIS_NAME = re.compile(r"(?i)(t|time)[ _=]?[-\d.,]+|[-\d.,]+[ _]?(s|ms|hz|nm|cm-1|ppm)")
_NUMERALS = str.maketrans("", "", "0123456789.,+-")
# The most that the step between neighbouring columns may be of that between far ones. Columns
# with unrelated names need more proof than those that are numbered.
_NUMBERED_STEP, _NAMED_STEP = 0.75, 0.4
_MOST_LAG, _MOST_CHANGES_OF_SCALE = 4, 0.25
_FOREIGN_STEP, _NEIGHBOURHOOD = 4.0, 8
_THINNEST_IMAGE = 5


def time_axis(arrays: Sequence[np.ndarray]) -> int | None:
    """For matrices that are plainly series, the axis of time; None if they may be images."""
    shapes = np.array([array.shape for array in arrays])
    varies = np.ptp(shapes, axis=0) > 0
    if varies.all() or not shapes.all():
        return None
    axis = int(varies[1] if varies.any() else shapes[0, 1] >= shapes[0, 0])
    lines = np.hstack([array if axis else array.T for array in arrays]).astype(float)
    n_channels, aspect = len(lines), np.median(shapes[:, axis]) / len(lines)
    if n_channels < _THINNEST_IMAGE:
        return axis if aspect >= 3 or varies.any() or n_channels == 1 else None
    if (aspect < 1.5 and not varies.any()) or arrays[0].dtype in (np.uint8, np.bool_):
        return None
    times = spaced(lines.shape[1] - 1, 4 * _SAMPLE_PLACES)
    now = lines[:, times]
    along, across = _step(now, lines[:, times + 1]), _step(now[1:], now[:-1])
    far = _step(now, np.roll(now, n_channels // 2, axis=0))
    # An image is about as smooth down as across, where channels have little to do with each other.
    # Time seldom comes first, and upright things are smooth downwards, so that needs more proof.
    is_series = across > (2.5 if axis else 5) * along or (aspect >= 4 and across > 0.75 * far)
    return axis if is_series or np.isnan(lines).any() else None


def by_stem(cells: Cells, positions: Sequence[int]) -> list[list[int]]:
    """The columns in groups whose names differ only in their numbers, such as `x1` and `x2`."""
    if cells.are_numbers and not cells.has_header:
        return [list(positions)]
    names = "\0".join([cells.names[position] for position in positions])
    groups = defaultdict(list)
    for position, stem in zip(positions, names.translate(_NUMERALS).split("\0"), strict=False):
        groups[stem].append(position)
    return list(groups.values())


def find_axes(cells: Cells, free: list[int]) -> list[list[int]]:
    """The runs of number columns that are an ordered axis. Channels of one length stay together."""
    if len(free) < LEAST_COLUMNS or len(cells) < 2:
        return []
    numbers = free if cells.are_numbers else [at for at in free if as_numbers(cells, at)]
    groups = by_stem(cells, numbers)
    named = sorted(position for run in groups if len(run) < LEAST_COLUMNS for position in run)
    runs = [_axis(cells, run, _NUMBERED_STEP) for run in groups if len(run) >= LEAST_COLUMNS]
    by_length: dict[int, list[int]] = defaultdict(list)
    for run in runs:
        by_length[len(run)] += run
    axes = [run for run in (*by_length.values(), _axis(cells, named, _NAMED_STEP)) if run]
    return axes if sum(map(len, axes)) >= _LEAST_SHARE * len(numbers) else []


class _Run:
    """Some number columns, of which a sample of the rows is read as it is needed."""

    def __init__(self, cells: Cells, positions: Sequence[int]) -> None:
        self.cells, self.positions = cells, np.array(positions)
        self.spacing = int(np.diff(self.positions).min())  # over 1 where channels take turns
        self._rows = spaced(len(cells), _SAMPLE_ROWS)

    def sample(self, places: np.ndarray | slice) -> np.ndarray:
        """The values (columns, rows) at these places in the run."""
        columns, positions = self.cells.columns, self.positions[places]
        if isinstance(columns, np.ndarray) and self.cells.are_numbers:
            return columns[np.ix_(positions, self._rows)].astype(float)
        found = (as_numbers(self.cells, position) for position in positions.tolist())
        return np.array([column.values[self._rows] for column in found if column], dtype=float)

    def step(self, lag: int) -> float:
        """The step between columns this far apart in the table, where some may be left out."""
        positions, lag = self.positions, lag * self.spacing
        starts = spaced(len(positions), _SAMPLE_PLACES // 4)
        ends = np.minimum(positions.searchsorted(positions[starts] + lag), len(positions) - 1)
        is_pair = positions[ends] == positions[starts] + lag
        return _step(self.sample(starts[is_pair]), self.sample(ends[is_pair]))


@np.errstate(over="ignore", invalid="ignore")
def _axis(cells: Cells, positions: list[int], most_step: float) -> list[int]:
    """The columns, less any foreign ones at their ends, if they are an axis; or else none."""
    if len(positions) < LEAST_COLUMNS:
        return []
    if all(_AXIS_NAME.fullmatch(cells.names[position]) for position in positions):
        return positions
    whole, reach = _Run(cells, positions), min(len(positions) // 2, 3 * _NEIGHBOURHOOD)
    start = _count_foreign(whole.sample(np.s_[:reach]))
    stop = len(positions) - _count_foreign(whole.sample(np.s_[: -reach - 1 : -1]))
    run = _Run(cells, positions[start:stop])
    is_axis = stop - start >= LEAST_COLUMNS and _is_ordered(run, most_step) and not _is_picture(run)
    return positions[start:stop] if is_axis else []


def _count_foreign(columns: np.ndarray) -> int:
    """How many of the first columns, such as an age before a spectrum, lie far from the next."""
    steps = _steps(columns[1:], columns[:-1])
    for count in range(len(steps) - _NEIGHBOURHOOD, 0, -1):
        usual = steps[count : count + _NEIGHBOURHOOD].max()
        # The columns of a sharp peak lie far apart too, but not those that lead up to it.
        if min(steps[count - 1], np.median(steps[:count])) > _FOREIGN_STEP * usual > 0:
            return count
    return 0


def _is_ordered(run: _Run, most_step: float) -> bool:
    """Whether columns are like their neighbours or, as in a fast wave, like those just beyond."""
    places = spaced(len(run.positions) - _MOST_LAG, _SAMPLE_PLACES)
    here = run.sample(places)
    far = _step(here, np.roll(here, len(here) // 3, axis=0))
    for lag in range(1, _MOST_LAG + 1):
        beside = run.sample(places + lag)
        if _step(here, beside) < (most_step if lag == 1 else min(most_step, 0.6)) * far:
            # Measurements in different units change their scale from one column to the next.
            scales = np.array([_steps(side[:, 1:], side[:, :-1]) for side in (here, beside)])
            changes = np.mean(scales.max(axis=0) > 2 * scales.min(axis=0))
            return bool(changes < _MOST_CHANGES_OF_SCALE + 1 / here.shape[1])
    return False


def _is_picture(run: _Run) -> bool:
    """Whether the columns are an image's pixels, which are like those one line further on."""
    side = (np.ptp(run.positions) / run.spacing + 1) ** 0.5
    # The range of widths allows for oblong images, and for three colours.
    widths = range(max(round(0.55 * side), _THINNEST_IMAGE), round(1.8 * side) + 1)
    width = min(widths, key=run.step)
    # Unlike a wave, an image does not come back to the same values two lines further on.
    others = (0.75 * run.step(width // 2), 0.83 * run.step(2 * width), 3 * run.step(1))
    return run.step(width) < min(others)


def _steps(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The step between each line of `some` and that of `others`; infinite if no pair is known."""
    sizes = np.abs(some - others)
    is_known = np.isfinite(sizes)
    counts = is_known.sum(axis=-1)
    return np.where(counts, sizes.sum(axis=-1, where=is_known) / np.maximum(counts, 1), np.inf)


def _step(some: np.ndarray, others: np.ndarray) -> float:
    return float(_steps(some.ravel(), others.ravel()))
