"""One recording in a file of its own: a line for each moment, and a column for each channel."""

from pathlib import Path

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.number_columns import as_numbers
from neurochaos.data.signals import MAX_LENGTH, MAX_SAMPLES, as_recording
from neurochaos.io.formats import open_table
from neurochaos.io.source import Source
from neurochaos.io.table import Block

RECORDING_ENDINGS = (".csv", ".tsv")


def read_recording(path: Path) -> np.ndarray:
    """The file's channels, as `as_recording` gives them."""
    try:
        table = open_table(path)
        blocks, length = [table.head], 0
        if table.head.done < 1:
            blocks = []
            for block in table.blocks():
                length += len(block)
                most = min(MAX_LENGTH, MAX_SAMPLES // len(table.names))
                limits.check_limit(length, most, "lines in it", "cut it into shorter pieces")
                blocks.append(block)
    except OSError as error:
        raise ValueError(f"it cannot be opened ({error.strerror})") from None
    cells = Source(table).cells(blocks[0] if len(blocks) == 1 else Block.join(blocks))
    columns = {name: as_numbers(cells, position) for position, name in enumerate(table.names)}
    numbers = {name: column.values for name, column in columns.items() if column}
    return as_recording(numbers, table.has_header)
