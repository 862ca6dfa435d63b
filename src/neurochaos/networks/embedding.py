"""Embed many rows: each distinct one once, on several threads, through the cache."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.threads import one_blas_thread, thread_limit
from neurochaos.networks.cache import recall, remember

Row = TypeVar("Row")

_ROWS_AT_ONCE = 100  # each batch is saved, so that an interrupted run keeps most of its work


def embed_rows(
    rows: Sequence[Row],
    contents: Iterable[bytes],
    recipe: str,
    load: Callable[[], Callable[[Row], np.ndarray]],
    width: int,
    progress: Progress = quietly,
) -> np.ndarray:
    """The embeddings (rows, width), in half precision.

    `contents` has the bytes of each row. `load` gives the function that embeds one, and is called
    only if the cache lacks a row. `recipe` must differ wherever that function does.
    """
    keys = [hashlib.sha256(recipe.encode() + b"\0" + content).digest() for content in contents]
    first_row: dict[bytes, int] = {}
    firsts = np.array([first_row.setdefault(key, row) for row, key in enumerate(keys)], np.intp)
    embeddings = np.empty((len(keys), width), "<f2")
    for key, value in recall(list(first_row)):
        embeddings[first_row.pop(key)] = np.frombuffer(value, "<f2")
    if missing := list(first_row.values()):
        embed = load()
        # The pool comes first, because the limit on BLAS would lower `thread_limit` to 1.
        with ThreadPoolExecutor(thread_limit()) as pool, one_blas_thread():
            for start in progress(range(0, len(missing), _ROWS_AT_ONCE), "Embedding"):
                batch = missing[start : start + _ROWS_AT_ONCE]
                embeddings[batch] = list(pool.map(embed, [rows[row] for row in batch]))
                remember({keys[row]: embeddings[row].tobytes() for row in batch})
    repeats = firsts != np.arange(len(keys))
    embeddings[repeats] = embeddings[firsts[repeats]]
    return embeddings
