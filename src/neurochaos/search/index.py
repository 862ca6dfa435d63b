"""Every row of the data, encoded once for all the rankings of a search. No label is used."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.blocks import row_blocks
from neurochaos._utils.progress import Progress, quietly
from neurochaos.data.dataset import Dataset, Values
from neurochaos.data.identity import TEXTS
from neurochaos.data.options import Options
from neurochaos.encoders.encoding import Encoding, learn_encoding
from neurochaos.neurons.population import default_population
from neurochaos.search.kernel_map import KernelMap
from neurochaos.search.terms import TermCounter, Terms

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROWS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Query:
    """A description, in the form of one more row of an index."""

    coordinates: np.ndarray
    weights: csr_array


@dataclass(frozen=True, eq=False)
class SearchIndex:
    """`coordinates` has a row for each row of the data, and so has `terms`, if it has text."""

    coordinates: np.ndarray
    terms: Terms | None
    encoding: Encoding
    kernel_map: KernelMap
    options: Options

    def __len__(self) -> int:
        return len(self.coordinates)

    def describe(self, description: str) -> Query:
        """What is sought, in words, as a query for `rank_rows`."""
        if self.terms is None:
            raise ValueError(
                "A description can only be compared with text, and this data has none: label one "
                "example instead."
            )
        weights = self.terms.weigh(description)
        stimuli = self.encoding.prototypes([description], self.options)
        if stimuli is not None:
            return Query(self.kernel_map.place_direction(np.tanh(stimuli)), weights)
        if not weights.nnz:
            raise ValueError(
                f"No text has a word of the description {description[:200]!r}: use other words."
            )
        return Query(np.zeros_like(self.coordinates[:1]), weights)


def index_rows(rows: Dataset, options: Options, progress: Progress = quietly) -> SearchIndex:
    """The index of rows that are all in memory."""
    unlabelled = Dataset.unlabelled(rows.schema, rows.values, len(rows))
    blocks = map(
        rows.values_of, progress(list(row_blocks(len(rows), 1, _ROWS_AT_ONCE)), "Indexing")
    )
    return index_blocks(unlabelled.select(unlabelled.worth_keeping()), blocks, options)


def index_blocks(
    sample: Dataset, blocks: Iterable[tuple[Values, ...]], options: Options
) -> SearchIndex:
    """The index of all the rows of `blocks`, with encoders that are learned from `sample`.

    The same sample gives the same index, so it should not depend on which rows have labels.
    """
    population = default_population() if options.chaos else None
    distinct = sample.select(np.unique(sample.number_rows(), return_index=True)[1])
    encoding = learn_encoding(distinct, population)
    # The terms tell much of what the words' main axes do, so those count for half.
    views = [replace(v, weight=v.weight / 2) if v.name == "words" else v for v in encoding.views]
    kernel_map = KernelMap.learn(np.tanh(encoding.inputs(distinct.values)), views, population)

    text_parts = [at for at, part in enumerate(sample.values) if TEXTS in part]
    counter, coordinates = TermCounter(), []
    for values in blocks:
        block = Dataset.unlabelled(sample.schema, values, len(next(iter(values[0].values()))))
        at_once = min(_ROWS_AT_ONCE, limits.block_rows(sum(view.width for view in views)))
        for rows in row_blocks(len(block), 1, at_once):
            coordinates.append(kernel_map.place(np.tanh(encoding.inputs(block.values_of(rows)))))
        if text_parts:
            texts = zip(*(values[at][TEXTS] for at in text_parts), strict=True)
            counter.add(["\n".join(parts) for parts in texts])
    terms = counter.finish() if text_parts else None
    return SearchIndex(np.vstack(coordinates), terms, encoding, kernel_map, options)
