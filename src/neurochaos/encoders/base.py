"""What every kind of input provides."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, Self

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Values
from neurochaos.data.options import Options
from neurochaos.encoders.drift import Fault
from neurochaos.neurons.population import Population
from neurochaos.readout.views import View

Details = dict[str, Any]
Form = Literal["cells", "numbers", "text", "document", "picture", "signal", "sound"]


@dataclass(frozen=True, eq=False)
class PartCells:
    """The columns of one part, at these `positions` among all the cells."""

    cells: Cells
    positions: list[int]
    options: Options

    @property
    def first(self) -> np.ndarray:
        return self.cells.columns[self.positions[0]]

    def refuse_numbers(self, wanted: str, cure: str, stacks_serve: bool = True) -> None:
        """For kinds that need a file, a picture or an array in each row."""
        if self.first.dtype != object and not (stacks_serve and self.first.ndim > 2):
            name, origin = self.cells.names[self.positions[0]], self.cells.origin
            raise ValueError(f"Column {name!r} of {origin} holds numbers, not {wanted}: {cure}.")


class Encoder(ABC):
    """Turns the cells of one part into inputs, in two steps.

    `read` is the costly step. Its values depend on the row alone, and model files keep them for
    ever. `learn` is the cheap step, which sees all the rows and no label. Subclasses are frozen
    dataclasses, and their fields are what `learn` found.

    Rows with equal values are repeats. `data/identity.py` has the rule for inexact values.
    """

    keeps: ClassVar[str]  # what a model file keeps of such data, as `info` words it
    shown_as: ClassVar[str]  # what the summary calls such columns
    # How a page shows a row. A "document", a "signal" or a "sound" is the first array of its
    # values, a "picture" its file, and "numbers" are cells with their rank in that array.
    form: ClassVar[Form] = "cells"
    joins_columns: ClassVar[bool] = False  # whether one part may have several columns
    # Beside this kind, a table of fewer columns weighs as much as one of this many.
    fewest_columns_beside: ClassVar[int] = 5

    @classmethod
    @abstractmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        """The columns among `free` that look like this kind, as a list for each part."""

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        """Decide how these columns, and the same columns of later data, are to be read."""
        return {}

    @classmethod
    @abstractmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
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

    def hints(self, phrases: list[str], options: Options) -> np.ndarray | None:
        """The inputs (phrases, width) of rows that said these things, if rows can."""
        return None

    @classmethod
    def faults(cls, known: Values, new: Values, codes: np.ndarray) -> list[Fault]:
        """How `new` rows grossly differ from a model's `known` examples, which have these codes."""
        return []

    @classmethod
    def spoil(cls, values: Values, new: Values, fault: Fault, donors: np.ndarray) -> None:
        """Give `values` the fault, in place, to see if it matters. `donors` are rows of `new`."""
        for name, array in values.items():
            if array.ndim == 2:  # a table, with a column for each of the part's
                array[:, fault.place] = new[name][donors, fault.place]

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        """The values as other models take them: "table", "series", "images", "texts", "embeddings".

        With none of those, peers get the default model's inputs.
        """
        return {}
