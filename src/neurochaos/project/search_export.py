"""Write a project's rows with the record of its search."""

from typing import Any

import numpy as np
import pandas as pd

from neurochaos.io.table import Added, Block
from neurochaos.project.added_columns import DRAWN, ORDER, RANK, SUGGESTED
from neurochaos.project.search import ProjectSearch
from neurochaos.project.writing import write_table
from neurochaos.search.log import WAYS
from neurochaos.search.marks import UNREAD
from neurochaos.search.ranking import Ranking


def export_search(search: ProjectSearch, ranking: Ranking, picks: np.ndarray) -> list[str]:
    """Write the source with the labels, and with the `picks` numbered. Return the notes."""
    project, standing = search.project, search.standing()

    def numbered(rows: np.ndarray) -> "pd.Series[Any]":
        return pd.Series(np.arange(1, len(rows) + 1), project.reading.rows[rows], dtype="Int64")

    order = numbered(standing.log.rows)
    columns = {
        SUGGESTED: numbered(picks),
        ORDER: order,
        DRAWN: pd.Series(pd.Categorical.from_codes(standing.log.ways, list(WAYS)), order.index),
        RANK: numbered(ranking.order[standing.marks[ranking.order] == UNREAD]),
    }

    def add_columns(block: Block, rows: np.ndarray) -> Added:
        return {role: column.reindex(rows).array for role, column in columns.items()}

    notes = write_table(project, add_columns, list(columns))
    return project.reading.problems.notes(project.source) + notes
