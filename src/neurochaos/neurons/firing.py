"""A neuron's firing time as an exact step function of the stimulus."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos.neurons.maps import Map, iterate
from neurochaos.neurons.table import ResponseTable

MIN_EPSILON = 1e-5
_SHORT_RUNS = 50_000  # up to this length in all, runs are quickest to read one by one
_NEARBY_FLOATS = np.arange(-2, 3)[:, None]


class OrbitError(ValueError):
    """An orbit never comes within ``epsilon`` of some stimuli, so they have no firing time."""


@dataclass(frozen=True, eq=False)
class Firing:
    """Stimuli from ``starts[i]`` up to ``starts[i + 1]`` fire at ``times[i]``.

    ``orbit`` holds every point that some stimulus needs; ``b`` is the threshold of the rate.
    """

    orbit: np.ndarray
    starts: np.ndarray
    times: np.ndarray
    b: float

    @cached_property
    def table(self) -> ResponseTable:
        """Looks up the firing time."""
        return ResponseTable([self.starts], self.times[:, None])


def cover(step: Map, q: float, b: float, epsilon: float, limit: int | None = None) -> Firing:
    """Follow the orbit of ``q`` until every stimulus in [0, 1] has fired, or to `limit` points."""
    limit = limit or max(1_000_000, round(50 / epsilon))
    orbit = np.array([q])
    # About what uniformly random points need.
    length = round((4 - math.log(epsilon)) / (2 * epsilon)) + 16
    while True:
        more = iterate(step, float(orbit[-1]), b, min(length, limit) - len(orbit))
        orbit = np.concatenate([orbit, np.array(more, dtype=np.float64)])
        points, times = _first_visits(orbit)
        if not 0 <= points[0] <= points[-1] <= 1:
            t = int(np.argmin((orbit >= 0) & (orbit <= 1)))
            raise OrbitError(f"leaves [0, 1] at step {t}, where it is {orbit[t]}")
        enter, leave = _neighbourhoods(points, epsilon)
        if enter[0] == 0 and leave[-1] > 1 and (enter[1:] <= leave[:-1]).all():
            starts, times = _first_arrivals(enter, leave, times)
            return Firing(orbit[: times.max() + 1].copy(), starts, times, b)
        if len(points) < len(orbit):
            raise OrbitError(_describe_collapse(orbit, len(points)))
        if len(orbit) >= limit:
            raise OrbitError(f"does not cover [0, 1] within the limit of {limit:,} steps")
        length *= 3


def _first_visits(orbit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted distinct points, and when each first comes. Few orbits need the slower way."""
    times = orbit.argsort()
    points = orbit[times]
    repeats = (points[1:] == points[:-1]).any()
    return np.unique(orbit, return_index=True) if repeats else (points, times)


def _describe_collapse(orbit: np.ndarray, n_distinct: int) -> str:
    start = int(np.argmax(orbit == orbit[n_distinct]))
    period = n_distinct - start
    end = f"the fixed point {orbit[start]:g}" if period == 1 else f"a cycle of {period} points"
    return f"collapses to {end} at step {start}, before it covers [0, 1]"


def _neighbourhoods(points: np.ndarray, epsilon: float) -> tuple[np.ndarray, np.ndarray]:
    """The floats ``enter <= s < leave`` for which ``abs(s - point) < epsilon``, from 0 up."""
    # The difference rounds up to epsilon from half a float below it. Allowing for that puts
    # each guess within two floats of the edge, even near 0, where floats are far denser.
    half_gap = (epsilon - math.nextafter(epsilon, 0)) / 2
    below = _floats_around(points - epsilon + half_gap)
    above = _floats_around(points + epsilon - half_gap)
    enter = np.where(points - below < epsilon, below, np.inf).min(axis=0)
    leave = np.where(above - points >= epsilon, above, np.inf).min(axis=0)
    return enter, leave


def _floats_around(guesses: np.ndarray) -> np.ndarray:
    return np.maximum(np.maximum(guesses, 0).view(np.int64) + _NEARBY_FLOATS, 0).view(np.float64)


def _first_arrivals(
    enter: np.ndarray, leave: np.ndarray, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Where the earliest time among the sorted neighbourhoods changes, and that time."""
    starts = np.sort(np.concatenate([enter, leave[leave <= 1]]))
    first = leave.searchsorted(starts, "right")
    earliest = _least_in_runs(times, first, enter.searchsorted(starts, "right"))
    changes = np.concatenate([[True], earliest[1:] != earliest[:-1]])
    return starts[changes], earliest[changes]


def _least_in_runs(times: np.ndarray, first: np.ndarray, end: np.ndarray) -> np.ndarray:
    """The least of each ``times[first:end]``."""
    count = end - first
    if count.sum() < _SHORT_RUNS:
        bounds = np.array([first, end]).T.ravel()
        return np.minimum.reduceat(np.concatenate([times, times[:1]]), bounds)[::2]
    # `times[i]` is the least of `span` neighbours, and two spans cover a run under twice as long.
    least = np.empty(len(first), dtype=np.intp)
    for power in range(int(count.max()).bit_length()):
        span = 1 << power
        runs = (count >> power == 1).nonzero()[0]
        least[runs] = np.minimum(times[first[runs]], times[end[runs] - span])
        times = np.minimum(times[:-span], times[span:])
    return least
