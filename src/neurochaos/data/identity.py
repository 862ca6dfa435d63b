"""Tell which rows are repeats of each other.

A row is known by its exact values. An embedding is not exact: it changes a little with the release,
the processor and the number of threads. So a kind that keeps embeddings says what they were made
from, by keeping `TEXTS` or `DIGESTS` among its values, and those alone are then compared.
"""

import hashlib
from typing import Any

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced

# What one part's cells mean, as named arrays with the rows on the first axis.
Values = dict[str, np.ndarray]

TEXTS, DIGESTS = "texts", "digests"
NO_DIGEST = 0  # for a row from a model file that kept none
# Running a network in another way moves an embedding by less than this share of its length.
_NEAR_COPY = 0.1
_BLOCK_VALUES = 1_000_000
_PROBED_COLUMNS, _TELLING_VALUES = 5, 100
_LONG_ROW, _SKETCHED_COLUMNS = 1000, 64


def digest(content: np.ndarray) -> int:
    """A hash of an array that fits in 64 bits."""
    return int.from_bytes(hashlib.blake2b(content.tobytes(), digest_size=7).digest()) + 1


def identities(values: Values) -> list[list[Any]]:
    """Lists with a key for each row. Repeats have equal keys in all of them."""
    if TEXTS in values:
        return [values[TEXTS].tolist()]
    if DIGESTS in values:
        return [_digests(values)]
    return list(map(_keys, values.values()))


def may_repeat(values: Values, known: Values) -> np.ndarray:
    """A quick filter: False for rows that surely repeat none of the `known` ones."""
    if DIGESTS in values and DIGESTS in known and known[DIGESTS].all():
        return np.isin(values[DIGESTS], known[DIGESTS])
    name = TEXTS if TEXTS in values else next(iter(values))
    array, other = values[name], known[name]
    found = np.ones(len(array), dtype=bool)
    if DIGESTS in values or array.shape[1:] != other.shape[1:] or not len(array):
        return found
    array, other = array.reshape(len(array), -1), other.reshape(len(other), -1)
    for column in spaced(array.shape[1], _PROBED_COLUMNS):
        if not found.any():
            break
        cells, among = array[found, column], other[:, column]
        if array.dtype == object:
            keys = set(_keys(among))
            found[found] = [key in keys for key in _keys(cells)]
        else:
            among = np.sort(among)
            nearest = among.take(among.searchsorted(cells), mode="clip")
            found[found] = is_among = (nearest == cells) | (cells != cells)
            if is_among.all() and np.count_nonzero(among[1:] > among[:-1]) > _TELLING_VALUES:
                break  # these rows match by more than chance, and would pass every other probe
    return found


def _keys(array: np.ndarray) -> list[Any]:
    if array.dtype == object and array.ndim > 1:
        return list(map(tuple, array.tolist()))
    if array.dtype == object:
        return [item.tobytes() if isinstance(item, np.ndarray) else item for item in array]
    if array[:1].size < _LONG_ROW:
        return _bytes(array)
    # Hashing long rows is slow. A few of their values nearly always tell which could be equal.
    array = array.reshape(len(array), -1)
    keys, firsts = _bytes(array[:, spaced(array.shape[1], _SKETCHED_COLUMNS)]), dict[bytes, int]()
    for row, key in enumerate(keys):
        first = firsts.setdefault(key, row)
        if first != row and not _are_equal(array[first], array[row]):
            keys[row] = _bytes(array[row, None])[0]
    return keys


def _bytes(array: np.ndarray) -> list[bytes]:
    if array.dtype.kind == "f":  # NaN and 0 each have more than one pattern of bits
        array = np.where(np.isnan(array), np.nan, array + 0.0)
    if not array.size:
        return [b""] * len(array)
    rows = np.ascontiguousarray(array).reshape(len(array), -1)
    return rows.view(f"V{rows[0].nbytes}").ravel().tolist()


def _are_equal(one: np.ndarray, other: np.ndarray) -> bool:
    differ = one != other
    return not differ.any() or not ((one == one) | (other == other))[differ].any()


def _digests(values: Values) -> list[Any]:
    """A row with no digest takes those of its nearest near copies, or else is known by its values.

    Each row that has a digest is matched to one such row at most, so that two frames of a film do
    not become one.
    """
    digests = values[DIGESTS]
    keys: list[Any] = digests.tolist()
    old, new = np.flatnonzero(digests == NO_DIGEST), np.flatnonzero(digests != NO_DIGEST)
    if not len(old):
        return keys
    arrays = [array for name, array in values.items() if name != DIGESTS]
    old_keys = list(zip(*(_keys(array[old]) for array in arrays), strict=True))
    closest: dict[Any, tuple[float, int]] = {}
    for block in row_blocks(len(new), len(old), _BLOCK_VALUES):
        gaps = np.max([_relative_gaps(array[new[block]], array[old]) for array in arrays], axis=0)
        for row, at, gap in zip(new[block], gaps.argmin(axis=1), gaps.min(axis=1), strict=True):
            if gap < closest.get(old_keys[at], (_NEAR_COPY,))[0]:
                closest[old_keys[at]] = gap, keys[row]
    for row, key in zip(old, old_keys, strict=True):
        keys[row] = closest[key][1] if key in closest else key
    return keys


def _relative_gaps(some: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The distances (some, others), each as a share of the length of the first vector."""
    some, others = (rows.reshape(len(rows), -1).astype(float) for rows in (some, others))
    squares = np.sum(some**2, axis=1, keepdims=True)
    gaps = squares + np.sum(others**2, axis=1) - 2 * some @ others.T
    return np.sqrt(gaps.clip(0) / squares.clip(1e-12))
