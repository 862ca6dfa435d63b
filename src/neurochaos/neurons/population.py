"""Many neurons that share one stimulus, read as a few numbers.

Over many ``q``, near stimuli tend to share a firing time and far ones do not. Each firing time
of each neuron gets a few weights, chosen so that the inner product of two stimuli's summed
weights follows the share of neurons on which they agree. That sum is again a step function.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from neurochaos.neurons.firing import Firing, OrbitError
from neurochaos.neurons.maps import MapLike
from neurochaos.neurons.neuron import PAPER_B, fire
from neurochaos.neurons.table import ResponseTable

N_NEURONS, N_COMPONENTS, EPSILON = 128, 3, 0.25
N_PROBES = 128
FINE_COMPONENTS = 6


@dataclass(frozen=True, eq=False)
class Population:
    """The response ``values[i]`` to stimuli from ``starts[i]`` up to ``starts[i + 1]``."""

    starts: np.ndarray
    values: np.ndarray
    epsilon: float

    def respond(self, drive: np.ndarray) -> np.ndarray:
        """The responses (rows, columns, components) to a drive in [-1, 1], in its float type."""
        stimuli = _stimuli(drive, self.epsilon)
        values = self.values.astype(drive.dtype, copy=False)
        return values.take(self._table.steps(stimuli), axis=0)

    @cached_property
    def _table(self) -> ResponseTable:
        return ResponseTable([self.starts], self.values)


def build_population(
    n_neurons: int, n_components: int, b: float, epsilon: float, maps: Sequence[MapLike]
) -> Population:
    """Neurons with evenly spaced ``q`` that take the maps in turn, less any that collapse."""
    neurons = []
    for position in range(n_neurons):
        try:
            q = (position + 0.5) / n_neurons
            neurons.append(fire(q, b, epsilon, maps[position % len(maps)]))
        except OrbitError as error:
            if position + 1 - len(neurons) > min(n_neurons / 2, 32):
                raise OrbitError(
                    f"Too many of the population's orbits fail: that of q={q:g}, b={b} {error}. "
                    "Use another b, or a larger epsilon."
                ) from None
    weights = _step_weights(neurons, n_components, epsilon)
    starts = np.concatenate([neuron.starts for neuron in neurons])
    jumps = np.vstack([np.diff(steps, axis=0, prepend=0) for steps in weights])
    order = np.argsort(starts, kind="stable")
    last_at_start = np.diff(starts[order], append=2) > 0
    values = jumps[order].cumsum(axis=0)[last_at_start]
    return Population(starts[order][last_at_start], values, epsilon)


# For named maps only: a user's function may change, or have no hash.
shared_population = lru_cache(maxsize=8)(build_population)


def default_population() -> Population:
    """The population of ``NeurochaosClassifier``."""
    return shared_population(N_NEURONS, N_COMPONENTS, PAPER_B, EPSILON, ("tent",))


def fine_population() -> Population:
    """The same neurons, read closely enough to keep the sharp peak of their agreement."""
    return shared_population(N_NEURONS, FINE_COMPONENTS, PAPER_B, EPSILON, ("tent",))


def _stimuli(drive: np.ndarray, epsilon: float) -> np.ndarray:
    # Within epsilon of an end, a stimulus has fewer neighbours than elsewhere, and fires later.
    stimuli = np.multiply(drive, 0.5 - epsilon, dtype=np.float64, order="C")
    stimuli += 0.5
    return stimuli


def _step_weights(neurons: list[Firing], n_components: int, epsilon: float) -> list[np.ndarray]:
    """Kernel principal components of agreement, as weights on each neuron's steps."""
    probes = _stimuli(np.linspace(-1, 1, N_PROBES), epsilon)
    steps = [neuron.starts.searchsorted(probes, "right") - 1 for neuron in neurons]
    agreement = np.mean([step[:, None] == step for step in steps], axis=0)
    agreement -= agreement.mean(axis=0)
    agreement -= agreement.mean(axis=1, keepdims=True)
    strengths, shapes = np.linalg.eigh(agreement)
    strengths, shapes = strengths[::-1][:n_components], shapes[:, ::-1][:, :n_components]
    # A few neurons have fewer components than were asked for; the rest are 0.
    scales = np.where(strengths > 1e-9, strengths, np.inf) ** -0.5
    shapes = shapes * np.where(shapes[-1] < 0, -scales, scales)
    weights = []
    for neuron, step in zip(neurons, steps, strict=True):
        sums = np.zeros((len(neuron.starts), n_components))
        np.add.at(sums, step, shapes)
        weights.append((sums - sums[step].mean(axis=0)) / len(neurons))
    return weights
