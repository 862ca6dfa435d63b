"""Sketches of long decimals, by which a row is known again after a spreadsheet has rounded them.

A sketch is three random projections of the numbers' logarithms, and how far rounding may move
them. Those of several columns add up. Ledgers keep them, so the way that they are made must never
change.
"""

import re
from collections.abc import Sequence

import numpy as np

from neurochaos.data.numbers import read_numbers
from neurochaos.project.cell_hashes import salt

# The most that rounding moves a logarithm. A spreadsheet saves 1.2345e-05 as 1.23E-05.
_SIX_DIGITS, _THREE_DIGITS = 6e-6, 5.1e-3
_SCIENTIFIC = re.compile(r"-?\d[.,]\d\dE[-+]\d+")


def sketch_weights(names: Sequence[str]) -> np.ndarray:
    """The weights (columns, 3) of the columns with these names."""
    salts = [[salt(f"{name}{name[::-1] * axis}") for axis in range(3)] for name in names]
    weights = (np.array(salts).reshape(-1, 3) % 2001 - 1000) / 2000
    return np.copysign(0.5, weights) + weights


def sketch_numbers(numbers: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The sketches (rows, 4) of numbers (columns, rows) that kept at least six digits."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logarithms = np.nan_to_num(np.log(np.abs(numbers)), nan=-77, neginf=-55, posinf=-77)
    projections = (logarithms + 33 * (numbers < 0)).T @ weights
    slack = np.full(len(projections), len(numbers) * _SIX_DIGITS)
    return np.column_stack([projections, slack]).astype(np.float32)


def sketch_cells(cells: np.ndarray, mark: str | None, name: str) -> np.ndarray:
    """The same for one column, whose cells may show that they kept only three."""
    sketches = sketch_numbers(read_numbers(cells, mark or ".")[None], sketch_weights([name]))
    if cells.dtype == object and "E" in "".join(cells):
        sketches[[_SCIENTIFIC.fullmatch(cell) is not None for cell in cells], -1] = _THREE_DIGITS
    return sketches
