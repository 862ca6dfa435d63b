"""Columns whose cells are files, pictures or arrays, which are read one by one."""

import os
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from neurochaos._utils.threads import thread_limit
from neurochaos.data.cells import Cells
from neurochaos.data.plain_text import holds_measurements

Result = TypeVar("Result")

# Decoders let other threads run, which pays only for files of some size.
_HEAVY_BYTES = 20_000
_SAMPLE, _OPENED_SAMPLE = 50, 15


def media_items(cells: Cells, position: int, most: int | None = None) -> list[Any]:
    """The column's cells, with text as paths and None for an empty cell.

    With `most`, only that many filled cells, from all over the column.
    """
    column = cells.columns[position]
    items = column.tolist() if column.dtype == object else list(column)
    if most is not None:
        items = [item for item in items if not isinstance(item, str) or item.strip()]
        items = items[:: len(items) // most + 1]
    return [_located(item, cells.folder) for item in items]


def _located(item: Any, folder: Path) -> Any:
    if isinstance(item, str):
        return folder / item.strip() if item.strip() else None
    return Path(item) if isinstance(item, os.PathLike) else item


def holds_files(cells: Cells, position: int, endings: Collection[str]) -> bool:
    """Whether most of the column's cells name files with these endings.

    Text counts only if the files are there, as many tables name files that they do not come with.
    """
    column = cells.columns[position]
    if column.dtype != object or column.ndim > 1:
        return False
    names = [str(item) for item in column[: 20 * _SAMPLE] if isinstance(item, str | os.PathLike)]
    if not any(name.strip().lower().endswith(tuple(endings)) for name in names):
        return False
    items = media_items(cells, position, _SAMPLE)
    files = [item for item in items if isinstance(item, Path) and item.suffix.lower() in endings]
    return 2 * sum(map(os.path.lexists, files)) > len(items)


def holds_recordings(cells: Cells, position: int) -> bool:
    """Whether most of the column's cells name text files of measurements, of any ending."""
    column = cells.columns[position]
    if column.dtype != object or column.ndim > 1:
        return False
    items = media_items(cells, position, _OPENED_SAMPLE)
    return all(isinstance(item, Path) for item in items) and are_recordings(items)


def are_recordings(paths: Sequence[Path]) -> bool:
    """Whether most of a sample of these files hold measurements."""
    sample = paths[:: len(paths) // _OPENED_SAMPLE + 1]
    return 2 * sum(map(holds_measurements, sample)) > len(sample)


def read_sample(
    cells: Cells, position: int, most: int, read: Callable[[Any], Result]
) -> list[Result]:
    """What `read` makes of a few cells. One that fails is left out, and named when all are read."""
    results = []
    for item in media_items(cells, position, most):
        with suppress(ValueError), _quiet_decoders():
            results.append(read(item))
    return results


@contextmanager
def _quiet_decoders() -> Iterator[None]:
    """Silence Pillow's warnings about odd tags, and about sizes that our own limit judges."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="PIL")
        yield


def read_each(
    cells: Cells, position: int, read: Callable[[Any], Any], blank: Any = None
) -> list[Any]:
    """What `read` makes of each cell. It is `blank` for an empty cell, and where `read` fails.

    `read` fails by raising a `ValueError` with a short reason, which is reported to `cells`.
    """
    items = media_items(cells, position)

    def attempt(item: Any) -> Any:
        try:
            return blank if item is None else read(item)
        except ValueError as error:
            return error

    first = next((item for item in items if isinstance(item, Path) and item.is_file()), None)
    is_heavy = first is not None and first.stat().st_size > _HEAVY_BYTES
    pool = ThreadPoolExecutor(min(thread_limit(), 8)) if is_heavy else None
    results: list[Any] = []
    try:
        with _quiet_decoders():
            outcomes = pool.map(attempt, items) if pool else map(attempt, items)
            for row in cells.progress(range(len(items)), "Reading"):
                results.append(next(outcomes))
                if isinstance(results[row], ValueError):
                    cells.report(position, [row], str(results[row]), vital=True)
                    results[row] = blank
    finally:
        if pool:
            pool.shutdown(cancel_futures=True)
    return results
