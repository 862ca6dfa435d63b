"""Short names, such as those of shops, products and jobs, in which the letters count most."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import UNREADABLE, Values
from neurochaos.data.identity import TEXTS
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, PartCells
from neurochaos.encoders.text.detection import holds_strings
from neurochaos.encoders.text.encoder import TextEncoder
from neurochaos.encoders.text.name_detection import are_short_names
from neurochaos.networks.catalogue import MULTILINGUAL
from neurochaos.networks.choice import chosen_network
from neurochaos.neurons.population import Population
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

# A class is many unrelated shops of unequal fame, and not one cluster. So a label says much about
# names that are spelled like its own, and spreads little through the unlabelled rows. One shop
# may also have several labels, which is no evidence that the names do not matter.
_SETTINGS = replace(
    EMBEDDINGS,
    sharpness=1.2,
    penalty=0.6,
    label_noise=0.3,
    smoothing=0,
    pool_odds=0.3,
    balance=0.0,
    temperature=3.6,
)
# For the views of a text, in their order.
_WEIGHTS = {"letters": 0.8, "name's meaning": 0.7, "name's style": 0.35, "name's opening": 0.03}


@dataclass(frozen=True, eq=False)
class ShortNameEncoder(TextEncoder):
    """A text with other weights and settings, which no language can make unreadable."""

    keeps = "their short names (with any embeddings)"
    shown_as = "short names"
    fewest_columns_beside = 1

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        strings = [] if cells.are_numbers else (at for at in free if holds_strings(cells, at))
        return [[at for at in strings if are_short_names(cells.columns[at], cells.names[at])]]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        """Names that the English network cannot read are not worth a large download."""
        details = super().plan(part)
        if details == MULTILINGUAL.details and not chosen_network(part.options, for_text=True):
            return {}
        return details

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        values = super().read(part, details, known)
        return {name: array for name, array in values.items() if name != UNREADABLE}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        """Each name counts once, or the commonest shop would be the centre of them all."""
        firsts = np.unique(values[TEXTS], return_index=True)[1]
        different = {name: array[firsts] for name, array in values.items()}
        return super().learn(different, details, population)

    @property
    def views(self) -> list[View]:
        return [
            replace(view, name=name, settings=_SETTINGS, weight=weight)
            for (name, weight), view in zip(_WEIGHTS.items(), super().views, strict=False)
        ]

    def _word_hints(self, phrases: list[str]) -> np.ndarray:
        """A class such as `postage` shares its letters with `post office`."""
        return self.spaces[0].inputs(self.words.place(phrases))
