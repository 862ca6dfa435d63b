"""What the text in a cell means, and how to write text so that it stays text."""

import unicodedata

import numpy as np
import pandas as pd

from neurochaos.data.spelling import defuse, is_missing, name_key, spelling_key, tidy, words  # noqa: F401


def as_text(column: np.ndarray) -> np.ndarray:
    """A column's cells as text, whole numbers without a decimal point."""
    if column.dtype == object:
        return column
    codes, values = pd.factorize(column)
    texts = [str(value).removesuffix(".0") for value in values]
    return np.array([*texts, ""], dtype=object)[codes]


def distinct(column: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """Each cell's position among the column's different cells, and those cells."""
    cells = as_text(column).tolist()  # pandas would end each text at its first NUL
    positions = {cell: position for position, cell in enumerate(dict.fromkeys(cells))}
    return np.fromiter(map(positions.__getitem__, cells), np.intp, len(cells)), list(positions)


def read_categories(column: np.ndarray, literal: bool = False) -> np.ndarray:
    """One spelling for each category, and None where the cell is missing."""
    codes, cells = distinct(column)
    keys = [_category(cell, literal) for cell in cells]
    return np.array(keys, dtype=object)[codes]


def _category(cell: str, literal: bool) -> str | None:
    if is_missing(cell) and cell.strip(" -") == cell.strip():  # minus signs are test results
        return None
    if literal:
        return cell.strip()
    return spelling_key(unicodedata.normalize("NFKC", tidy(cell)).removesuffix("."))
