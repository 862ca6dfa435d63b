"""Find which fields JSON records have, and turn each field's values into a column."""

import json
from collections.abc import Iterator
from itertools import chain, filterfalse
from types import NoneType
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.cells import objects
from neurochaos.io.formats.field_order import FieldOrder
from neurochaos.io.table import number_text

Keys = tuple[str, ...]  # the way to a field through nested objects

_DEEPEST = 8
_OPTIONAL_KEYS = 100
_EXACT_INTEGERS = 2**53  # a float holds every integer below this


class JsonField:
    """What one field holds, over all the records. The records themselves are the root."""

    def __init__(self, keys: Keys = ()) -> None:
        self.keys = keys
        self.types: set[type] = set()  # of its values, and of the items of its lists
        self.has_lists = False
        self.has_gaps = False  # whether some record lacks it, or has null
        self.holds_many = False  # whether some value is more than one cell can stand for
        self.children: dict[str, JsonField] = {}
        self._order, self._widest, self._has_objects = FieldOrder(), 0, False

    def see(self, values: list[Any]) -> None:
        """Take in the field's values in some more records."""
        types = set(map(type, values))
        self.has_gaps |= NoneType in types
        if list in types:
            lists = [value for value in values if type(value) is list]
            self.has_lists = True
            self.holds_many = self.holds_many or not all(map(is_one_value, lists))
            types = (types - {list}) | {type(items[0]) for items in lists if items}
        self.types |= types - {NoneType}
        if dict in types and not self.holds_many:
            self._see_objects([value for value in values if type(value) is dict])
        if dict in self.types and (self.has_lists or len(self.types) > 1):
            self.holds_many = True

    def _see_objects(self, records: list[dict[str, Any]]) -> None:
        shapes = dict.fromkeys(map(tuple, records))
        keys = set(chain.from_iterable(shapes))
        self._widest = max(self._widest, *map(len, shapes))
        n_keys = len(keys | self.children.keys())
        # Keys that keep changing, as those of word counts do, are data and name no columns.
        is_mapping = n_keys > _OPTIONAL_KEYS + 2 * self._widest
        if self.keys and (is_mapping or len(self.keys) == _DEEPEST):
            self.holds_many = True
            return
        limits.check_limit(n_keys, limits.COLUMNS, "columns", "keep the fields that matter")
        for shape in shapes:
            self._order.add(shape)
        for key in keys:
            if key not in self.children:
                self.children[key] = JsonField((*self.keys, key))
                self.children[key].has_gaps = self._has_objects
            self.children[key].see([record.get(key) for record in records])
        for key in self.children.keys() - keys if records else ():
            self.children[key].has_gaps = True
        self._has_objects |= bool(records)

    @property
    def lists_names(self) -> bool:
        """Whether it has lists, which could be of tags."""
        return self.has_lists and self.types <= {str, int}

    def columns(self) -> Iterator["JsonField"]:
        """The fields that are columns: an object's members stand in its place."""
        if self.holds_many or dict not in self.types:
            yield self
        else:
            for key in self._order:
                yield from self.children[key].columns()

    def values(self, records: list[dict[str, Any]]) -> list[Any]:
        """The field's value in each record, or None."""
        values = [record.get(self.keys[0]) for record in records]
        for key in self.keys[1:]:
            values = [value.get(key) if value else None for value in values]
        return values

    def cells(self, values: list[Any], keeps_lists: bool = False) -> np.ndarray:
        """The values as a column. Unless it `keeps_lists`, `["a"]` is `a`, and `[]` is empty."""
        if self.has_lists and not keeps_lists:
            values = [_unwrapped(value) if type(value) is list else value for value in values]
        if self.types and self.types <= {int, float} and not (self.holds_many or keeps_lists):
            try:
                numbers = np.array(values, dtype=float)
            except OverflowError:
                numbers = np.array([np.inf])
            if int not in self.types or not (np.abs(numbers) >= _EXACT_INTEGERS).any():
                return numbers
        texts = [value if type(value) is str else cell_text(value) for value in values]
        try:
            "".join(filterfalse(str.isascii, texts)).encode()
        except UnicodeEncodeError:  # half an emoji, where a program cut a text short
            texts = [text.encode(errors="replace").decode() for text in texts]
        return objects(texts)


def is_one_value(value: Any) -> bool:
    """Whether this is a plain value, or a list of at most one."""
    return not isinstance(_unwrapped(value) if type(value) is list else value, list | dict)


def _unwrapped(items: list[Any]) -> Any:
    if len(items) == 1 and not isinstance(items[0], list | dict):
        return items[0]
    return items or None


def cell_text(value: Any) -> str:
    """A JSON value as the text of a cell."""
    if value is None or value != value:
        return ""
    if type(value) is float:
        return number_text(value)
    return value if type(value) is str else _compact(value)


_compact = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
