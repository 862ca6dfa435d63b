"""Stratified, grouped folds, in which no row is tested on a repeat or a replicate of itself."""

import numpy as np

MOST_FOLDS = 5
# This many held-out rows pin the accuracy down; more folds would only cost time.
_ENOUGH_HELD_OUT = 2000


def rank_in_class(codes: np.ndarray) -> np.ndarray:
    """For each row, how many earlier rows have its class."""
    order = np.argsort(codes, kind="stable")
    rank = np.empty(len(codes), dtype=np.intp)
    rank[order] = np.arange(len(codes)) - codes[order].searchsorted(codes[order])
    return rank


def stratified_sample(targets: np.ndarray, most: int) -> np.ndarray:
    """At most ``most`` rows, to which the classes give one in turn, so that none is left out."""
    if len(targets) <= most:
        return np.arange(len(targets))
    return np.sort(np.argsort(rank_in_class(targets.argmax(axis=1)), kind="stable")[:most])


def independent_units(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Number the distinct rows so that those which share a group (not 0) share a number."""
    n_rows, grouped = rows.max() + 1, groups != 0
    if not grouped.any():
        return np.arange(n_rows)
    from scipy.sparse import coo_array  # slow to import, and most data has no groups
    from scipy.sparse.csgraph import connected_components

    hubs = n_rows + np.unique(groups[grouped], return_inverse=True)[1]
    links = coo_array((np.ones(len(hubs)), (rows[grouped], hubs)), shape=(hubs.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][:n_rows]


def held_out_rows(targets: np.ndarray, units: np.ndarray) -> list[np.ndarray]:
    """A mask for each fold. Each class keeps some rows, so a class's only unit is never tested."""
    first_rows = np.unique(units, return_index=True)[1]
    unit_classes = targets[first_rows].argmax(axis=1)
    n_folds = min(MOST_FOLDS, len(first_rows))
    # Every fold takes the same share of each class, where its size allows.
    folds = (rank_in_class(unit_classes) % n_folds)[units]
    masks, n_held = [], 0
    for fold in range(n_folds):
        held = folds == fold
        held &= ~targets[:, ~targets[~held].any(axis=0)].any(axis=1)
        if held.any() and n_held < _ENOUGH_HELD_OUT:
            masks.append(held)
            n_held += held.sum()
    return masks
