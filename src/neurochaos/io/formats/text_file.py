"""Bytes to lines and back."""

import codecs
import gzip
import io
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Generic, TypeVar

from neurochaos._utils import limits
from neurochaos.data.plain_text import find_encoding
from neurochaos.io.outputs import open_output

_JUDGED_BYTES = 1 << 22
_NAME_THE_ENCODING = "name the encoding with --encoding, such as cp1251 or shift_jis"
_FOREIGN_WORD = re.compile(rb"[a-zA-Z]{0,20}[\x80-\xff][a-zA-Z\x80-\xff]{0,20}")
_BOM = "\ufeff"
_KEPT_BYTES = 1 << 25  # parsed records take several times as much

Batch = TypeVar("Batch")


class TextFile:
    """The lines of a text file, packed with gzip or not, and a way to write more like them."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path, self.size = path, path.stat().st_size
        with path.open("rb") as file:
            self.packed = file.read(2) == b"\x1f\x8b"
        with gzip.open(path) if self.packed else path.open("rb") as file:
            start = file.read(_JUDGED_BYTES)
        self.notes: list[str] = []
        self.encoding = encoding or self._encoding(start)
        self.bom = ""

    def _encoding(self, start: bytes) -> str:
        if len(start) == _JUDGED_BYTES:  # end on a whole character, in any of the encodings
            start = start[: (start.rfind(b"\n") + 1 or len(start)) // 2 * 2]
        if (encoding := find_encoding(start)) is None:
            raise ValueError(
                f"{self.path} is not a table, or not in UTF-8, UTF-16 or Windows-1252: "
                f"if it is text, {_NAME_THE_ENCODING}."
            )
        if encoding == "utf_16":  # naming the byte order keeps it in the output
            return "utf_16_be" if start.startswith(codecs.BOM_UTF16_BE) else "utf_16_le"
        if encoding == "cp1252" and (word := _FOREIGN_WORD.search(start)):
            self.notes.append(
                f"{self.path.name} is not Unicode, and was read as Windows-1252. If "
                f"{word[0].decode(encoding, 'replace')!r} looks wrong, {_NAME_THE_ENCODING}."
            )
        return encoding

    def first_characters(self) -> str:
        """Enough of the text to tell its format."""
        return next((text[:4096] for text, _ in self._texts()), "")

    def start(self, skipped: int) -> list[str]:
        """The first batch of lines, or as many batches as reach well past `skipped` lines."""
        lines: list[str] = []
        for batch, _ in self.batches():
            lines += batch
            if not skipped or len(lines) > skipped + limits.HEAD_ROWS // 2:
                break
        return lines

    def batches(self, rows: int = limits.HEAD_ROWS) -> Iterator[tuple[list[str], float]]:
        """Whole lines, a few at first and then `rows` at a time, with the share now read."""
        most, budget = min(rows, limits.HEAD_ROWS), 1 << 20
        lines: list[str] = []
        size = 0
        for text, done in self._texts():
            # Lines wait for the next text, so that the last batch is known to be the last.
            while len(lines) >= most or (size > budget and len(lines) >= 8):
                yield lines[:most], done
                lines = lines[most:]
                most, budget, size = rows, 1 << 24, sum(map(len, lines))
            lines += io.StringIO(text, newline="")
            size += len(text)
        while lines:
            yield lines[:most], 1.0 if len(lines) <= most else done
            lines, most = lines[most:], rows

    def _texts(self) -> Iterator[tuple[str, float]]:
        longest, cure = limits.LINE_CHARACTERS, "check that the file is a table"
        with self.path.open("rb") as raw:
            stream: Any = gzip.GzipFile(fileobj=raw) if self.packed else raw
            with io.TextIOWrapper(stream, self.encoding, newline="") as file:
                try:
                    text = file.read(1 << 16)
                    self.bom = _BOM if text.startswith(_BOM) else ""
                    text = text.removeprefix(_BOM)
                    while text:
                        rest = file.readline(longest + 1)
                        limits.check_limit(len(rest), longest, "characters in a line", cure)
                        yield text + rest, min(raw.tell() / self.size, 0.999)
                        text = file.read(1 << 16)
                except UnicodeError as error:
                    raise ValueError(
                        f"{self.path} is not {self.encoding} text throughout: name its encoding "
                        "with --encoding (Windows often saves cp1252)."
                    ) from error

    def write(self, target: Path | None, texts: Iterable[str]) -> None:
        """Write in this file's encoding, packed if the target's name asks for it."""
        encode = codecs.getincrementalencoder(self.encoding)().encode
        with ExitStack() as stack:
            file: Any = stack.enter_context(open_output(target))
            if target and target.suffix.lower() == ".gz":
                file = stack.enter_context(gzip.GzipFile("", "wb", 6, file, mtime=0))
            try:
                for number, text in enumerate(texts):
                    file.write(encode(text if number else self.bom + text))
            except UnicodeEncodeError as error:
                raise ValueError(
                    f"{error.object[error.start : error.end]!r} cannot be written in "
                    f"{self.encoding}, the encoding of {self.path}: save that file as UTF-8."
                ) from error


class ParsedOnce(Generic[Batch]):
    """A file's parsed batches. Those of a modest file are kept for as long as it is unchanged."""

    def __init__(self, file: TextFile, parse: Callable[[], Iterator[Batch]]) -> None:
        self._file, self._parse, self._state = file, parse, self._state_of(file)
        self._kept = list(parse()) if file.size <= _KEPT_BYTES and not file.packed else None

    def __iter__(self) -> Iterator[Batch]:
        if self._kept is None or self._state_of(self._file) != self._state:
            return self._parse()
        return iter(self._kept)

    @staticmethod
    def _state_of(file: TextFile) -> tuple[int, ...]:
        status = file.path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns


def split_end(line: str) -> tuple[str, str]:
    """A line's text and its line end."""
    body = line.rstrip("\r\n")
    return body, line[len(body) :]
