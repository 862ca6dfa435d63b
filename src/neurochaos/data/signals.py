"""Series of any length, with gaps. Each is an array (channels, length) with NaN in its gaps.

In a recording, whole numbers are no channel if their name ends in `label`, `class`, `target`, `id`,
`subject`, `participant`, `user` or `trial`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.cells import NameIndex, objects
from neurochaos.data.spelling import words

MAX_LENGTH, MAX_CHANNELS, MAX_SAMPLES = 200_000, 512, 5_000_000
_LARGEST = 1e100
_BOOKKEEPING_WORDS = frozenset(words("class id label participant subject target trial user"))
_AXIS_WORDS = frozenset(
    words("date datetime elapsed epoch frame index millis ms s sample sec seconds step t time")
    + words("timestamp cm freq frequency hz mass mz nm ppm shift wavelength wavenumber")
)


def as_recording(columns: dict[str, np.ndarray], has_names: bool) -> np.ndarray:
    """The number columns of one recording's table, without its times, labels and ids.

    The result has a field for each channel if they have names, and is (channels, length) if not.
    `axes_of` gives the columns that were taken for its axis.
    """
    columns = {name: own for name, own in columns.items() if not np.isnan(own).all()}
    channels = {name: own for name, own in columns.items() if not _is_bookkeeping(name, own)}
    if not channels:
        raise ValueError("it has no column of measurements")
    first, times = next(iter(columns.items()))
    if len(times) == 1:  # the samples stand side by side
        return np.concatenate(list(channels.values()))[None]
    axes = [name for name in channels if _AXIS_WORDS.intersection(words(name)[:1])]
    axes = [name for name in axes if _runs_one_way(columns[name], may_pause=True)]
    # Beside a named axis, a first column that only rises is a channel, unless it is as even.
    if (
        first not in axes
        and _runs_one_way(times, may_pause=False)
        and (not axes or _is_even(times))
    ):
        axes.append(first)
    if set(axes) >= set(channels):  # an axis needs a signal, so the last column is one
        axes = [name for name in axes if name != list(channels)[-1]]
    channels = {name: own for name, own in channels.items() if name not in axes}
    # Some instruments write a spectrum from its far end.
    is_reversed = bool(axes) and np.nanargmax(columns[axes[0]]) < np.nanargmin(columns[axes[0]])
    samples = np.array(list(channels.values()), dtype=float)[:, :: -1 if is_reversed else 1]
    along = columns[axes[0]][:: -1 if is_reversed else 1] if axes else np.empty(0)
    metadata = {"axes": axes, "ticks": along[tick_places(len(along))].tolist()}
    if not has_names:
        return samples.view(np.dtype(float, metadata=metadata))
    fields = np.dtype([(name, float) for name in channels], metadata=metadata)
    return samples.T.copy().view(fields)[:, 0]


def axes_of(array: np.ndarray) -> list[str]:
    """The columns that `as_recording` left out of this array as its axis."""
    return array.dtype.metadata.get("axes", []) if array.dtype.metadata else []


def tick_places(length: int) -> list[int]:
    """The first, the middle and the last position of an axis."""
    return [0, (length - 1) // 2, length - 1] if length else []


def ticks_of(array: np.ndarray) -> list[float]:
    """The values of a recording's axis at `tick_places`, if it has an axis."""
    return array.dtype.metadata.get("ticks", []) if array.dtype.metadata else []


def _is_bookkeeping(name: str, values: np.ndarray) -> bool:
    """Whether it is a column such as `subject_id`, and not one such as `user_acceleration`."""
    return not _BOOKKEEPING_WORDS.isdisjoint(words(name)[-1:]) and not np.any(
        np.modf(values)[0] > 0
    )


def _runs_one_way(values: np.ndarray, may_pause: bool) -> bool:
    """Whether the values rise or fall throughout. A coarse clock pauses between its ticks."""
    steps = np.diff(values[~np.isnan(values)])
    n_pauses = np.sum(steps == 0) if may_pause else 0
    return bool(max(np.sum(steps > 0), np.sum(steps < 0)) + n_pauses > 0.95 * len(steps))


