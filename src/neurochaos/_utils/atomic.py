"""Write a file or a folder so that it appears whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_ACCESS_LIST = "system.posix_acl_access"


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of `path` if the block ends without an error.

    A file that is replaced keeps its permissions and its owner, and links keep pointing to it.
    """
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
        with target.open("wb") as device:
            yield device
        return
    with draft_of(Path(path)) as draft:
        nameless = _open_nameless(target.parent)
        with nameless or draft.open("x+b") as file:
            if target.exists():
                _copy_access(target, _link_to(file) if nameless else draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
            if nameless:  # a descriptor makes Python call linkat, which can follow the link
                os.link(_link_to(file), draft, src_dir_fd=file.fileno())
        draft.replace(target)


@contextmanager
def atomic_folder(path: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `path` if the block ends without an error."""
    with draft_of(path) as draft:
        draft.mkdir()
        if path.is_dir():
            _copy_access(path, draft)
        yield draft
        publish(draft, path)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yield a hidden name beside `path`, with its ending. What still has it at the end goes."""
    draft = path.resolve().with_name(f".neurochaos-{secrets.token_hex(6)}.part{path.suffix[:9]}")
    try:
        yield draft
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = os.fspath(path)
        raise
    finally:
        shutil.rmtree(draft, ignore_errors=True)
        with suppress(OSError):
            draft.unlink()


def publish(draft: Path, path: Path) -> None:
    """Let a file or a folder take the place of `path`, with the permissions of what was there."""
    target = path.resolve()
    for new in [draft, *draft.rglob("*")]:
        if (same := target / new.relative_to(draft)).exists():
            _copy_access(same, new)
    if not (draft.is_dir() and target.exists()):
        draft.replace(target)
        return
    with draft_of(target) as old:
        try:
            target.rename(old)
            draft.rename(target)
        finally:
            if not target.exists():
                old.rename(target)


def _copy_access(old: Path, new: Path | str) -> None:
    """Give `new` the owner, the group and the permissions of `old`, as far as this user may."""
    status = old.stat()
    if hasattr(os, "chown"):
        for owner, group in [(-1, status.st_gid), (status.st_uid, -1)]:
            with suppress(OSError):
                os.chown(new, owner, group)
    shutil.copymode(old, new)
    if hasattr(os, "getxattr"):
        with suppress(OSError):  # most files have no access control list
            os.setxattr(new, _ACCESS_LIST, os.getxattr(old, _ACCESS_LIST))


def _open_nameless(folder: Path) -> BinaryIO | None:
    """On Linux, a file with no name yet, of which even a kill leaves nothing behind."""
    if hasattr(os, "O_TMPFILE") and Path("/proc/self/fd").is_dir():
        with suppress(OSError):  # not every file system has them
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666), "w+b")
    return None


def _link_to(file: BinaryIO) -> str:
    return f"/proc/self/fd/{file.fileno()}"
