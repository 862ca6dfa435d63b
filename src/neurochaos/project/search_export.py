"""Write a project's rows with the record of its search."""

import numpy as np
import pandas as pd

from neurochaos.io.table import Added, Block
from neurochaos.project.added_columns import DRAWN, ORDER, RANK, SUGGESTED
from neurochaos.project.export import numbered
from neurochaos.project.search import ProjectSearch
from neurochaos.project.writing import write_table
from neurochaos.search.log import WAYS
from neurochaos.search.marks import UNREAD
from neurochaos.search.ranking import Ranking


def export_search(search: ProjectSearch, ranking: Ranking, picks: np.ndarray) -> list[str]:
    """Write the source with the labels, and with the `picks` numbered. Return the notes."""
    project, standing = search.project, search.standing()
    order = numbered(project, standing.log.rows)
    columns = {
        SUGGESTED: numbered(project, picks),
        ORDER: order,
        DRAWN: pd.Series(pd.Categorical.from_codes(standing.log.ways, list(WAYS)), order.index),
        RANK: numbered(project, ranking.order[standing.marks[ranking.order] == UNREAD]),
    }

    def add_columns(block: Block, rows: np.ndarray) -> Added:
        return {role: column.reindex(rows).array for role, column in columns.items()}

    notes = write_table(project, add_columns, list(columns))
    return project.reading.problems.notes(project.source) + notes
