"""Signals: traces, spectra and other series, of one channel or several."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import Cells, objects
from neurochaos.data.dataset import Values
from neurochaos.data.media import read_each
from neurochaos.data.options import Options
from neurochaos.data.signals import as_series, axes_of, split_stack
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.number.encoder import NumberEncoder
from neurochaos.encoders.signal.detection import by_stem, find_axes, time_axis
from neurochaos.encoders.signal.views import SeriesScale
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

# Most inputs are responses already. Faults are often rare, so the classes are not balanced.
SIGNALS = replace(
    EMBEDDINGS,
    neurons=False,
    pool_sharpness=0.3,
    pool_linear=1.0,
    balance=0.0,
    temperature=4.2,
    pool_discount=0.6,
)
_SAMPLE = 32
_MOST_WEIGHT = 10.0


@dataclass(frozen=True, eq=False)
class SignalEncoder(Encoder):
    """`weight` is what the signal counts for beside a table's other columns."""

    keeps = "their signals"
    shown_as = "a signal"
    form = "signal"
    joins_columns = True

    scale: SeriesScale
    weight: float

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        # A table from a file has only text and numbers, and making each column of it is slow.
        has_arrays = isinstance(cells.columns, list)
        arrays = [[at] for at in free if has_arrays and _holds_series(cells, at)]
        return arrays + find_axes(cells, free)

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        """A run of columns has the places of each channel; arrays have their layout and axes."""
        cells, positions = part.cells, part.positions
        if all(map(cells.is_plain, positions)) and len(positions) > 1:
            return _plan_columns(part)
        arrays = _sample(cells, positions[0])
        if len(positions) > 1 or not arrays:
            raise ValueError(
                f"{cells.names[positions[0]]!r} in {cells.origin} cannot be read as a signal: give "
                "a run of number columns, one column of arrays, or a folder of CSV files."
            )
        axes = dict.fromkeys(name for array in arrays for name in axes_of(array))
        return {**_plan_arrays(arrays), "axes": list(axes)}

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        if "places" in details:
            numbers = NumberEncoder.read(part, details, None)["numbers"]
            return {"series": split_stack(numbers[:, details["places"]])}
        column, n_channels = part.first, details["n_channels"]
        if column.ndim == 3:
            series = split_stack(column.mT if details["time_first"] else column)
            _check_channels(series[0], n_channels)
            return {"series": series}
        read, nothing = partial(_read_one, details=details), np.empty((n_channels, 0))
        return {"series": objects(read_each(part.cells, part.positions[0], read, nothing))}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        return cls(SeriesScale.learn(values["series"], population), details.get("weight", 2.0))

    def encode(self, values: Values) -> np.ndarray:
        return self.scale.inputs(values["series"])

    @property
    def views(self) -> list[View]:
        return self.scale.views("signal", SIGNALS, self.weight)

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        return {"series": values["series"]}


def _sample(cells: Cells, position: int) -> list[np.ndarray]:
    """Some of the column's cells that are arrays."""
    column = cells.columns[position]
    if column.ndim == 1 and column.dtype == object:
        column = column[[isinstance(item, np.ndarray) and item.size > 0 for item in column]]
    elif column.ndim == 1:
        return []
    return [column[row] for row in spaced(len(column), _SAMPLE)]


def _holds_series(cells: Cells, position: int) -> bool:
    arrays = [] if cells.is_plain(position) else _sample(cells, position)
    if not arrays or not all(a.dtype.kind in "biuf" or a.dtype.names for a in arrays):
        return False
    axes = {array.ndim for array in arrays}
    return axes == {1} or (axes == {2} and time_axis(arrays) is not None)


def _plan_arrays(arrays: list[np.ndarray]) -> Details:
    if named := Counter(array.dtype.names for array in arrays if array.dtype.names):
        names = named.most_common(1)[0][0]
        return {"names": list(names), "n_channels": len(names), "time_first": False}
    matrices = [array for array in arrays if array.ndim == 2]
    time_first = bool(matrices) and time_axis(matrices) == 0
    counts = Counter(len(np.atleast_2d(a.T if time_first else a)) for a in arrays)
    return {"names": [], "n_channels": counts.most_common(1)[0][0], "time_first": time_first}


def _plan_columns(part: PartCells) -> Details:
    cells, positions = part.cells, part.positions
    channels = by_stem(cells, positions)
    if len(set(map(len, channels))) > 1 or len(channels[0]) < 4:
        channels = [positions]
    place_of = {position: place for place, position in enumerate(positions)}
    # The signal starts with the say that its columns would have in a plain table.
    n_others = max(len(cells.names) - len(positions), 1)
    return {
        **NumberEncoder.plan(part),
        "places": [[place_of[position] for position in channel] for channel in channels],
        "weight": min(len(positions) / n_others, _MOST_WEIGHT),
    }


def _read_one(item: Any, details: Details) -> np.ndarray:
    if not isinstance(item, np.ndarray):
        raise ValueError("it is not a signal")
    series = as_series(item.T if details["time_first"] else item, details["names"])
    _check_channels(series, details["n_channels"])
    return series


def _check_channels(series: np.ndarray, n_channels: int) -> None:
    if len(series) != n_channels:
        raise ValueError(
            f"A signal has {len(series)} channel(s) where the model's have {n_channels}: give all "
            "the same channels, along the same axis."
        )
