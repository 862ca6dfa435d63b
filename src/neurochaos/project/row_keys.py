"""Know a row again by its cells, also after a spreadsheet has sorted and saved the file.

Journals of labels keep these keys, so the way that they are made must not change.
"""

import numpy as np
import pandas as pd

from neurochaos.data.cells import as_text, distinct
from neurochaos.data.numbers import read_number, read_plain
from neurochaos.data.spelling import tidy
from neurochaos.io.table import Table


def row_keys(
    table: Table, key_columns: list[int], wanted: list[int | None]
) -> tuple[pd.MultiIndex, list[np.ndarray]]:
    """A key for each row, which numbers its repeats too, and the `wanted` columns as text."""
    hashes, columns = [], []
    for block in table.blocks():
        # Cutting all the cells out of a file's lines at once is quicker than column by column.
        cells = block.columns[:] if key_columns else block.columns
        combined = np.zeros(len(block), dtype=np.uint64)
        for at in key_columns:
            combined = combined * np.uint64(1_000_003) + _hashes(cells[at], table.marks[at])
        hashes.append(combined)
        blank = np.full(len(block), "", dtype=object)
        columns.append([blank if at is None else as_text(cells[at]) for at in wanted])
    keys = pd.Series(np.concatenate(hashes))
    index = pd.MultiIndex.from_arrays([keys, keys.groupby(keys).cumcount()])
    return index, [np.concatenate(pieces) for pieces in zip(*columns, strict=True)]


def _hashes(column: np.ndarray, mark: str | None) -> np.ndarray:
    """A hash of each cell that survives a spreadsheet's respelling of `3.0` as `3`."""
    if (numbers := read_plain(column, mark)) is not None:
        return _number_hashes(numbers)
    codes, cells = distinct(column)
    numbers = np.array([read_number(cell.strip(), mark or ".") for cell in cells])
    texts = np.array([tidy(cell) for cell in cells], dtype=object)
    is_text = np.isnan(numbers) & (texts != "")
    return np.where(is_text, pd.util.hash_array(texts), _number_hashes(numbers))[codes]


def _number_hashes(numbers: np.ndarray) -> np.ndarray:
    # Spreadsheets round to 15 digits or fewer, so only the first 11 or so are compared.
    fractions, exponents = np.frexp(np.nan_to_num(numbers, nan=-1e-300))
    return pd.util.hash_array(np.ldexp(fractions.round(11), exponents) + 0.0)
