"""One order of columns for records that each have only some of the fields."""

from collections.abc import Iterable, Iterator


class FieldOrder:
    """A new field goes right after the one that it follows in its record.

    So fields that end every record, as ours do, stay last and side by side.
    """

    def __init__(self) -> None:
        self._next: dict[str | None, str | None] = {None: None}  # a linked list, headed by None

    def add(self, fields: Iterable[str]) -> None:
        """Take in one record's fields."""
        previous = None
        for name in fields:
            if name not in self._next:
                self._next[name], self._next[previous] = self._next[previous], name
            previous = name

    def __iter__(self) -> Iterator[str]:
        name = self._next[None]
        while name is not None:
            yield name
            name = self._next[name]
