"""Find the yes-and-no columns that are a table's tags, and keep them in the ledger."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from itertools import count

import numpy as np

from neurochaos._utils.wording import listing
from neurochaos.data.labels import has_label
from neurochaos.data.roles import NOTE_WORDS
from neurochaos.data.spelling import name_key, words
from neurochaos.data.tag_marks import TagColumns
from neurochaos.io.layout.header import LABEL_WORDS
from neurochaos.io.layout.tag_columns import TagColumnsTable, holds_marks, tag_views
from neurochaos.io.source import Source
from neurochaos.io.table import Table
from neurochaos.project.added_columns import find_added, parse_name
from neurochaos.project.label_column import labelled_share
from neurochaos.project.ledger import Ledger

_SETTING = "tag columns"


def kept_groups(ledger: Ledger) -> list[TagColumns]:
    return list(map(TagColumns.of, ledger.setting(_SETTING, [])))


def keep_groups(ledger: Ledger, table: Table) -> None:
    """Keep the table's groups. The first words for yes and no that were seen stay."""
    groups = {group.name: group for group in kept_groups(ledger)}
    for name, view in tag_views(table).items():
        kept = groups.get(name, view.group)
        worded = view.group if kept.yes is None else kept
        groups[name] = worded.including([*kept.columns, *view.group.columns])
    if groups:
        ledger.set(_SETTING, list(map(asdict, groups.values())))


def with_groups(source: Source, groups: Sequence[TagColumns]) -> Source:
    """The source, with each group as one column. One whose name a real column has is left out."""
    table = source.table
    for group in groups if source.label is None else ():
        if table.find(group.name) is None:
            table = TagColumnsTable(table, group)
    return source if table is source.table else Source(table, source.progress)


def group_for(
    table: Table, tags: Sequence[str], kept: Sequence[TagColumns], like: TagColumns | None = None
) -> TagColumns:
    """The kept group that has some of these columns, with the others too, or else a new one."""
    found = [group for group in kept if not set(group.columns).isdisjoint(tags)]
    if len(found) > 1:
        sets = " and ".join(f"({listing(group.columns)})" for group in found)
        raise ValueError(f"{sets} are two sets of tags in the ledger: give --label one of them.")
    if found:
        return found[0].including(tags)
    taken = {group.name for group in kept}
    names = (f"tags_{number}" if number > 1 else "tags" for number in count(1))
    name = like.name if like and like.name not in taken and table.find(like.name) is None else None
    name = name or next(n for n in names if n not in taken and table.find(n) is None)
    has_columns = any(table.find(tag) is not None for tag in tags)
    words_like = (like.yes, like.no) if like and not has_columns else ()
    return TagColumns(name, tuple(tags), *words_like)


def tag_named(table: Table, name: str, kept: Sequence[TagColumns]) -> str | None:
    """The tag or the column that the user means, if there is one."""
    is_column = table.is_column_number(name) or table.find(name) is not None
    found = table.names[table.column(name)] if is_column else None
    tags = {name_key(tag): tag for group in kept for tag in group.columns}
    return tags.get(name_key(found or name), found)


def answered_group(table: Table) -> TagColumns | None:
    """The group whose answers an output holds: one for each tag, and a confidence for them all."""
    roles = {parse_name(name): at for at, name in enumerate(table.names) if "_" in name}
    for (name, role), end in roles.items():
        if role == "confidence" and (name, "predicted") not in roles and table.find(name) is None:
            tags: list[str] = []
            for at in range(end - 1, -1, -1):
                tag, role = parse_name(table.names[at])
                if role != "predicted" or not holds_marks(table.head.columns[at], tag, 0.5):
                    break
                tags.insert(0, tag)
            if tags and (name, "unfamiliar") in roles:
                return _worded_as_answers(table, TagColumns(name, tuple(tags)))
    return None


def _worded_as_answers(table: Table, group: TagColumns) -> TagColumns:
    """With no labels beside them, the answers alone show whether a blank says no."""
    answers = TagColumns("", tuple(f"{tag}_predicted" for tag in group.columns))
    columns = [table.head.columns[table.column(name)] for name in answers.columns]
    if np.mean([has_label(column) for column in columns]) > 0.9:
        return group
    cells = (str(cell) for column in columns for cell in column[has_label(column)][:1])
    yes = next(cells, "x").removesuffix(".0")
    return TagColumns(group.name, group.columns, "" if yes in group.columns else yes, "")


def plain_tag_columns(
    table: Table, reserved: Collection[int], classes: Collection[str]
) -> list[str]:
    """The columns that are plainly tags: yes and no in a few rows, and no other labels in sight.

    Columns that are named as a codebook's `classes` are so however full they are.
    """
    head, names = table.head, table.names
    named = [at for at in map(table.find, classes) if at is not None and at not in reserved]
    if len(named) > 1 and all(holds_marks(head.columns[at], names[at]) for at in named):
        return [names[at] for at in sorted(named)]
    if table.declared_label is not None or not table.has_header:
        return []
    skipped = {*reserved, *table.unused, *table.unnamed, *find_added(table)}
    # A wide table has too many columns to judge, but those that await labels are mostly empty.
    rows = head.take(np.unique(np.linspace(0, len(head) - 1, 60).astype(int)))
    n_filled = (np.count_nonzero(c != "" if c.dtype == object else c == c) for c in rows.columns)
    sparse = [at for at, n in enumerate(n_filled) if n <= 0.8 * len(rows) and at not in skipped]
    if len(sparse) < 2:
        return []
    if any(
        LABEL_WORDS.intersection(words(n)[-1:]) for at, n in enumerate(names) if at not in skipped
    ):
        return []
    marked, empty = [], set()
    for at in sparse:
        share = labelled_share(head.columns[at], name := names[at])
        if share is None or share > 0.5 or NOTE_WORDS.intersection(words(name)):
            continue
        if share == 0:
            empty.add(at)
        elif holds_marks(head.columns[at], name):
            marked.append(at)
        else:
            return []
    # Ticks that are spread over most rows are inputs, such as symptoms.
    if len(marked) < 2 or np.any([has_label(head.columns[at]) for at in marked], 0).mean() > 0.5:
        return []
    first, last = marked[0], marked[-1]
    while last + 1 in empty:
        last += 1
    while first - 1 in empty:
        first -= 1
    return [names[at] for at in range(first, last + 1) if at in empty or at in marked]
