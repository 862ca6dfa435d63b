"""Choose where to write, so that nothing of the user's is overwritten by accident."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import BinaryIO

from neurochaos._utils.atomic import atomic_write

_EXTENSION = re.compile(r"(\.[A-Za-z]\w{0,7})?(\.gz)?$", re.IGNORECASE)


@contextmanager
def open_output(target: Path | None) -> Iterator[BinaryIO]:
    """An atomic write to `target`, or standard output for None."""
    if target is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_write(target) as file:
            yield file


def free_name(source: Path, tag: str = "labelled", extension: str | None = None) -> Path:
    """`NAME.labelled.EXT` beside the source, numbered if that is taken."""
    source = source.resolve() if source.name in ("", "..") else source
    name = re.sub(rf"\.{tag}(\.\d+)?(?=\.|$)", "", source.name)
    stem = name if source.is_dir() and extension else _EXTENSION.sub("", name, count=1)
    extension = extension or name[len(stem) :]
    names = (f"{stem}.{tag}{f'.{n}' if n > 1 else ''}{extension}" for n in count(1))
    return next(path for path in map(source.with_name, names) if not os.path.lexists(path))


def check_targets(
    targets: Sequence[Path | None], sources: Sequence[Path | None], force: bool
) -> None:
    """Refuse, before any work is done, a target that cannot or must not be written."""
    taken = set()
    for target in filter(None, targets):
        real = target.resolve()
        for source in filter(None, sources):
            is_same = target.exists() and source.exists() and target.samefile(source)
            if is_same or source.resolve().is_relative_to(real):
                raise ValueError(f"{target} is an input, which is never replaced: name another.")
        if real in taken:
            raise ValueError(f"{target} is named for two outputs: give each its own name.")
        taken.add(real)
        if not real.parent.is_dir():
            raise ValueError(f"The folder {target.parent} does not exist.")
        if (real.is_file() or real.is_dir()) and not force:
            raise ValueError(f"{target} exists: add --force to replace it, or name another file.")
        if not os.access(real if real.exists() else real.parent, os.W_OK):
            raise ValueError(f"{target} cannot be written: name a place that you may write to.")
