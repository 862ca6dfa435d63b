"""Decide which columns of a file are its inputs, and say why the others are not."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neurochaos._utils.wording import counted, listing
from neurochaos.data.number_columns import as_numbers, unit_of
from neurochaos.data.options import Options
from neurochaos.data.roles import DATES, find_non_inputs, why_not_categories
from neurochaos.data.schema import Part, Schema
from neurochaos.encoders.kinds import KINDS
from neurochaos.encoders.reading import find_parts, named_kinds
from neurochaos.io.sampling import Sample
from neurochaos.io.source import Source
from neurochaos.io.table import Table
from neurochaos.model.published_reading import image_part
from neurochaos.project.added_columns import AddedColumns, parse_name

LEAVE_OUT, USE = "leave out", "use"
TAG_COLUMNS = "tags"
_NOT_FOR_THE_PAPER = "the paper's method takes only numbers"


@dataclass(frozen=True)
class Choices:
    """What the user says about the columns. Each is a name, or a number counted from 1."""

    label: str | None = None
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    group: str | None = None
    unlabelled: Sequence[str] = ()  # texts that stand for no label
    tag_columns: Sequence[str] = ()  # yes-and-no columns that together are the labels
    may_be_new: bool = False  # whether the label column may be empty or absent
    paper: bool = False  # whether the model is the paper's, and not the default


def with_names(table: Table, choices: Choices, options: Options) -> tuple[Choices, Options]:
    """The same with each column as the table names it. The label column is yet to be found."""

    def name(column: str) -> str:
        return table.names[table.column(column)]

    ignore, use = list(map(name, choices.ignore)), list(map(name, choices.use))
    if isinstance(options.kinds, Mapping):
        options = replace(options, kinds={name(c): kind for c, kind in options.kinds.items()})
    group = choices.group and name(choices.group)
    return replace(choices, label=None, ignore=ignore, use=use, group=group), options


@dataclass(frozen=True)
class PageChoices:
    """What was chosen in the page. A role is a kind, `USE` or `LEAVE_OUT`."""

    label: str
    group: str | None
    roles: Mapping[str, str]

    @staticmethod
    def of(setting: Mapping[str, Any] | None) -> "PageChoices | None":
        return PageChoices(**setting) if setting else None

    def beneath(self, table: Table, choices: Choices, options: Options) -> tuple[Choices, Options]:
        """These choices, but where a command makes its own about a column."""
        group = choices.group or (self.group if self.group in table.names else None)
        roles = {name: role for name, role in self.roles.items() if name in table.names}
        roles |= roles_of(choices, options)
        ignore, use = ([name for name in roles if roles[name] == role] for role in (LEAVE_OUT, USE))
        if not isinstance(options.kinds, str):
            kinds = {name: role for name, role in roles.items() if role not in (LEAVE_OUT, USE)}
            options = replace(options, kinds=kinds or None)
        return replace(choices, ignore=ignore, use=use, group=group), options


def roles_of(choices: Choices, options: Options) -> dict[str, str]:
    kinds = options.kinds if isinstance(options.kinds, Mapping) else {}
    return dict.fromkeys(choices.use, USE) | dict(kinds) | dict.fromkeys(choices.ignore, LEAVE_OUT)


def reserved_columns(source: Source, choices: Choices) -> dict[int, str]:
    """The columns that the user's options keep from being inputs or labels, with the option."""
    reserved = {source.table.column(name): "--ignore" for name in choices.ignore}
    if choices.group is not None:
        reserved[source.table.column(choices.group)] = "--group"
    return reserved


