"""Choose the next rows: the best of a ranking while it yields, and then random ones.

Only random rows are evidence for the bound, and each that turns out relevant costs evidence. So
they are worth drawing once the ranking has run dry. No choice made here can break the bound.
"""

import numpy as np

from neurochaos.search.bound import ONE_IN
from neurochaos.search.log import GIVEN, RANDOM, RANKED, SearchLog
from neurochaos.search.marks import RELEVANT, UNREAD

_FOLLOW_UP = 5  # ranked rows after any find, which may be the first of a cluster
_PATIENCE = 20  # ranked rows without any find, after which every other row is random
_IMAGINED_FINDS, _SPARE_ROWS = 2, 4  # which keep a short gap between finds from looking dry
_STREAM = 0x5EA2C4  # apart from any shuffle of the user's rows that had the same seed


def draw_rows(
    log: SearchLog, marks: np.ndarray, order: np.ndarray, n: int
) -> tuple[SearchLog, np.ndarray]:
    """A longer log, and its `n` new rows to read, or as many as have not come up yet.

    `order` has every row, likeliest first, and may be from older labels. Keep the log before the
    rows are shown: to draw again because of what was seen would void the guarantee.
    """
    n_random = _random_rows(log, marks, n)
    is_free = log.unlogged()
    log = log.add(np.flatnonzero(is_free & (marks != UNREAD)), GIVEN)
    is_free &= marks == UNREAD
    ranked = order[is_free[order]][: n - n_random]
    is_free[ranked] = False
    pool = np.flatnonzero(is_free)
    generator = np.random.default_rng([_STREAM, log.seed, len(log)])
    random = generator.choice(pool, min(n_random, len(pool)), replace=False)
    return log.add(ranked, RANKED).add(random, RANDOM), np.append(ranked, random)


def _random_rows(log: SearchLog, marks: np.ndarray, n: int) -> int:
    """How many of the next `n` rows should be random."""
    logged, is_ranked = log.marks_in_order(marks), log.ways == RANKED
    is_ranked_and_read = is_ranked & (logged != UNREAD)
    n_ranked = int(is_ranked_and_read.sum())
    finds = np.flatnonzero(logged == RELEVANT)
    n_found = int(np.sum(marks == RELEVANT))
    if n_found > len(finds):  # one was given just now, and the ranking has yet to learn from it
        return 0
    gaps = n_ranked - np.cumsum(is_ranked_and_read)[finds[::-1]]
    if _is_dry(np.append(gaps, n_ranked), n_found, int(np.sum(marks == UNREAD))):
        owed = _FOLLOW_UP - int(is_ranked[finds[-1] + 1 :].sum()) if n_found else 0
        return n - int(np.clip(owed, 0, n))
    if not n_found and n_ranked >= _PATIENCE:
        return (n + len(log) % 2) // 2
    return 0


def _is_dry(gaps: np.ndarray, n_found: int, n_unread: int) -> bool:
    """Whether all unread rows, at the ranking's recent yield, would hold few enough to stop.

    `gaps[k]` counts the ranked rows since the find that `k` others have followed.
    """
    finds = np.arange(len(gaps)) + _IMAGINED_FINDS
    return bool(np.any(finds * n_unread <= gaps * (n_found / (ONE_IN - 1) + _SPARE_ROWS)))
