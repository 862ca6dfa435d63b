"""Write a file or a folder so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an error.

    A file that is replaced keeps its permissions, and a symbolic link keeps pointing to it.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        with target.open("wb") as device:
            yield device
        return
    draft = _draft_beside(target)
    try:
        nameless = _open_nameless(target.parent)
        with nameless or draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, _link_to(file) if nameless else draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # a descriptor makes Python call linkat, which can follow the link
                os.link(_link_to(file), draft, src_dir_fd=file.fileno())
        draft.replace(target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block ends without an error."""
    target = path.resolve()
    draft, old = _draft_beside(target), _draft_beside(target)
    try:
        draft.mkdir()
        yield draft
        if target.exists():
            target.rename(old)
        draft.rename(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        shutil.rmtree(draft, ignore_errors=True)
        shutil.rmtree(old, ignore_errors=True)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".neurochaos-{secrets.token_hex(6)}.part")


def _open_nameless(folder: Path) -> BinaryIO | None:
    """On Linux, a file with no name yet, of which even a kill leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666), "wb")
    return None


def _link_to(file: BinaryIO) -> str:
    return f"/proc/self/fd/{file.fileno()}"
