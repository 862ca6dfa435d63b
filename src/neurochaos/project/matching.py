"""Tell which of the rows that a ledger knows are the rows of a file, by their keys.

If a spreadsheet cuts long ids short, rows that differed only in those cannot be told apart after a
sort, and their labels land nowhere.
"""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

from neurochaos.project.row_keys import CONTEXT, SKETCH, SPELLING, Keys, sum_fields

UNKNOWN = -1


def match_rows(
    known: Keys,
    keys: Keys,
    required: Collection[str],
    before: np.ndarray,
    cells: Callable[[], tuple[np.ndarray, np.ndarray]],
) -> np.ndarray:
    """For each row of a file, its position among the `known` rows, or `UNKNOWN`.

    Rows that match are equal in the `required` fields. If several are, the other fields decide.
    `before` are the known rows that the file last had, in its order. `cells` hashes the labels and
    answers of those, and those of the file's rows now, to tell exact repeats apart after a sort.
    """
    levels = [
        keys.keys() - {SKETCH},
        {*required, CONTEXT, SPELLING},
        {*required, CONTEXT},
        required,
    ]
    identities = sum_fields(known, known.keys() - {SKETCH})

    def match(old_cells: np.ndarray | None = None, new_cells: Any = None) -> np.ndarray:
        matches, is_free = (
            np.full(len(keys[CONTEXT]), UNKNOWN),
            np.ones(len(identities), dtype=bool),
        )
        attempts = [(before, old_cells)] if old_cells is not None else []
        for fields in levels:
            old, new = sum_fields(known, fields), sum_fields(keys, fields)
            is_placed = matches != UNKNOWN
            if np.array_equal(old[before], new) and (matches == before)[is_placed].all():
                return before  # no row has moved
            for pool, pool_cells in [*attempts, (before, None), (np.arange(len(old)), None)]:
                rows, free = np.flatnonzero(matches == UNKNOWN), np.flatnonzero(is_free[pool])
                if not (len(rows) and len(free)):
                    continue
                candidates, wanted = old[pool[free]], new[rows]
                is_plain = _are_interchangeable(candidates, identities[pool[free]])
                if pool_cells is not None:
                    candidates, wanted = candidates + pool_cells[free], wanted + new_cells[rows]
                partners = _pair_in_order(candidates[is_plain], wanted, fields is levels[0])
                found = pool[free[is_plain]][partners[partners != UNKNOWN]]
                matches[rows[partners != UNKNOWN]], is_free[found] = found, False
        return matches

    matches = match()
    places = pd.Index(before).get_indexer(matches)
    is_sorted_anew = np.any(np.diff(places[places != UNKNOWN]) < 0)
    has_repeats = not pd.Index(sum_fields(known, required)).is_unique
    return match(*cells()) if is_sorted_anew and has_repeats else matches


def unround(known: Keys, keys: Keys, required: set[str], rounded: set[str]) -> Keys:
    """The keys as they were before a spreadsheet rounded the numbers in the `rounded` fields.

    A row takes those fields from the one known row that equals it but for rounding, if any does.
    """
    old = sum_fields(known, required)
    strangers = np.flatnonzero(~pd.Index(sum_fields(keys, required)).isin(old))
    if not len(strangers) or SKETCH not in known:
        return keys
    from scipy.spatial import KDTree  # slow to import, and seldom needed

    def points(side: Keys, rows: np.ndarray) -> np.ndarray:
        exact = sum_fields(side, required - rounded)[rows] >> np.uint64(16)
        return np.column_stack([1024.0 * exact, side[SKETCH][rows, :-1]])

    candidates = np.unique(old, return_index=True)[1]
    tree = KDTree(points(known, candidates))
    slack = keys[SKETCH][strangers, -1]
    gaps, nearest = tree.query(
        points(keys, strangers), 2, p=np.inf, distance_upper_bound=slack.max()
    )
    is_plain = (gaps[:, 0] <= slack) & (gaps[:, 1] > slack)
    restored = {field: keys[field].copy() for field in rounded}
    for field, hashes in restored.items():
        hashes[strangers[is_plain]] = known[field][candidates[nearest[is_plain, 0]]]
    return keys | restored


def _are_interchangeable(hashes: np.ndarray, identities: np.ndarray) -> np.ndarray:
    """Which rows are exact repeats of all that share their hash, so that none need be guessed."""
    codes, firsts = pd.factorize(hashes)
    one_identity = np.empty(len(firsts), np.uint64)
    one_identity[codes] = identities
    return ~np.isin(codes, codes[identities != one_identity[codes]])


def _pair_in_order(old: np.ndarray, new: np.ndarray, may_exceed: bool) -> np.ndarray:
    """For the n-th of some equal `new` hashes, the position of the n-th such `old` one.

    If the new ones exceed the old, it is not plain which are which, unless they are all alike.
    """
    codes, values = pd.factorize(np.concatenate([old, new]))
    old, new = codes[: len(old)], codes[len(old) :]
    n_old, n_new = (np.bincount(side, minlength=len(values)) for side in (old, new))
    turns = np.empty(len(new), dtype=np.intp)
    turns[np.argsort(new, kind="stable")] = np.arange(len(new))
    turns -= (n_new.cumsum() - n_new)[new]
    is_paired = turns < n_old[new] if may_exceed else n_new[new] <= n_old[new]
    partners = np.full(len(new), UNKNOWN)
    places = ((n_old.cumsum() - n_old)[new] + turns)[is_paired]
    partners[is_paired] = np.argsort(old, kind="stable")[places]
    return partners
