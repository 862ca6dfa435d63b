"""Embed many rows: each distinct one once, on several threads, through the cache."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import numpy as np
from tqdm import tqdm

from neurochaos._utils.threads import one_blas_thread, thread_limit
from neurochaos.networks.cache import recall, remember

Row = TypeVar("Row")

_ROWS_BETWEEN_SAVES = 256  # so an interrupted run keeps most of its work


def embed_rows(
    rows: Sequence[Row],
    contents: Iterable[bytes],
    recipe: str,
    load: Callable[[], Callable[[Row], np.ndarray]],
    width: int,
) -> np.ndarray:
    """The embeddings (rows, width), in half precision.

    `contents` has the bytes of each row. `load` gives the function that embeds one, and is called
    only if the cache lacks a row. `recipe` must differ wherever that function does.
    """
    keys = [hashlib.sha256(recipe.encode() + b"\0" + content).digest() for content in contents]
    row_of = dict(zip(keys, rows, strict=True))
    known = recall(list(row_of))
    if missing := [key for key in row_of if key not in known]:
        embed = load()
        with (
            one_blas_thread(),
            ThreadPoolExecutor(thread_limit()) as pool,
            tqdm(desc="Embedding", total=len(missing), delay=2, leave=False, disable=None) as bar,
        ):
            for start in range(0, len(missing), _ROWS_BETWEEN_SAVES):
                batch, new = missing[start : start + _ROWS_BETWEEN_SAVES], {}
                for key, vector in zip(batch, pool.map(embed, map(row_of.get, batch)), strict=True):
                    new[key] = vector.astype("<f2").tobytes()
                    bar.update()
                remember(new)
                known |= new
    joined = bytearray().join(known[key] for key in keys)
    return np.frombuffer(joined, "<f2").reshape(len(keys), width)
