"""Embed many rows: each distinct one once, on several threads, through the cache."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.threads import one_blas_thread, thread_limit
from neurochaos.networks.cache import keys_for, recall, remember

Row = TypeVar("Row")
# Batches of the rows' positions, and the function that gives the embeddings of such a batch.
Work = tuple[list[list[int]], Callable[[list[int]], np.ndarray]]

_ROWS_AT_ONCE = 100  # are saved together, so that an interrupted run keeps most of its work


def embed_rows(
    rows: Sequence[Row],
    contents: Iterable[bytes],
    recipe: str,
    prepare: Callable[[list[Row]], Work],
    width: int,
    progress: Progress = quietly,
) -> np.ndarray:
    """The embeddings (rows, width), in half precision.

    `contents` has the bytes of each row. `prepare` is given the rows that the cache lacks, if there
    are any. `recipe` must differ wherever their embeddings would.
    """
    keys = keys_for(recipe, contents)
    first_row: dict[bytes, int] = {}
    firsts = np.array([first_row.setdefault(key, row) for row, key in enumerate(keys)], np.intp)
    embeddings = np.empty((len(keys), width), "<f2")
    for key, value in recall(list(first_row)):
        embeddings[first_row.pop(key)] = np.frombuffer(value, "<f2")
    if missing := list(first_row.values()):
        batches, embed = prepare([rows[row] for row in missing])

        def fill(batch: list[int]) -> list[int]:
            filled = [missing[position] for position in batch]
            embeddings[filled] = embed(batch)
            return filled

        with ThreadPoolExecutor(thread_limit()) as pool, one_blas_thread():
            try:
                done = chain.from_iterable(pool.map(fill, batches))
                for _ in progress(range(0, len(missing), _ROWS_AT_ONCE), "Embedding"):
                    some = islice(done, _ROWS_AT_ONCE)
                    remember({keys[row]: embeddings[row].tobytes() for row in some})
            finally:
                pool.shutdown(cancel_futures=True)  # an interrupt must not wait for the rest
    repeats = firsts != np.arange(len(keys))
    embeddings[repeats] = embeddings[firsts[repeats]]
    return embeddings
