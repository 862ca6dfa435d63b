"""The rows that the default model keeps, so that it can grow and forget."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from neurochaos._utils.blocks import spaced
from neurochaos.estimators.labels import as_labels, merge_classes, number_classes
from neurochaos.stimuli.images import Images, read_images
from neurochaos.stimuli.table import Table, read_table

Rows = Table | Images

UNLABELLED = -1
MAX_UNLABELLED, _MAX_UNLABELLED_VALUES = 10_000, 60_000_000


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows, each with a position in ``classes`` or ``UNLABELLED``, and a digest of its group."""

    rows: Any
    classes: np.ndarray
    codes: np.ndarray
    groups: np.ndarray

    def select(self, chosen: np.ndarray) -> "Examples":
        """A copy of some rows, without the classes that none of them has."""
        codes = self.codes[chosen]
        present, codes = np.unique(np.append(codes, UNLABELLED), return_inverse=True)
        classes = self.classes[present[1:]]
        return Examples(self.rows[chosen], classes, codes[:-1] - 1, self.groups[chosen])

    def join(self, more: "Examples") -> "Examples":
        classes, own, others = self.classes, np.arange(len(self.classes)), more.codes[:0]
        if len(more.classes):
            classes, own, others = merge_classes(self.classes, more.classes)
        codes = [np.append(own, UNLABELLED)[self.codes], np.append(others, UNLABELLED)[more.codes]]
        groups = np.concatenate([self.groups, more.groups])
        return Examples(self.rows.join(more.rows), classes, np.concatenate(codes), groups)

    def correct(self, n_old: int) -> "Examples":
        """Let the labels after the first ``n_old`` rows replace those of equal, earlier rows."""
        keys, new = number_rows(self.rows), np.arange(len(self.codes)) >= n_old
        pairs, labelled = keys * (len(self.classes) + 1) + self.codes + 1, self.codes >= 0
        changed = np.setxor1d(pairs[labelled & new], pairs[labelled & ~new])
        corrected = np.isin(keys, keys[np.isin(pairs, changed)]) & np.isin(
            keys, keys[labelled & new]
        )
        return self.select(np.where(corrected, new, ~new | ~np.isin(keys, keys[~new])))

    def worth_keeping(self) -> np.ndarray:
        """The labelled rows, and a sample of the others that is enough for the graph."""
        keep, unlabelled = self.codes >= 0, np.flatnonzero(self.codes < 0)
        most = min(MAX_UNLABELLED, _MAX_UNLABELLED_VALUES // self.rows.width)
        keep[unlabelled[spaced(len(unlabelled), most)]] = True
        return np.flatnonzero(keep)


def as_array_or_frame(X: Any) -> Any:
    """A data frame as it is; anything else as an array of two or more dimensions."""
    if issparse(X):
        raise TypeError("Sparse data is not supported: pass X.toarray().")
    if hasattr(X, "columns") and hasattr(X, "dtypes") and not hasattr(X, "compute"):
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float if X.dtype.kind in "biuf" else object), np.nan)
    try:
        array = np.asarray(X)
    except ValueError:
        raise ValueError("The rows or images of X differ in size: give them all one.") from None
    if array.ndim < 2:
        raise ValueError(
            f"Expected a 2D array or a stack of images, got shape {array.shape}. Reshape your "
            "data with X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    if array.dtype.kind == "U":  # NumPy has turned a list's numbers into text
        return np.array(X, dtype=object)
    return array


def read_rows(X: Any, like: Rows | None = None) -> Rows:
    """What ``as_array_or_frame`` gave, as a table or images, of the kind of ``like``."""
    if like is None:
        return read_images(X) if len(X.shape) > 2 else read_table(X)
    if isinstance(like, Images) != (len(X.shape) > 2):
        kind = "images (n, height, width)" if isinstance(like, Images) else "a table"
        raise ValueError(f"The model learned from {kind}, but X has shape {X.shape}.")
    return like.read(X)


def read_examples(rows: Rows, y: Any, groups: Any, unlabelled: Any, owner: str) -> Examples:
    """Rows with their labels, of which None, NaN, ``pd.NA`` and ``unlabelled`` mean none."""
    labels = as_labels(y, len(rows), owner)
    known = ~pd.isna(labels)
    if unlabelled is not None:
        # In an array of text, NumPy has turned the marker into text too.
        known[known] = labels[known] != (
            str(unlabelled) if labels.dtype.kind == "U" else unlabelled
        )
    codes = np.full(len(rows), UNLABELLED)
    classes, codes[known] = number_classes(labels[known])
    examples = Examples(rows, classes, codes, np.zeros(len(rows), dtype=np.uint64))
    return examples if groups is None else replace(examples, groups=_digests(groups, len(rows)))


def number_rows(rows: Rows) -> np.ndarray:
    """Number the distinct rows in the order in which they first appear."""
    seen: dict[Any, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in rows.keys()], dtype=np.intp)  # noqa: SIM118


def distinct_rows(rows: Rows, labelled: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the distinct rows, labelled ones first, and each row's number among them."""
    order = np.argsort(~labelled, kind="stable")
    numbers = number_rows(rows[order])
    return order[np.unique(numbers, return_index=True)[1]], numbers[np.argsort(order)]


def _digests(groups: Any, n_rows: int) -> np.ndarray:
    """Groups are often ids of people, so only digests are kept. A missing group gives 0."""
    values = np.asarray(groups, dtype=object)
    if values.shape != (n_rows,):
        raise ValueError(
            f"groups must have one value for each of {n_rows} rows; got {values.shape}."
        )
    codes, names = pd.factorize(values)
    texts = (str(int(n) if isinstance(n, float) and n.is_integer() else n) for n in names)
    digests = [int.from_bytes(hashlib.sha256(text.encode()).digest()[:8]) for text in texts]
    return np.array([*digests, 0], dtype=np.uint64)[codes]
