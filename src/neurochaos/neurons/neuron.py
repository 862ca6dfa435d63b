"""One chaotic neuron."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from neurochaos._utils.blocks import run_blocks
from neurochaos.neurons.firing import MIN_EPSILON, Firing, OrbitError, cover
from neurochaos.neurons.maps import MapLike, iterate, resolve

PAPER_Q, PAPER_B, PAPER_EPSILON = 0.23, 0.467354, 0.05


@dataclass(frozen=True)
class Neuron:
    """A neuron that fires along a chaotic orbit until it comes near its stimulus.

    Parameters
    ----------
    q : float in (0, 1)
        The first point of the orbit.
    b : float in (0, 1)
        The map's skew, and the threshold of the firing rate.
    epsilon : float in [0.00001, 1)
        How near the orbit must come to the stimulus.
    map : {"tent", "binary", "logistic"} or callable
        A function is called as ``f(x, b)``, or ``f(x)``, on floats, and must stay in [0, 1].

    Raises
    ------
    ValueError
        If a parameter is out of range, or some stimulus in [0, 1] would never fire.

    Examples
    --------
    >>> Neuron().firing_time([0.1, 0.9, 0.4, 0.6]).tolist()
    [3, 6, 5, 8]
    >>> Neuron().trace(0.1).round(3).tolist()
    [0.23, 0.492, 0.953]
    """

    q: float = PAPER_Q
    b: float = PAPER_B
    epsilon: float = PAPER_EPSILON
    map: MapLike = "tent"
    firing: Firing = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        try:
            firing = fire(self.q, self.b, self.epsilon, self.map)
        except OrbitError as error:
            raise OrbitError(
                f"The orbit of q={self.q}, b={self.b} at epsilon={self.epsilon} {error}, so some "
                f"stimuli would never fire. {self._cure()}"
            ) from None
        object.__setattr__(self, "firing", firing)

    def orbit(self, n: int) -> np.ndarray:
        """The first ``n`` points of the orbit, starting with ``q``."""
        if not isinstance(n, Integral) or n < 0:
            raise ValueError(f"n must be a whole number, 0 or more; got {n!r}.")
        q = float(self.q)
        return np.array([q, *iterate(resolve(self.map), q, float(self.b), n - 1)])[:n]

    def trace(self, stimulus: float) -> np.ndarray:
        """The points before the one that comes near ``stimulus``: as many as its firing time."""
        if np.ndim(stimulus):
            raise ValueError(f"trace takes one stimulus; got shape {np.shape(stimulus)}.")
        return self.firing.orbit[: self.firing_time(stimulus)].copy()

    def firing_time(self, stimuli: ArrayLike) -> np.ndarray:
        """The first ``t`` with ``abs(stimulus - orbit[t]) < epsilon``, for stimuli of any shape."""
        if np.iscomplexobj(stimuli):
            raise ValueError("Stimuli must be real numbers in [0, 1]; got complex ones.")
        values = np.asarray(stimuli, dtype=np.float64)
        column = values.reshape(-1, 1)
        times = np.empty(column.shape, dtype=np.intp)
        table = self.firing.table

        def fill(rows: slice) -> None:
            for extreme in (column[rows].min(), column[rows].max()):
                if not 0 <= extreme <= 1:
                    found = "NaN" if np.isnan(extreme) else extreme
                    raise ValueError(f"Stimuli must be numbers in [0, 1]; got {found}.")
            times[rows] = table.respond(column[rows])[..., 0]

        run_blocks(fill, *column.shape)
        return times.reshape(values.shape)[()]

    def _cure(self) -> str:
        epsilon = float(self.epsilon)
        for q, b in _nearby(float(self.q), float(self.b)):
            try:
                cover(resolve(self.map), q, b, epsilon, limit=round(30 / epsilon) + 10_000)
            except OrbitError:
                continue
            changed = [("q", q)] * (q != self.q) + [("b", b)] * (b != self.b)
            return f"Try {' and '.join(f'{name}={value}' for name, value in changed)}."
        return "No nearby q or b works either: use a larger epsilon or another map."


def fire(q: float, b: float, epsilon: float, map: MapLike) -> Firing:
    """Check the parameters and cover [0, 1], without spending time on advice if that fails."""
    for name, value in (("q", q), ("b", b), ("epsilon", epsilon)):
        if not isinstance(value, Real) or not 0 < value < 1:
            raise ValueError(f"{name} must be a number strictly between 0 and 1; got {value!r}.")
    if epsilon < MIN_EPSILON:
        raise ValueError(f"epsilon must be at least {MIN_EPSILON:g}; got {epsilon!r}.")
    return cover(resolve(map), float(q), float(b), float(epsilon))


def _nearby(q: float, b: float) -> Iterator[tuple[float, float]]:
    def inwards(value: float, distance: float) -> float:
        return round(value + (distance if value < 0.5 else -distance), 6)

    for distance in (0.001, 0.013, 0.11):
        yield inwards(q, distance), b
        yield q, inwards(b, distance)
    yield inwards(q, 0.013), inwards(b, 0.11)