def _is_even(values: np.ndarray) -> bool:
    """Whether the steps are alike, as those of a count or a clock are."""
    steps = np.diff(values[~np.isnan(values)])
    return bool(steps.std() < 0.1 * abs(steps.mean()))


def as_series(array: np.ndarray, names: Sequence[str] = ()) -> np.ndarray:
    """An array (length,) or (channels, length), or a recording with these channels, as a series."""
    if fields := array.dtype.names:
        array = np.array([array[field] for field in _match_channels(fields, names)])
    elif array.dtype.metadata:
        array = array.view(array.dtype.str)  # a model file cannot keep metadata
    if array.ndim > 2:
        raise ValueError(
            f"A signal must have shape (length,) or (channels, length); got {array.shape}."
        )
    return split_stack(np.atleast_2d(array)[None])[0]


def _match_channels(fields: Sequence[str], names: Sequence[str]) -> Sequence[str]:
    """The fields that hold the named channels. A lone channel may have any name."""
    if not names or len(fields) == len(names) == 1:
        return fields
    found = [fields[at] for at in map(NameIndex(fields).find, names) if at is not None]
    if len(found) < len(names):
        raise ValueError(f"its columns are {listing(fields)}, and not {listing(names)}")
    return found


def split_stack(stack: np.ndarray) -> np.ndarray:
    """An array (rows, channels, length) as an object array of series. Infinity is a gap."""
    _check_shape(*stack.shape[1:])
    try:
        stack = stack.astype(
            float, order="C", casting="unsafe" if stack.dtype == object else "same_kind"
        )
    except (TypeError, ValueError):
        raise ValueError("A signal must hold real numbers, with NaN in its gaps.") from None
    is_measured = np.abs(stack) < _LARGEST
    if is_measured.all():
        return objects(list(stack))
    stack[~is_measured] = np.nan
    lengths = (is_measured.any(axis=1) * np.arange(1, stack.shape[2] + 1)).max(axis=1)
    return objects([row[:, :length] for row, length in zip(stack, lengths, strict=True)])


def _check_shape(n_channels: int, length: int) -> None:
    if length > MAX_LENGTH or n_channels * length > MAX_SAMPLES:
        raise ValueError(
            f"A signal has {n_channels:,} channel(s) of {length:,} samples; the limits are "
            f"{MAX_LENGTH:,} samples a channel and {MAX_SAMPLES:,} in all: cut it into shorter "
            "pieces, or keep fewer samples."
        )
    if n_channels > MAX_CHANNELS:
        raise ValueError(
            f"A signal has {n_channels:,} channels; the limit is {MAX_CHANNELS}: put time last, "
            "as in (rows, channels, length)."
        )


def by_length(series: np.ndarray) -> Iterator[tuple[list[int], np.ndarray]]:
    """For each length but 0, the rows that have it, and their stack with its gaps bridged."""
    groups = defaultdict(list)
    for row, own in enumerate(series):
        groups[own.shape[1]].append(row)
    for length, rows in groups.items():
        if length:
            yield rows, _bridge_gaps(np.array(series[rows].tolist(), dtype=float))


def _bridge_gaps(stack: np.ndarray) -> np.ndarray:
    """Draw a straight line across each gap. A channel with no sample at all stays NaN."""
    gaps, times = np.isnan(stack), np.arange(stack.shape[2])
    for line in zip(*np.nonzero(gaps.any(axis=2) & ~gaps.all(axis=2)), strict=True):
        known = ~gaps[line]
        stack[line] = np.interp(times, times[known], stack[line][known])
    return stack


def stretch(stack: np.ndarray, length: int) -> np.ndarray:
    """The last axis at another length."""
    before = stack.shape[-1]
    return stack if before == length else means_between(stack, np.linspace(0, before, length + 1))


def means_between(stack: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """The means along the last axis from each edge to the next. An edge may split a sample."""
    whole = np.minimum(edges.astype(np.intp), stack.shape[-1] - 1)
    sums = stack.cumsum(axis=-1, dtype=float)[..., whole] - stack[..., whole] * (whole + 1 - edges)
    return (np.diff(sums) / np.diff(edges)).astype(stack.dtype)
