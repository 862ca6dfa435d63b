"""Progress bars."""

import sys
from collections.abc import Iterable, Iterator, Sized
from typing import Any


def progress(items: Iterable[Any], description: str) -> Iterable[Any]:
    """Show a bar on standard error once the work has taken some seconds."""
    if isinstance(items, Sized):
        return _bar(items, description, len(items))
    return _track(items, description)


def _track(blocks: Iterable[Any], description: str) -> Iterator[Any]:
    """Show the share of a file that is done, which each of its blocks knows."""
    shape = "{l_bar}{bar}| {elapsed}<{remaining}"
    with _bar(None, description, 1, bar_format=shape) as bar:
        for block in blocks:
            yield block
            bar.update(max(block.done - bar.n, 0))


def _bar(iterable: Iterable[Any] | None, description: str, total: int | None, **more: Any) -> Any:
    from tqdm import tqdm

    is_log = not sys.stderr.isatty()  # which gets a line now and then, and cannot have it erased
    interval = 10 if is_log else 0.2
    return tqdm(
        iterable, description, total, is_log, delay=max(interval, 2), mininterval=interval, **more
    )
