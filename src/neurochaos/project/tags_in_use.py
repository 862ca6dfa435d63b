"""Keep a project's view of its yes-and-no columns in step with the ledger, which may know more."""

from collections.abc import Iterable
from dataclasses import replace

from neurochaos.data.tag_cells import TagSpelling
from neurochaos.io.layout.tag_columns import TagColumnsTable
from neurochaos.io.table import Table
from neurochaos.project.ledger import Ledger
from neurochaos.project.tag_groups import kept_groups


def adopt_words(view: TagColumnsTable, ledger: Ledger) -> None:
    """Columns that are still empty take the words for yes and no that another file has shown."""
    for kept in kept_groups(ledger):
        if kept.name == view.group.name and view.group.yes is None:
            view.group = replace(view.group, yes=kept.yes, no=kept.no)


def tags_named(view: TagColumnsTable, labels: Iterable[str]) -> list[str]:
    spelling = TagSpelling(known=view.group.columns)
    return [tag for label in dict.fromkeys(labels) for tag in spelling.split(label)]


def check_new_tags(view: TagColumnsTable, table: Table, tags: Iterable[str]) -> None:
    """A new tag gets a column, which must not be one of the person's own."""
    for tag in tags:
        if tag not in view.tags and table.find(tag) is not None:
            raise ValueError(f"Another column is named {tag!r}: give the tag another name.")


def add_tags(view: TagColumnsTable, table: Table, tags: Iterable[str]) -> None:
    """Give a column to each of these tags that has none."""
    known = view.group.columns
    new = [tag for tag in dict.fromkeys(tags) if tag not in known and table.find(tag) is None]
    view.group, view.tags = view.group.including(new), (*view.tags, *new)


def labels_in_use(view: TagColumnsTable, labels: dict[int, str]) -> dict[int, str]:
    """The labels by row, without what they say of tags that this command leaves out."""
    if set(view.tags) == set(view.group.columns):
        return labels
    in_use = {text: view.group.only(text, view.tags) for text in set(labels.values())}
    return {row: in_use[text] for row, text in labels.items() if in_use[text]}
