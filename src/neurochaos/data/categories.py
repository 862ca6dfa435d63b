"""Cells as categories, each under one spelling."""

import unicodedata
from collections.abc import Callable, Collection
from functools import lru_cache

import numpy as np

from neurochaos.data.cells import distinct
from neurochaos.data.spelling import is_missing, meaning_key, spelling_key, tidy


def read_categories(
    column: np.ndarray, literal: bool = False, known: Collection[str] = ()
) -> np.ndarray:
    """Each cell's category, or "" where it is missing.

    A cell that is one of the `known` categories, in whatever spelling, becomes that category.
    Other cells stay as they are if the column is `literal`, as a declared one is.
    """
    codes, cells = distinct(column)
    names = cells
    if strangers := [cell for cell in cells if cell and cell not in known]:
        by_key, by_meaning = _unique_by(category_key, known), _unique_by(_meaning_key, known)
        first_spellings: dict[str, str] = {"": ""}
        found = {}
        for cell in strangers:
            key = category_key(cell)
            spelling = cell if literal else first_spellings.setdefault(key, _shown(cell))
            match = by_key.get(key) or by_meaning.get(_meaning_key(key)) if key and known else None
            found[cell] = match or spelling
        names = [found.get(cell, cell) for cell in cells]
    return np.array(names, dtype=object)[codes]


@lru_cache(maxsize=10_000)
def category_key(cell: str) -> str:
    """What all spellings of a category share, or "" if the cell is missing."""
    is_sign = "-" in cell and not cell.strip(" -")  # a minus sign is the result of a test
    return "" if is_missing(cell) and not is_sign else spelling_key(_shown(cell))


@lru_cache(maxsize=10_000)
def _shown(cell: str) -> str:
    return unicodedata.normalize("NFKC", tidy(cell)).removesuffix(".")


_meaning_key = lru_cache(maxsize=10_000)(meaning_key)


def _unique_by(key: Callable[[str], str], names: Collection[str]) -> dict[str, str | None]:
    """The names by their keys, with None for a key that several share."""
    found: dict[str, str | None] = {}
    for name in names:
        found[key(name)] = None if key(name) in found else name
    return found
