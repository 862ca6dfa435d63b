"""From cells to a dataset: find each column's kind, then let the kinds read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse

import numpy as np

from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset, Values
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.options import Options
from neurochaos.data.roles import never_repeats
from neurochaos.data.schema import Part, Schema
from neurochaos.encoders.base import PartCells
from neurochaos.encoders.kinds import KINDS, encoder_of
from neurochaos.networks.choice import chosen_network


def named_kinds(cells: Cells, positions: Sequence[int], options: Options) -> dict[int, str]:
    """The kinds that the user gave to columns. One name alone is for all of `positions`."""
    if isinstance(options.kinds, str):
        return dict.fromkeys(positions, options.kinds)
    named = {}
    for column, kind in (options.kinds or {}).items():
        position = cells.find(str(column))
        if position is None and column in range(len(cells.names)):
            position = column
        if position is None:
            raise ValueError(f"{cells.origin} has no column {column!r} to give the kind {kind!r}.")
        named[position] = kind
    return named


def find_parts(
    cells: Cells,
    positions: Sequence[int],
    named: Mapping[int, str],
    not_categories: Collection[int],
    options: Options,
) -> tuple[Part, ...]:
    """Give each of these columns to the kind that is `named` for it, or that it looks like."""
    for kind in set(named.values()):
        encoder_of(kind)
    if options.pretrained is False:  # photos are then seen as pixels
        named = {at: "image" if kind == "photo" else kind for at, kind in named.items()}
    free = _without(positions, named)
    others = [] if cells.are_numbers else [at for at in free if not as_numbers(cells, at)]
    parts = []
    for kind, encoder in KINDS.items():
        # A kind that reads one column alone wants no numbers, and wide tables have many.
        offered = free if encoder.joins_columns else others
        if kind == "category":
            offered = _without(free, not_categories)
        groups = encoder.find(cells, offered, options) if offered else []
        if taken := set[int]().union(*groups):
            free, others = _without(free, taken), _without(others, taken)
        given = [position for position, name in named.items() if name == kind]
        if given and encoder.joins_columns:
            groups = [sorted([*given, *groups[0]]), *groups[1:]] if groups else [given]
        else:
            groups += [[position] for position in given]
        for group in filter(None, groups):
            names = tuple([cells.names[position] for position in group])
            parts.append(Part(kind, names, encoder.plan(PartCells(cells, group, options))))
    _check_networks_serve(parts, cells, options)
    return tuple(parts)


def _without(positions: Sequence[int], unwanted: Collection[int]) -> list[int]:
    return list(filterfalse(unwanted.__contains__, positions) if unwanted else positions)


def _check_networks_serve(parts: list[Part], cells: Cells, options: Options) -> None:
    used = {part.details.get("network") for part in parts}
    for noun in ("text", "photos") if options.networks else ():
        network = chosen_network(options, for_text=noun == "text")
        if network and network.name not in used:
            raise ValueError(
                f"The network {network.name} reads {noun}, and no input of {cells.origin} is of "
                "that kind: leave the network out, or name a column's kind with --kind (kinds=)."
            )


def frame_schema(cells: Cells, options: Options) -> Schema:
    """The schema of a program's data, in which only empty columns and ids are not inputs."""
    every = range(len(cells.names))
    named = named_kinds(cells, every, options)
    empty = [position for position in _empty_columns(cells) if position not in named]
    parts = _frame_parts(
        cells, sorted(set(every) - set(empty)) if empty else list(every), named, options
    )
    width = None if cells.has_header else len(every)
    names = tuple(cells.names[position] for position in empty)
    return Schema(parts, tuple(cells.names), width=width, empty=names)


def _frame_parts(
    cells: Cells, positions: list[int], named: Mapping[int, str], options: Options
) -> tuple[Part, ...]:
    texts = [] if cells.are_numbers else (at for at in positions if at not in cells.declared)
    ids = {position for position in texts if never_repeats(cells.columns[position])}
    return find_parts(cells, positions, named, ids, options)


def _empty_columns(cells: Cells) -> list[int]:
    if cells.are_numbers:
        return np.flatnonzero(np.isnan(cells.columns).all(axis=1)).tolist()
    return [at for at, column in enumerate(cells.columns) if _is_empty(column)]


def _is_empty(column: np.ndarray) -> bool:
    if column.dtype == object:
        return all(isinstance(cell, str) and not cell for cell in column)
    return column.ndim == 1 and bool(np.isnan(column).all())


def read_dataset(
    cells: Cells, schema: Schema, options: Options, known: Dataset | None = None
) -> Dataset:
    """The rows, without labels. With a model's `known` examples, they are read to match those."""
    before: Sequence[Values | None] = known.values if known else [None] * len(schema.parts)
    values = tuple(
        encoder_of(part.kind).read(PartCells(cells, positions, options), part.details, old)
        for part, positions, old in zip(schema.parts, schema.locate(cells), before, strict=True)
    )
    return Dataset.unlabelled(schema, values, len(cells))


def with_filled_columns(examples: Dataset, cells: Cells, options: Options) -> Dataset:
    """The examples, with parts for those of their empty columns that these cells fill."""
    schema = examples.schema
    found = (cells.find(name) for name in schema.empty)
    filled = [at for at in found if at is not None and not _is_empty(cells.columns[at])]
    if not filled:
        return examples
    parts = _frame_parts(cells, filled, {}, replace(options, network=None))
    names = [name for part in parts for name in part.columns]
    blank = np.full((len(names), len(examples)), "", dtype=object)
    blanks = Cells(names, list(blank), len(examples), ["."] * len(names))
    added = read_dataset(blanks, Schema(parts, tuple(names)), options)
    empty = tuple(name for name in schema.empty if name not in names)
    schema = replace(schema, parts=schema.parts + parts, empty=empty)
    return replace(examples, schema=schema, values=examples.values + added.values)
