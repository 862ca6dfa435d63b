"""ChaosNet's hidden neuron, driven by the traces of two inputs.

Both traces are starts of one orbit. So the hidden neuron follows one path while both last, and
another once the shorter has ended; and since it feeds little back to itself, it soon forgets when
that was. Its firing count is then that of one shared path, plus a small table of corrections.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from neurochaos.neurons.firing import Firing
from neurochaos.neurons.maps import Map

_MAX_CORRECTIONS = 10_000_000
_STEPS_IN_CACHE = 400


@dataclass(frozen=True, eq=False)
class Coupling:
    """The hidden neuron's rate for each pair of steps of the input neuron ``firing``.

    If step ``i`` fires first, at ``n``, and the other at ``m``, the hidden neuron fires
    ``counts[m] + corrections[i, m - n]`` times. The last correction holds from there on.
    """

    firing: Firing
    counts: np.ndarray
    corrections: np.ndarray

    def respond(self, stimuli: np.ndarray) -> np.ndarray:
        """The rates (rows, columns / 2) for adjacent pairs among an even number of stimuli."""
        steps = self.firing.table.steps(stimuli)
        left, right = steps[:, ::2].astype(np.intp), steps[:, 1::2]
        if len(self.firing.times) > _STEPS_IN_CACHE:
            return self._rates(left, right)
        left *= len(self.firing.times)
        left += right
        return self._all_rates.take(left)

    def _rates(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        one, other = self.firing.times.take(left), self.firing.times.take(right)
        last, width = np.maximum(one, other), self.corrections.shape[1]
        cells = np.where(one < other, left, right) * width + np.minimum(abs(one - other), width - 1)
        return (self.counts.take(last) + self.corrections.take(cells)) / (last + 1)

    @cached_property
    def _all_rates(self) -> np.ndarray:
        steps = np.arange(len(self.firing.times))
        return self._rates(steps[:, None], steps)


def couple(firing: Firing, step: Map, hidden_q: float, coupling: float) -> Coupling:
    """Tabulate a hidden neuron that starts at ``hidden_q`` and feeds back ``coupling``."""
    # Rounded as in the authors' program, where the feedback is what the two weights leave of 1.
    weight = (1 - coupling) / 2
    feedback = 1 - (weight + weight)
    b = firing.b
    one, both = (weight * firing.orbit).tolist(), (2 * weight * firing.orbit).tolist()

    def follow(drive: list[float], t: int, state: float, count: int) -> Iterator[tuple[float, int]]:
        yield state, count
        for later in range(t + 1, len(drive)):
            potential = step(state, b)
            state, count = drive[later] + feedback * potential, count + (potential >= b)
            yield state, count

    start = both[0] + feedback * hidden_q
    together, alone = (list(follow(drive, 0, start, int(start >= b))) for drive in (both, one))
    rows = []
    for time in firing.times.tolist():
        row = []
        for t, (state, count) in enumerate(follow(one, time, *together[time]), time):
            row.append(count - alone[t][1])
            if state == alone[t][0]:
                break
        if len(row) * len(firing.times) > _MAX_CORRECTIONS:
            raise ValueError(
                f"With coupling={coupling} the hidden neuron forgets too slowly to be tabulated: "
                "use a smaller coupling or a larger epsilon."
            )
        rows.append(row)
    width = max(map(len, rows))
    corrections = np.array([row + row[-1:] * (width - len(row)) for row in rows], dtype=np.int32)
    return Coupling(firing, np.array([count for _, count in alone]), corrections)