def choose_inputs(
    source: Source,
    sample: Sample,
    label: str,
    labelled: np.ndarray,
    choices: Choices,
    options: Options,
    added: AddedColumns,
) -> tuple[Schema, dict[str, str]]:
    """The schema of a file, and the reason for each column that it leaves out."""
    table, cells = source.table, source.cells(sample.block)
    if source.inputs is not None and choices.paper:
        if source.noun != "image":
            raise ValueError(f"The paper's method takes tables and images, not {source.noun}s.")
        return Schema((image_part(cells),), tuple(cells.names), label, complete=True), {}
    if source.inputs is not None:
        named = named_kinds(cells, source.inputs, options)
        parts = find_parts(cells, source.inputs, named, (), options)
        return Schema(parts, tuple(cells.names), label), {}

    wanted = {table.column(name) for name in choices.use}
    if not isinstance(options.kinds, str):
        wanted.update(named_kinds(cells, (), options))
    reasons = {at: why for at, why in table.unused.items() if at not in wanted}
    reasons |= dict.fromkeys(added, "added by an earlier run")
    for position, name in enumerate(table.names):  # they would give the answer away
        if parse_name(name) == (label, "predicted") and position not in wanted:
            reasons.setdefault(position, "predictions")
    for name, owner in table.tag_parts.items():
        if (at := table.find(name)) is not None and (owner == label or at not in wanted):
            reasons[at] = TAG_COLUMNS
    reasons |= reserved_columns(source, choices)
    label_position = table.find(label)
    free = [at for at in range(len(table.names)) if at not in reasons and at != label_position]
    found = find_non_inputs(cells, free, sample.rows, labelled, table.unnamed)
    reasons |= {at: why for at, why in found.items() if at not in wanted}
    free = [at for at in free if at not in reasons]

    named = {at: "number" for at in free if found.get(at) == DATES and unit_of(cells, at)}
    named |= {at: "text" for at in free if at in table.declared_texts}
    named |= {at: kind for at, kind in named_kinds(cells, free, options).items() if at in free}
    texts = [at for at in free if not as_numbers(cells, at) and at not in named]
    if choices.paper:
        reasons |= dict.fromkeys(texts, _NOT_FOR_THE_PAPER)
        named = {at: "number" for at in free if at not in reasons}
        parts = find_parts(cells, list(named), named, (), options)
    else:
        doubts = {at: why_not_categories(cells.columns[at], table.names[at]) for at in texts}
        doubts = {at: why for at, why in doubts.items() if why and at not in wanted}
        parts = find_parts(cells, free, named, doubts, options)
        reasons |= doubts

    used = {name for part in parts for name in part.columns}
    left_out = {table.names[at]: why for at, why in reasons.items() if table.names[at] not in used}
    left_out.pop(label, None)
    if not parts:
        cure = f": left out {_by_reason(left_out)}; --use takes one back" if left_out else ""
        raise ValueError(f"{source.description} has no column to learn from{cure}.")
    columns = tuple(name for name in table.names if name in used)
    width = None if table.has_header else len(table.names)
    return Schema(parts, columns, label, width, complete=choices.paper), left_out


def describe_parts(parts: Sequence[Part], most: int = 8) -> str:
    """Such as `length, width (numbers); site (categories)`."""
    return "; ".join(f"{listing(part.columns, most)} ({describe_kind(part)})" for part in parts)


def describe_kind(part: Part) -> str:
    """Such as `numbers`, or `photos, read by facebook/dinov2-small`."""
    kind, network = KINDS[part.kind].shown_as, part.details.get("network")
    if axes := part.details.get("axes"):
        return f"{kind}, with {listing(axes)} as its axis"
    return f"{kind}, read by {network}" if network else kind


def choice_notes(schema: Schema, left_out: dict[str, str]) -> list[str]:
    """Which columns are used and which are not, in sentences."""
    notes = [f"Using {counted(len(schema.inputs), 'column')}: {describe_parts(schema.parts)}."]
    left_out = {name: why for name, why in left_out.items() if why != TAG_COLUMNS}
    return [*notes, f"Left out: {_by_reason(left_out)}."] if left_out else notes


def _by_reason(left_out: dict[str, str]) -> str:
    names = defaultdict(list)
    for name, reason in left_out.items():
        names[reason].append(name)
    return "; ".join(f"{listing(group)} ({reason})" for reason, group in names.items())
