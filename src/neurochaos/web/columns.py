"""Which column is what, as the page shows it and changes it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from neurochaos.data.options import Options
from neurochaos.data.spelling import words
from neurochaos.io.layout.header import LABEL_WORDS
from neurochaos.io.table import Table
from neurochaos.project.choices import Choices
from neurochaos.project.label_column import guess_label_column
from neurochaos.project.workspace import Workspace

LEAVE_OUT, USE = "leave out", "use"


@dataclass(frozen=True)
class ColumnUse:
    """`role` is the column's kind, or `LEAVE_OUT` with a `reason`."""

    name: str
    role: str
    reason: str


def column_uses(workspace: Workspace) -> list[ColumnUse]:
    """What became of each column but the labels."""
    reading = workspace.reading
    kinds = {name: part.kind for part in reading.dataset.schema.parts for name in part.columns}
    return [
        ColumnUse(name, kinds.get(name, LEAVE_OUT), reading.left_out.get(name, ""))
        for name in workspace.source.table.names
        if name != reading.label
    ]


def with_finished_labels(table: Table, choices: Choices) -> Choices:
    """Unless a column awaits labels, choose a full one with a name such as `class`, to review."""
    named = [at for at, name in enumerate(table.names) if LABEL_WORDS & set(words(name)[-1:])]
    reserved = {table.column(name) for name in filter(None, [*choices.ignore, choices.group])}
    if choices.label is None and named:
        with suppress(ValueError):  # it is not plain, so reading will decide
            if guess_label_column(table, table.head, reserved, may_be_new=True) is None:
                others = reserved | set(range(len(table.names))).difference(named)
                position = guess_label_column(table, table.head, others)
                return replace(choices, label=None if position is None else table.names[position])
    return choices


def with_roles(
    workspace: Workspace, label: str, group: str | None, roles: Mapping[str, str]
) -> tuple[Choices, Options]:
    """The workspace's choices with these changes. A role is a kind, `USE` or `LEAVE_OUT`."""
    table, choices, kinds = workspace.source.table, workspace.choices, workspace.options.kinds
    if label == group:
        raise ValueError("One column cannot be both the labels and the groups: choose another.")
    if isinstance(kinds, str):
        kinds = dict.fromkeys(workspace.reading.dataset.schema.inputs, kinds)
    every = {table.names[table.column(name)]: USE for name in choices.use}
    every |= dict(kinds or {})
    every |= {table.names[table.column(name)]: LEAVE_OUT for name in choices.ignore}
    every = {
        name: role for name, role in (every | dict(roles)).items() if name not in (label, group)
    }
    return _chosen(replace(choices, label=label, group=group), workspace.options, every)


def _chosen(
    choices: Choices, options: Options, roles: Mapping[str, str]
) -> tuple[Choices, Options]:
    ignore, use = ([name for name in roles if roles[name] == own] for own in (LEAVE_OUT, USE))
    kinds = {name: role for name, role in roles.items() if role not in (LEAVE_OUT, USE)}
    return replace(choices, ignore=ignore, use=use), replace(options, kinds=kinds or None)


def as_setting(choices: Choices, options: Options) -> dict[str, Any]:
    """For the journal."""
    roles = dict.fromkeys(choices.use, USE) | dict.fromkeys(choices.ignore, LEAVE_OUT)
    kinds = options.kinds if isinstance(options.kinds, Mapping) else {}
    return {"label": choices.label, "group": choices.group, "roles": roles | dict(kinds)}


def resumed(
    setting: dict[str, Any] | None, table: Table, choices: Choices, options: Options
) -> tuple[Choices, Options]:
    """What was chosen in the page before, unless the command makes choices of its own."""
    if not setting or choices.ignore or choices.use or choices.group or options.kinds:
        return choices, options
    if choices.label not in (None, setting["label"]):
        return choices, options
    group = setting["group"] if setting["group"] in table.names else None
    roles = {name: role for name, role in setting["roles"].items() if name in table.names}
    return _chosen(replace(choices, label=setting["label"], group=group), options, roles)
