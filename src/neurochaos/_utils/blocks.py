"""Work through many rows in cache-sized blocks, on as many threads as the caller allows."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from typing import TypeVar

import numpy as np

from neurochaos._utils.threads import one_blas_thread, one_thread, thread_limit

Item = TypeVar("Item")
Result = TypeVar("Result")

# A block's temporaries then fit in a core's cache, yet each NumPy call outlasts a GIL handover.
BLOCK_VALUES = 64_000
_VALUES_PER_THREAD = 250_000


def row_blocks(n_rows: int, width: int, values: int = BLOCK_VALUES) -> list[slice]:
    """Slices that cover ``n_rows`` rows of ``width`` values, about ``values`` in each."""
    size = max(1, values // max(1, width))
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def runs(lengths: Iterable[int]) -> list[slice]:
    """Slices of these lengths, end to end."""
    return [slice(start, stop) for start, stop in pairwise(accumulate(lengths, initial=0))]


def run_blocks(
    work: Callable[[slice], Result], n_rows: int, width: int, values: int = BLOCK_VALUES
) -> list[Result]:
    """The result of ``work`` on each block of rows, in order, or the first block's error."""
    return run_each(work, row_blocks(n_rows, width, values), n_rows * width)


def run_each(work: Callable[[Item], Result], items: Sequence[Item], n_values: int) -> list[Result]:
    """The same for any items, which together take as long as a pass over ``n_values`` values."""
    useful = min(len(items), n_values // _VALUES_PER_THREAD)
    n_threads = min(useful, thread_limit()) if useful > 1 else 1

    def run_share(thread: int) -> list[Result]:
        # Adjacent blocks stay on one thread, so that no two wait on the same fresh page.
        share = slice(thread * len(items) // n_threads, (thread + 1) * len(items) // n_threads)
        with one_thread():
            return list(map(work, items[share]))

    if n_threads == 1:
        return run_share(0)
    # A pool for each call: one that outlived it would hang in a forked child.
    with one_blas_thread(), ThreadPoolExecutor(n_threads - 1) as pool:
        others = pool.map(run_share, range(1, n_threads))
        return [result for share in (run_share(0), *others) for result in share]


def spaced(n_rows: int, most: int) -> np.ndarray:
    """Positions of at most ``most`` rows, spread over all of them.

    The sample is seeded rather than regular, so that it cannot fall in step with sorted classes.
    """
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))
