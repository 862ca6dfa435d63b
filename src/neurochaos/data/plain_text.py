"""The start of a text file, and whether it holds words or measurements."""

import re
from encodings.aliases import aliases
from pathlib import Path

# No library tells other code pages apart in a file that is short, or is mostly numbers.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_OFTEN_MISDECLARED = ("ascii", "latin_1", "cp1252", "utf_16")
# Western text has no such words. Russian or Chinese has, if it is taken for Western.
_MISREAD_WORD = re.compile(rb"[\x80-\xff]{4,}")
_JUDGED_BYTES, _FEWEST_NUMBERS = 1 << 15, 8
_CELL = re.compile(r"[^\s,;|\"]+")
_NUMBER = re.compile(r"[-+]?\.?\d[\d.]*([eE][-+]?\d+)?")
_WORD = re.compile(r"(?![-+]?(?:nan|inf|na)$).*?[^\W\d_]{2}", re.IGNORECASE)
JCAMP_START = re.compile(r"\s*##TITLE *=", re.IGNORECASE)


def first_bytes(path: Path, size: int) -> bytes:
    """At most `size` bytes, which end on a whole character in any of the encodings."""
    with path.open("rb") as file:
        start = file.read(size)
    if len(start) < size:
        return start
    return start[: (max(map(start.rfind, b"\n ,>")) + 1) // 2 * 2]


def find_encoding(content: bytes) -> str | None:
    """UTF-8, UTF-16 or Windows-1252, or None for bytes that are not text in any of them."""
    from charset_normalizer import from_bytes

    # With no sample to judge by its looks, the first encoding that fits all the bytes wins.
    match = from_bytes(
        content, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
    ).best()
    if match is None or (match.encoding != "utf_16" and content.count(0) > len(content) / 4):
        return None
    return match.encoding


def decode(content: bytes, declared: str | None = None) -> str:
    """Bytes as text. `declared` is the encoding that their file names, if it does."""
    from charset_normalizer.utils import iana_name

    name = iana_name(declared or "ascii", strict=False)
    if name not in _OFTEN_MISDECLARED and name in aliases.values():
        return content.decode(name, errors="replace")
    found = find_encoding(content)
    n_misread = sum(map(len, _MISREAD_WORD.findall(content))) if found == "cp1252" else 0
    if found is None or n_misread > len(content) / 10:
        raise ValueError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return content.decode(found).removeprefix("\ufeff")


def holds_measurements(path: Path) -> bool:
    """Whether the file starts as a text of measurements does."""
    try:
        return path.is_file() and are_measurements(decode(first_bytes(path, _JUDGED_BYTES)))
    except (OSError, ValueError):
        return False


def are_measurements(text: str) -> bool:
    """Whether most of the first lines have more numbers than words, or the text is JCAMP-DX."""
    if JCAMP_START.match(text):
        return True
    counts = [count_numbers(line) for line in text[:_JUDGED_BYTES].splitlines() if line.strip()]
    return 2 * sum(map(bool, counts)) > len(counts) and sum(counts) >= _FEWEST_NUMBERS


def count_numbers(line: str) -> int:
    """The numbers in a line, or 0 if it has as many words. Dates and times count as neither."""
    cells = _CELL.findall(line)
    n_numbers = sum(_NUMBER.fullmatch(cell) is not None for cell in cells)
    return n_numbers if n_numbers > sum(_WORD.match(cell) is not None for cell in cells) else 0
