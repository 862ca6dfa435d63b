"""The files that a command writes: named, locked and replaced so that nobody's work is lost."""

import getpass
import hashlib
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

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
        self._claimed: set[Path] = set()
        self._closed_to = 0  # the permissions of those who may not read the data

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
        try:
            self.enter_context(lock_of(target).acquire(blocking=wait))
        except Timeout:
            raise BusyError(
                f"Another neurochaos command is writing {target}: wait for it to end."
            ) from None
        self._claimed.add(real)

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

    def allow_replacing(self, target: Path, is_earlier_run: bool = False) -> None:
        """Refuse to replace a file without `force`, unless an earlier run of this job wrote it."""
        if is_stored(target) and not (self.force or is_earlier_run):
            raise ValueError(f"{target} exists: add --force to replace it, or name another file.")

    def keep_a_copy(self, target: Path) -> Path:
        """Copy a file that is about to be replaced, as it may hold work that the new one lacks."""
        real, copy = target.resolve(), free_name(target, "before")
        (shutil.copytree if real.is_dir() else shutil.copy2)(real, copy)
        self.notes.append(
            f"{target} may hold work that the new one lacks, so it is kept as {copy}."
        )
        return copy

    def keep_private(self, data: Path) -> None:
        """Until this is closed, make no file that is more open than `data` is."""
        status, folder = data.stat(), data.resolve().parent.stat()
        if not hasattr(os, "getegid"):  # on Windows, a file takes after its folder
            return
        mode = status.st_mode | (status.st_mode & 0o044) >> 2  # who may read it may enter a folder
        group = folder.st_gid if folder.st_mode & stat.S_ISGID else os.getegid()
        if group != status.st_gid:  # our files will belong to other people than the data does
            mode &= ~0o070 | (mode & 0o007) << 3
        self._closed_to |= sum(bits for bits in (0o070, 0o007) if not mode & bits & 0o044)
        usual = os.umask(0o077)
        os.umask(usual | ~mode & 0o077)
        self.callback(os.umask, usual)

    def restrict(self, path: Path) -> None:
        """Close a file that was there before to those who may not read the data."""
        if self._closed_to and is_stored(path):
            with suppress(PermissionError):  # only its owner can
                path.chmod(stat.S_IMODE(path.stat().st_mode) & ~self._closed_to)


def lock_of(path: Path, purpose: str = "") -> FileLock:
    # Locks live in the temporary folder, so that none litters the user's own.
    folder = Path(tempfile.gettempdir(), f"neurochaos-{_user()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    return FileLock(folder / f"{name}{purpose}.lock", thread_local=False)


def is_stored(path: Path) -> bool:
    """Whether there is a file or a folder, and not nothing, a device or a pipe."""
    return path.is_file() or path.is_dir()


def file_digest(path: Path) -> str:
    """A digest of a file's bytes, or of those of a data set; "" if there is none."""
    if path.is_dir():
        parts = sorted(part for part in path.rglob("*") if part.is_file())
        listed = [(part.relative_to(path).as_posix(), file_digest(part)) for part in parts]
        return hashlib.sha256(ascii(listed).encode()).hexdigest()[:32]
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def _user() -> str:
    return str(os.getuid()) if hasattr(os, "getuid") else getpass.getuser()
