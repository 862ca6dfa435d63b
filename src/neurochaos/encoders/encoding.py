"""The encoders of all parts, joined into one row of inputs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neurochaos.data.dataset import Dataset, Values
from neurochaos.data.options import Options
from neurochaos.data.schema import Schema
from neurochaos.encoders.base import Encoder
from neurochaos.encoders.kinds import encoder_of
from neurochaos.encoders.number.encoder import NumberEncoder
from neurochaos.neurons.population import Population
from neurochaos.readout.views import View, view_columns

_USUAL_COLUMNS = 5  # beside another kind, this many columns have their views' stated weight


@dataclass(frozen=True, eq=False)
class Encoding:
    """One encoder for each part. Views of one name, from whichever parts, stand together."""

    encoders: tuple[Encoder, ...]

    @np.errstate(over="ignore")
    def inputs(self, values: tuple[Values, ...]) -> np.ndarray:
        """The inputs (rows, width) of these values."""
        pairs = zip(self.encoders, values, strict=True)
        parts = [encoder.encode(part) for encoder, part in pairs]
        # A few numbers beside a wide part must not double its precision, and so its cost.
        dtype = max(parts, key=lambda part: part.shape[1]).dtype
        return self._join([part.astype(dtype, copy=False) for part in parts])

    @cached_property
    def views(self) -> list[View]:
        views: dict[str, View] = {}
        for view in (view for encoder in self.encoders for view in encoder.views if view.width):
            first = views.get(view.name)
            views[view.name] = replace(first, width=first.width + view.width) if first else view
        by_column = [encoder for encoder in self.encoders if encoder.sources is not None]
        if 0 < len(by_column) < len(self.encoders):
            # Any column may be the one that matters, so many of them outweigh a text or a picture.
            sources = (encoder.sources for encoder in by_column)
            n_columns = sum(len(set(places.tolist())) for places in sources if places is not None)
            wholes = (encoder for encoder in self.encoders if encoder.sources is None)
            fewest = max(encoder.fewest_columns_beside for encoder in wholes)
            factor = max(n_columns, fewest) / _USUAL_COLUMNS
            for name in {view.name for encoder in by_column for view in encoder.views} & set(views):
                views[name] = replace(views[name], weight=factor * views[name].weight)
        return list(views.values())

    def select(self, inputs: np.ndarray) -> "Encoding | None":
        """An encoding that gives only these inputs, if each is made from one cell."""
        first, *others = self.encoders
        if others or not isinstance(first, NumberEncoder) or first.proportions is not None:
            return None
        return Encoding((replace(first, scale=first.scale.select(inputs)),))

    def prototypes(self, class_names: list[str], options: Options) -> np.ndarray | None:
        """The stimuli that each class's name suggests, if it does to any encoder."""
        return self._join_some([e.prototypes(class_names, options) for e in self.encoders])

    def hints(self, phrases: list[str], options: Options) -> np.ndarray | None:
        """The inputs of rows that said these things, if any encoder reads words."""
        return self._join_some([encoder.hints(phrases, options) for encoder in self.encoders])

    def sum_by_column(self, weights: np.ndarray, schema: Schema) -> np.ndarray:
        """Weights of the inputs as weights of `schema.inputs`.

        The columns of a part that is encoded as a whole share its weight equally.
        """
        sums = np.bincount(self.sources(schema), weights, len(schema.inputs))
        for encoder, columns in zip(self.encoders, schema.slices, strict=True):
            if encoder.sources is None:
                sums[columns] = sums[columns].mean()
        return sums

    def sources(self, schema: Schema) -> np.ndarray:
        """Each input's column among `schema.inputs`: its part's first, if it draws on them all."""
        sources = []
        for encoder, columns in zip(self.encoders, schema.slices, strict=True):
            places = np.zeros(_width(encoder), int) if encoder.sources is None else encoder.sources
            sources.append(columns.start + places[None])
        return self._join(sources)[0]

    def _join_some(self, arrays: list[np.ndarray | None]) -> np.ndarray | None:
        """As `_join`, with zeros for the encoders that have no array, unless none has."""
        n_rows = next((len(array) for array in arrays if array is not None), None)
        if n_rows is None:
            return None
        blanks = (np.zeros((n_rows, _width(encoder))) for encoder in self.encoders)
        pairs = zip(arrays, blanks, strict=True)
        return self._join([blank if array is None else array for array, blank in pairs])

    def _join(self, arrays: list[np.ndarray]) -> np.ndarray:
        """An array for each encoder as one array, with the columns in the order of the views."""
        if len(arrays) == 1:
            return arrays[0]
        pieces: dict[str, list[np.ndarray]] = {view.name: [] for view in self.views}
        for encoder, array in zip(self.encoders, arrays, strict=True):
            for view, columns in zip(encoder.views, view_columns(encoder.views), strict=True):
                if view.width:
                    pieces[view.name].append(array[:, columns])
        return np.hstack([piece for run in pieces.values() for piece in run])


def _width(encoder: Encoder) -> int:
    return sum(view.width for view in encoder.views)


def learn_encoding(rows: Dataset, population: Population | None) -> Encoding:
    """Learn every part's encoder from distinct rows."""
    parts = zip(rows.schema.parts, rows.values, strict=True)
    encoding = Encoding(
        tuple(encoder_of(p.kind).learn(values, p.details, population) for p, values in parts)
    )
    if len(rows) == 1 or not encoding.views:
        raise ValueError(
            f"No column varies among the {len(rows)} sample(s) that are not repeats, so there is "
            "nothing to learn from. Ids are left out, unless `kinds` names them."
        )
    return encoding
