"""One recording in a file of its own: a line for each moment, and a column for each channel."""

from pathlib import Path

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import as_text
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.signals import MAX_LENGTH, MAX_SAMPLES, as_recording
from neurochaos.data.spelling import is_missing
from neurochaos.io.formats.opening import open_table
from neurochaos.io.source import Source
from neurochaos.io.table import Block

RECORDING_ENDINGS = (".csv", ".tsv")
# The share of a channel's cells that may be stray text, which counts as a gap.
_MOST_UNREAD = 0.05


def read_recording(path: Path) -> np.ndarray:
    """The file's channels, as `as_recording` gives them."""
    blocks: list[Block] = []
    try:
        table = open_table(path)
        most = min(MAX_LENGTH, MAX_SAMPLES // len(table.names))
        for block in [table.head] if table.head.done == 1 else table.blocks():
            blocks.append(block)
            limits.check_limit(sum(map(len, blocks)), most, "lines", "cut it into shorter pieces")
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None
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
