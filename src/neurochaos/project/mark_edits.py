"""The one rule for tags that have a column each: every cell is an edit of its own.

A corrected answer settles only its own tag, but with ticks it settles its row.
"""

from collections.abc import Iterable

from neurochaos.data.tag_marks import Marks, TagColumns
from neurochaos.io.layout.tag_columns import TagColumnsTable
from neurochaos.project.edits import Edit

MarkChanges = dict[str, bool | None]  # by tag, with None for a mark that was cleared


def mark_changes(view: TagColumnsTable, edit: Edit, may_clear: bool) -> MarkChanges:
    """What an edit of a row says of each tag. A column that the file lacks says nothing."""
    group, tags = view.group, view.answered if edit.is_answer else view.labelled
    new, old = group.marks_of(edit.label), group.marks_of(edit.was)
    changes = {tag: new.get(tag) for tag in tags if new.get(tag) != old.get(tag)}
    if group.is_ticked and not new:
        was_elsewhere = any(old.values()) and not any(old.get(tag) for tag in tags)
        changes = {} if was_elsewhere else dict.fromkeys(group.columns)
    elif group.is_ticked and edit.is_answer and changes:
        changes = {tag: new.get(tag) for tag in tags}  # a blank beside the tick says no
    if not may_clear or (edit.is_answer and new):
        return {tag: mark for tag, mark in changes.items() if mark is not None}
    return changes


def are_at_odds(changes: Iterable[MarkChanges]) -> bool:
    said = {pair for some in changes for pair in some.items()}
    return len(said) > len({tag for tag, _ in said})


def changed_label(group: TagColumns, label: str, changes: Iterable[MarkChanges]) -> str:
    """A row's label after these changes."""
    merged: MarkChanges = dict(group.marks_of(label))
    for some in changes:
        merged |= some
    marks: Marks = {tag: mark for tag, mark in merged.items() if mark is not None}
    return group.text_of(marks)
