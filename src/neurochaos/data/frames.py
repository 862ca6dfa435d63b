"""Arrays, lists and data frames as cells."""

import math
import os
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils import limits
from neurochaos.data.cells import Cells, objects
from neurochaos.data.numbers import decimal_marks
from neurochaos.data.signals import as_recording

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


def frame_cells(X: Any) -> Cells:
    """A table as its columns. A stack of arrays, or a list of texts or media, is one column."""
    if hasattr(X, "toarray"):
        raise TypeError("Sparse data is not supported: pass X.toarray().")
    if hasattr(X, "to_delayed"):
        X = X.compute()
    if _holds_records(X):
        X = pd.DataFrame(X)
    if hasattr(X, "columns") and hasattr(X, "dtypes"):
        _check_shape(X.shape)
        return _from_frame(X)
    array = _as_array(X)
    if array.ndim == 2:
        _check_shape(array.shape)
        return _cells(None, _table_columns(array), len(array))
    column = _column(array) if array.ndim == 1 else array
    if column.ndim == 0 or (column.ndim == 1 and column.dtype != object):
        raise ValueError(
            f"Expected a 2D array or a stack of images, got shape {array.shape}. Reshape your "
            "data with X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    _check_shape((len(column), 1))
    if (n_pixels := math.prod(column.shape[1:3])) > limits.IMAGE_PIXELS:
        raise ValueError(
            f"A row of X has {n_pixels:,} samples or pixels; the limit is {limits.IMAGE_PIXELS:,}."
        )
    return _cells(None, [column], len(column))


def _holds_records(X: Any) -> bool:
    """Whether it is a structured array or a list of dicts, whose fields are columns."""
    if isinstance(X, np.ndarray):
        return X.ndim == 1 and X.dtype.names is not None
    return isinstance(X, list | tuple) and bool(X) and all(isinstance(row, dict) for row in X)


def _check_shape(shape: tuple[int, ...]) -> None:
    if 0 in shape:
        empty = "sample" if shape[0] == 0 else "feature"
        raise ValueError(f"X has 0 {empty}(s) (shape={shape}) while a minimum of 1 is required.")
    if shape[1] > limits.COLUMNS:
        raise ValueError(f"X has {shape[1]:,} columns; the limit is {limits.COLUMNS:,}.")


def _as_array(X: Any) -> np.ndarray:
    if isinstance(X, np.ma.MaskedArray):
        return np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    if hasattr(X, "to_list"):  # a series
        X = X.to_list()
    if not isinstance(X, list | tuple):
        return np.asarray(X)
    # NumPy would pad every text to the longest, and unpack each picture.
    if not any(isinstance(item, str | pd.DataFrame) or _is_picture(item) for item in X):
        try:
            array = np.asarray(X)
        except ValueError:  # the items differ in size
            return objects(X)
        return np.array(X, dtype=object) if array.dtype.kind == "U" else array
    return objects(X)


def _from_frame(frame: Any) -> Cells:
    names, types = list(frame.columns), list(frame.dtypes)
    if isinstance(frame, pd.DataFrame):
        is_number = np.array([dtype.kind in "biuf" for dtype in types])
        declared = {i for i, dtype in enumerate(types) if isinstance(dtype, pd.CategoricalDtype)}
        chosen = frame if is_number.all() else frame.iloc[:, is_number]
        numbers = chosen.to_numpy(float, na_value=np.nan)
        others = [] if is_number.all() else frame.iloc[:, ~is_number].to_numpy(object).T
    else:  # polars
        is_number = np.array([dtype.is_numeric() for dtype in types])
        declared = {i for i, t in enumerate(types) if str(t).startswith(("Categorical", "Enum"))}
        numbers = frame[:, np.flatnonzero(is_number).tolist()].to_numpy().astype(float)
        others = [objects(frame[:, int(i)].to_list()) for i in np.flatnonzero(~is_number)]
    columns: Any = numbers.T
    if not is_number.all():
        typed, untyped = iter(columns), iter(others)
        columns = [
            next(typed) if is_number[i] else _column(next(untyped), as_text=i in declared)
            for i in range(len(names))
        ]
    has_header = names != list(range(len(names))) and len(set(names)) == len(names)
    return _cells(list(map(str, names)) if has_header else None, columns, len(frame), declared)


def _table_columns(array: np.ndarray) -> Any:
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported: X must hold real numbers or text.")
    if array.dtype.kind in "biuf":
        return array.T
    return list(array.T) if array.dtype.kind in "Mm" else list(map(_column, array.T))


def _cells(names: list[str] | None, columns: Any, n_rows: int, declared: Any = ()) -> Cells:
    marks: list[str | None] = ["."] * len(columns)
    numbered = names or list(_numerals(len(columns)))
    cells = Cells(numbered, columns, n_rows, marks, names is not None, declared)
    if isinstance(columns, np.ndarray):
        is_infinite = np.isinf(columns)
        infinite = np.flatnonzero(is_infinite.any(axis=1)).tolist() if is_infinite.any() else []
    else:
        floats = (i for i, column in enumerate(columns) if column.dtype.kind == "f")
        infinite = [i for i in floats if columns[i].ndim == 1 and np.isinf(columns[i]).any()]
        for i, column in enumerate(columns):
            if column.dtype == object and cells.is_plain(i):
                marks[i] = decimal_marks([column[:500]], ".")[0] or "."
    if infinite:
        name = repr(names[infinite[0]]) if names else infinite[0]
        raise ValueError(f"Column {name} contains infinity: make it a number or missing.")
    return cells


@lru_cache(maxsize=1)
def _numerals(n_columns: int) -> tuple[str, ...]:
    """Kept, because a model's columns are then matched to later ones at once, by identity."""
    return tuple(map(str, range(n_columns)))


def _column(cells: np.ndarray, as_text: bool = False) -> np.ndarray:
    """Python's objects as numbers or times if all are, and else as the text that a file has."""
    if cells.dtype.kind in "biuf":
        return cells
    cells = cells.astype(object, copy=False)
    items = cells.tolist()
    if set(map(type, items)) == {str}:
        return cells
    gaps = pd.isna(cells)
    inferred = "" if as_text else pd.api.types.infer_dtype(cells[~gaps])
    if inferred in _NUMBERS:
        return np.where(gaps, np.nan, cells).astype(float)
    if inferred in ("datetime", "datetime64", "date"):
        return pd.to_datetime(np.where(gaps, pd.NaT, cells), utc=True).tz_localize(None).to_numpy()
    if inferred in ("timedelta", "timedelta64"):
        return pd.to_timedelta(np.where(gaps, pd.NaT, cells)).to_numpy()
    return objects(["" if gap else _cell(item) for item, gap in zip(items, gaps, strict=True)])


def _cell(item: Any) -> Any:
    if type(item) is str or isinstance(item, os.PathLike | np.ndarray) or _is_picture(item):
        return item
    if isinstance(item, list | tuple | pd.Series):  # in a signal, None is a gap
        array = np.asarray(item)
        return _column(array) if array.ndim == 1 and array.dtype == object else array
    if isinstance(item, pd.DataFrame):
        cells = _from_frame(item)
        columns = zip(cells.names, cells.columns, strict=True)
        numbers = {name: column for name, column in columns if column.dtype.kind == "f"}
        return as_recording(numbers, cells.has_header)
    if isinstance(item, bool | np.bool_):
        return str(bool(item)).lower()
    if isinstance(item, Real | Decimal):
        return str(item).removesuffix(".0")
    if isinstance(item, complex):
        raise ValueError("Complex data not supported: X must hold real numbers or text.")
    if isinstance(item, dict | set):
        raise TypeError(f"Each cell of the argument must be a string or a number; got {item!r}.")
    return str(item)


def _is_picture(item: Any) -> bool:
    """Whether it is one of Pillow's images. Asking Pillow would import it."""
    return hasattr(item, "getbands")
