"""A layer: the neurons that a row's inputs drive, and the features read from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from neurochaos._utils.blocks import BLOCK_VALUES, row_blocks
from neurochaos.neurons.features import check_features, step_features
from neurochaos.neurons.firing import Firing
from neurochaos.neurons.neuron import Neuron
from neurochaos.neurons.table import ResponseTable
from neurochaos.neurons.thousandths import STARTS, ThousandthsTable

_STEPS_IN_CACHE = 20_000


@dataclass(frozen=True, eq=False)
class Layer:
    """One neuron that all inputs share, or one for each input."""

    neurons: list[Firing]
    features: tuple[str, ...]

    @cached_property
    def table(self) -> ResponseTable:
        return self._table_of(self.neurons)

    def fill(self, stimuli: np.ndarray, features: np.ndarray) -> None:
        """Write the ``features`` (rows, features, inputs) of stimuli (rows, inputs)."""
        for columns, table in self._runs:
            run = np.ascontiguousarray(stimuli[:, columns])
            if isinstance(table, ThousandthsTable):
                table.fill(run, features[:, :, columns])
            else:
                features[:, :, columns] = table.respond(run).swapaxes(1, 2)

    @property
    def block_values(self) -> int:
        """How many stimuli to give ``fill`` at a time."""
        return BLOCK_VALUES * len(self._runs)

    @cached_property
    def _runs(self) -> list[tuple[slice, ResponseTable]]:
        """Runs of inputs, each with a table that is small enough to stay in the cache."""
        most_steps = max(len(neuron.starts) for neuron in self.neurons)
        runs = row_blocks(len(self.neurons), most_steps, _STEPS_IN_CACHE)
        if len(runs) == 1:
            return [(slice(None), self.table)]
        return [(run, self._table_of(self.neurons[run])) for run in runs]

    def _table_of(self, neurons: list[Firing]) -> ResponseTable:
        values = [step_features(neuron, self.features) for neuron in neurons]
        starts = [neuron.starts for neuron in neurons]
        is_even = len(starts) == 1 and np.array_equal(starts[0], STARTS)
        return (ThousandthsTable if is_even else ResponseTable)(starts, np.vstack(values))


def build_layer(n_inputs: int, features: str | Iterable[str], **parameters: Any) -> Layer:
    """A layer from ``Neuron``'s parameters, each one value or one for each input."""
    names = check_features(features)
    varied = {name: list(value) for name, value in parameters.items() if np.ndim(value) == 1}
    for name, values in varied.items():
        if len(values) != n_inputs:
            raise ValueError(
                f"{name} must be one value, or one for each of the {n_inputs} inputs; "
                f"got {len(values)}."
            )
    if not varied:
        return Layer([Neuron(**parameters).firing], names)
    settings = list(zip(*varied.values(), strict=True))
    built: dict[tuple[Any, ...], Firing] = {}
    for position, setting in enumerate(settings):
        if setting not in built:
            try:
                chosen = dict(zip(varied, setting, strict=True))
                built[setting] = Neuron(**parameters | chosen).firing
            except ValueError as error:
                raise type(error)(f"The neuron of input {position}: {error}") from None
    return Layer([built[setting] for setting in settings], names)
