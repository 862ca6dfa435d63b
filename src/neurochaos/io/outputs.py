"""The files that a command writes: named, locked and replaced so that nobody's work is lost."""

import getpass
import hashlib
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from neurochaos._utils.atomic import atomic_write

_EXTENSION = re.compile(r"(\.[A-Za-z]\w{0,7})?(\.gz)?$", re.IGNORECASE)
_SECOND = 10**9


@contextmanager
def open_output(target: Path | None) -> Iterator[BinaryIO]:
    """An atomic write to `target`, or standard output for None."""
    if target is None:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
    else:
        with atomic_write(target) as file:
            yield file


def names_beside(source: Path, tag: str, extension: str | None = None) -> Iterator[Path]:
    """`NAME.TAG.EXT` beside the source, then `NAME.TAG.2.EXT` and so on."""
    source = source.resolve() if source.name in ("", "..") else source
    name = re.sub(rf"\.{tag}(\.\d+)?(?=\.|$)", "", source.name)
    stem = name if source.is_dir() and extension else _EXTENSION.sub("", name, count=1)
    extension = extension or name[len(stem) :]
    for number in count(1):
        yield source.with_name(f"{stem}.{tag}{f'.{number}' if number > 1 else ''}{extension}")


def free_name(source: Path, tag: str = "labelled", extension: str | None = None) -> Path:
    """The first of those names that no file has."""
    return next(name for name in names_beside(source, tag, extension) if not os.path.lexists(name))


def check_targets(
    targets: Sequence[Path | None], inputs: Sequence[Path | None], force: bool
) -> None:
    """Refuse targets that cannot or must not be written, for files that nobody types in."""
    with Outputs(inputs, force) as outputs:
        for target in filter(None, targets):
            outputs.claim(target)
            outputs.allow_replacing(target)


class BusyError(ValueError):
    """Another command is writing the file."""


class Outputs(ExitStack):
    """One command's outputs. Each is locked against other commands until this is closed.

    No output may be one of the `inputs`. `force` allows replacing a file that exists.
    """

    def __init__(self, inputs: Sequence[Path | None], force: bool = False) -> None:
        super().__init__()
        self.inputs, self.force = list(filter(None, inputs)), force
        self.notes: list[str] = []
        self._claimed: dict[Path, tuple[int, int] | None] = {}  # each file's state as last seen
        self._precious: set[Path] = set()

    def is_input(self, path: Path) -> bool:
        """Whether the path is one of the inputs under any name, or a folder that holds one."""
        return any(
            (path.exists() and source.exists() and path.samefile(source))
            or source.resolve().is_relative_to(path.resolve())
            for source in self.inputs
        )

    def claim(self, target: Path, wait: bool = False) -> None:
        """Lock `target`, or refuse it, before any work is done, if it cannot be written."""
        real = target.resolve()
        if self.is_input(target):
            raise ValueError(f"{target} is an input, which is never replaced: name another.")
        if real in self._claimed:
            raise ValueError(f"{target} is named for two outputs: give each its own name.")
        if not real.parent.is_dir():
            raise ValueError(f"The folder {target.parent} does not exist.")
        if not os.access(real if real.exists() else real.parent, os.W_OK):
            raise ValueError(f"{target} cannot be written: name a place that you may write to.")
        self._lock(target, wait)
        self._claimed[real] = _state(real)

    def claim_new(self, names: Iterator[Path]) -> Path:
        """Claim the first of these names that no file has, and that no other command is writing."""
        for target in (name for name in names if not os.path.lexists(name)):
            try:
                self.claim(target)
            except BusyError:
                continue
            if not os.path.lexists(target):  # another command may just have ended
                return target
        raise AssertionError("the names never end")

    def allow_replacing(
        self, target: Path, is_earlier_run: bool = False, is_precious: bool = False
    ) -> None:
        """Refuse to replace a file without `force`, unless an earlier run of this job wrote it.

        A file that `is_precious` holds work that the new one will lack, so a copy will be kept.
        """
        if (target.is_file() or target.is_dir()) and not (self.force or is_earlier_run):
            raise ValueError(f"{target} exists: add --force to replace it, or name another file.")
        if is_precious:
            self.keep_a_copy(target)

    def keep_a_copy(self, path: Path) -> None:
        """If this file is replaced, keep it under another name."""
        self._precious.add(path.resolve())

    def before_replacing(self, target: Path) -> None:
        """Keep a copy of the file if it is precious, or if someone has saved it since its claim."""
        real = target.resolve()
        state = _state(real)
        if state and (real in self._precious or state != self._claimed.get(real, state)):
            copy = free_name(target, "before")
            (shutil.copytree if real.is_dir() else shutil.copy2)(real, copy)
            self._precious.discard(real)
            self.notes.append(
                f"{target} may hold work that the new one lacks, so it is kept as {copy}."
            )

    def after_writing(self, target: Path, can_be_remade: bool) -> None:
        """Record that the file is ours. Stamp it if nothing in it is missing from the inputs."""
        real = target.resolve()
        for file in _files(real) if can_be_remade else []:
            status = file.stat()
            with suppress(OSError):  # without a stamp, the file is only treated with more care
                stamp = _stamp(status.st_mtime_ns // _SECOND, status.st_size)
                os.utime(file, ns=(status.st_atime_ns, stamp))
        self._claimed[real] = _state(real)

    def _lock(self, target: Path, wait: bool) -> None:
        # Locks live in the temporary folder, so that none litters the user's own.
        folder = Path(tempfile.gettempdir(), f"neurochaos-{_user()}")
        folder.mkdir(mode=0o700, exist_ok=True)
        name = hashlib.sha256(os.fsencode(target.resolve())).hexdigest()[:32]
        lock = FileLock(folder / f"{name}.lock", thread_local=False)
        try:
            self.enter_context(lock.acquire(blocking=wait))
        except Timeout:
            raise BusyError(
                f"Another neurochaos command is writing {target}: wait for it to end."
            ) from None


def is_untouched(path: Path) -> bool:
    """Whether a file is still as a command wrote it, and holds nothing that its inputs lacked."""
    statuses = (file.stat() for file in _files(path))
    return all(s.st_mtime_ns == _stamp(s.st_mtime_ns // _SECOND, s.st_size) for s in statuses)


def _files(path: Path) -> list[Path]:
    """The file itself, or those of a data set."""
    return [file for file in (path.rglob("*") if path.is_dir() else [path]) if file.is_file()]


def _stamp(seconds: int, size: int) -> int:
    """A time of last change whose fraction of a second is a checksum, which any save will break.

    It marks a file as ours without adding anything to what is in it or beside it.
    """
    return seconds * _SECOND + zlib.crc32(f"{seconds} {size}".encode()) % 10**7 * 100


def _state(path: Path) -> tuple[int, int] | None:
    if not path.is_file() and not path.is_dir():
        return None
    return path.stat().st_mtime_ns, path.stat().st_size


def _user() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
