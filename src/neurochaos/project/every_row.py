"""A search reads every row, where learning takes a sample."""

from neurochaos._utils import limits
from neurochaos.io.source import Source


def every_row(source: Source) -> range:
    """The positions of all the rows. They will be in memory, so labelled rows' limits hold."""
    n_rows, cure = 0, "split the data, and search each part"
    for block in source.progress(source.table.blocks(), "Counting"):
        n_rows += len(block)
        limits.check_limit(n_rows, source.most_labelled, f"{source.noun}s to search", cure)
        n_cells = n_rows * len(source.table.names)
        limits.check_limit(n_cells, limits.LABELLED_CELLS, "cells to search", cure)
    return range(n_rows)
