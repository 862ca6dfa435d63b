"""`Y` as programs pass it for tags: a matrix, a frame, or lists of names."""

from collections.abc import Collection
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from neurochaos.data.labels import UNLABELLED
from neurochaos.data.tags import NO, YES, Tags, tags_of_lists

Form = Literal["matrix", "frame", "lists"]
_LISTS = (list, tuple, set, frozenset, np.ndarray)


def tag_form(Y: Any) -> Form | None:
    """The form of `Y`, or None if it has one label for each row, as classes do."""
    if hasattr(Y, "columns"):
        return "frame"
    if issparse(Y) or getattr(Y, "ndim", 1) == 2:
        return "matrix"
    rows = [row for row in _items(Y) if isinstance(row, _LISTS)]
    if not rows:
        return None
    is_table = len({len(row) for row in rows}) == 1 and len(rows[0]) > 0
    is_table &= not any(isinstance(row, set | frozenset) for row in rows)
    return "matrix" if is_table and all(_is_mark(v) for row in rows for v in row) else "lists"


def read_tags(Y: Any, n_rows: int, known: Collection[Any] = ()) -> Tags:
    """The tags of `n_rows` rows. Lists lack the `known` tags that they do not name.

    The columns of a matrix are the `known` tags, in their order, or else are numbered from 0.
    """
    Y = Y.compute() if hasattr(Y, "to_delayed") else Y
    form = tag_form(Y)
    if form == "frame":
        tags = Tags(Tags.none(0).with_classes(list(Y.columns)).classes, _marks(Y.to_numpy()))
        if len(tags.classes) < len(Y.columns):
            raise ValueError("Two columns of Y have the same name: give each tag its own.")
    elif form == "matrix":
        codes = _marks(Y.toarray() if issparse(Y) else _rows(Y))
        if len(known) not in (0, codes.shape[1]):
            raise ValueError(
                f"Y has {codes.shape[1]} columns, and there are {len(known)} tags: give a column "
                "for each in their order, or a frame or lists that name them."
            )
        tags = Tags(Tags.none(0).with_classes(list(known) or range(codes.shape[1])).classes, codes)
    else:
        tags = tags_of_lists([_names(row) for row in _items(Y)], known)
    if len(tags.codes) != n_rows:
        raise ValueError(f"X and Y are inconsistent: {n_rows} rows but {len(tags.codes)} labels.")
    return tags


def spell_tags(codes: np.ndarray, tags: np.ndarray, form: Form) -> Any:
    """Answers (rows, tags) in this form."""
    if form == "lists":
        return [tags[has].tolist() for has in codes == YES]
    return pd.DataFrame(codes.astype(int), columns=tags) if form == "frame" else codes.astype(int)


def _items(Y: Any) -> list[Any]:
    if hasattr(Y, "to_list"):
        return Y.to_list()
    return list(Y) if isinstance(Y, list | tuple) else np.atleast_1d(np.asarray(Y)).tolist()


def _rows(Y: Any) -> np.ndarray:
    if getattr(Y, "ndim", 1) == 2:
        return np.asarray(Y)
    rows = _items(Y)
    blank = [None] * next(len(row) for row in rows if isinstance(row, _LISTS))
    return np.array([row if _names(row) is not None else blank for row in rows], dtype=object)


def _is_mark(value: Any) -> bool:
    return not isinstance(value, (str, *_LISTS)) and (pd.isna(value) or value in (NO, YES))


def _marks(values: np.ndarray) -> np.ndarray:
    is_known = ~pd.isna(values)
    known = values[is_known]
    is_yes, is_no = (
        known == mark if known.dtype.kind != "U" else known == "" for mark in (YES, NO)
    )
    if others := known[~(is_yes | is_no)][:1].tolist():
        raise ValueError(
            f"Unknown label type: Y holds {others[0]!r}. Give 1 for a tag that a row has, 0 for "
            "one that it lacks, and NaN where that is not known."
        )
    codes = np.full(values.shape, UNLABELLED, np.int8)
    codes[is_known] = is_yes
    return codes


def _names(row: Any) -> list[Any] | None:
    if isinstance(row, _LISTS):
        names = row.tolist() if isinstance(row, np.ndarray) else list(row)
        if not any(isinstance(name, str) and not name.strip() for name in names):
            return names
        raise ValueError(f"Y holds {names!r}, and a tag needs a name: give [] for no tag.")
    if pd.isna(row):
        return None
    raise ValueError(
        f"Unknown label type: Y holds {row!r} where a list of tags belongs. Give a list for each "
        "row, [] where no tag applies, and None for a row with no label; or a matrix of 0 and 1."
    )
