"""What every kind of input provides."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.options import Options
from neurochaos.neurons.population import Population
from neurochaos.readout.views import View

Details = dict[str, Any]


class Encoder(ABC):
    """Turns the cells of one part into inputs, in two steps.

    `read` is the costly step. Its values depend on the row alone, and model files keep them for
    ever. `learn` is the cheap step, which sees all the rows and no label. Subclasses are frozen
    dataclasses, and their fields are what `learn` found.
    """

    keeps: ClassVar[str]  # what a model file keeps of such data, as `info` words it
    shown_as: ClassVar[str]  # what the summary calls such columns
    joins_columns: ClassVar[bool] = False  # whether one part may have several columns

    @classmethod
    @abstractmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        """The columns among `free` that look like this kind, as a list for each part."""

    @classmethod
    def plan(cls, cells: Cells, positions: list[int], options: Options) -> Details:
        """Decide how these columns, and the same columns of later data, are to be read."""
        return {}

    @classmethod
    @abstractmethod
    def read(
        cls,
        cells: Cells,
        positions: list[int],
        details: Details,
        options: Options,
        known: Values | None,
    ) -> Values:
        """The values of these columns. `known` are those of a model's examples, if there is one."""

    @classmethod
    @abstractmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        """Learn how to encode such values, from distinct rows."""

    @abstractmethod
    def encode(self, values: Values) -> np.ndarray:
        """The inputs (rows, width): centred, and mostly within 0.5 of 0."""

    @property
    @abstractmethod
    def views(self) -> list[View]:
        """The views that the inputs make, in order. Parts that give one name share that view."""

    @property
    def sources(self) -> np.ndarray | None:
        """For each input, its column among the part's; None if every input draws on them all."""
        return None

    def prototypes(self, class_names: list[str], options: Options) -> np.ndarray | None:
        """For each class, stimuli (classes, width) that its name suggests, if names can."""
        return None
