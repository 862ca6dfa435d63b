"""One recording in a file of its own: a line for each moment, and a column for each channel."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import as_text
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.plain_text import JCAMP_START, are_measurements, decode
from neurochaos.data.signals import MAX_LENGTH, MAX_SAMPLES, as_recording
from neurochaos.data.spelling import is_missing
from neurochaos.io.formats.delimited import TextTable
from neurochaos.io.formats.jcamp import read_jcamp
from neurochaos.io.formats.opening import open_table
from neurochaos.io.formats.text_file import TextFile
from neurochaos.io.layout.measurements import measured_lines
from neurochaos.io.source import Source
from neurochaos.io.table import Block, Hints, Table

# Files of other endings are recordings if their content shows it.
RECORDING_ENDINGS = (".csv", ".tsv")
# The share of a channel's cells that may be stray text, which counts as a gap.
_MOST_UNREAD = 0.05
_MOST_BYTES = 1 << 27


def read_recording(path: Path) -> np.ndarray:
    """The file's channels, as `as_recording` gives them."""
    try:
        if path.suffix.lower() in RECORDING_ENDINGS:
            return _channels(open_table(path))
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        limits.check_limit(path.stat().st_size, _MOST_BYTES, "bytes", "cut it into shorter pieces")
        text = decode(path.read_bytes())
        if JCAMP_START.match(text):
            return read_jcamp(text)
        if not are_measurements(text):
            raise ValueError("most of its lines are not numbers")
        lines = text.splitlines()
        limits.check_limit(len(lines), 2 * MAX_LENGTH, "lines", "cut it into shorter pieces")
        names, lines = measured_lines(lines)
        excerpt = _Excerpt(path, [names, *lines] if names else lines)
        return _channels(TextTable(path, Hints(header=1 if names else 0), excerpt))
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None


class _Excerpt(TextFile):
    """Some lines of a file, as if they were all of it."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        super().__init__(path, "utf_8")
        self._lines = lines

    def _texts(self) -> Iterator[tuple[str, float]]:
        yield "\n".join(self._lines) + "\n", 0.0


def _channels(table: Table) -> np.ndarray:
    blocks: list[Block] = []
    most = min(MAX_LENGTH, MAX_SAMPLES // len(table.names))
    for block in [table.head] if table.head.done == 1 else table.blocks():
        blocks.append(block)
        limits.check_limit(sum(map(len, blocks)), most, "lines", "cut it into shorter pieces")
    cells = Source(table).cells(blocks[0] if len(blocks) == 1 else Block.join(blocks))
    numbers = {}
    for position, name in enumerate(table.names):
        if column := as_numbers(cells, position):
            numbers[name] = column.values
            gaps = as_text(cells.columns[position][np.isnan(column.values)])
            unread = [text for text in gaps if not is_missing(text)]
            if len(unread) > _MOST_UNREAD * len(cells):
                raise ValueError(f"{name!r} has many cells that are not numbers: {listing(unread)}")
    return as_recording(numbers, table.has_header)
