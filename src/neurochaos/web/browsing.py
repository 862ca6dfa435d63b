"""Search, filter and sort the answers."""

import numpy as np
import pandas as pd

from neurochaos.web.labelling import Labelling
from neurochaos.web.learned import Entry

PROBABILITY_OF = "probability of "  # an order, with a class's name after it


def matching_rows(labelling: Labelling, text: str, name: str, show: str, order: str) -> list[int]:
    """The rows that hold every word of `text`, in the class `name` if one is given."""
    labels, learned = labelling.project.examples.labels, labelling.follower.learned
    classes, is_open = labels.by_row(), ~labels.given
    filters = {"all": np.ones_like(is_open), "unlabelled": is_open, "labelled": labels.given}
    confidence, keys = np.ones(len(is_open)), {}
    if learned:
        classes = np.where(is_open, learned.answers, classes)
        confidence = np.where(is_open, learned.confidence, 1)
        filters["doubtful"] = is_open & learned.doubtful
        filters["unfamiliar"] = is_open & learned.unfamiliar
        filters["suspect"] = np.isin(range(len(is_open)), list(labelling.suspects(learned)))
        for class_name, column in zip(learned.names, learned.probabilities.T, strict=True):
            keys[PROBABILITY_OF + class_name] = -np.where(is_open, column, classes == class_name)
    if judged := labelling.open_rows(learned):
        filters |= {"accepted": judged.accepted, "to check": judged.to_check}
    keys |= {"doubt": confidence, "confidence": -confidence}
    keys["class"] = pd.Index(labelling.classes).get_indexer(classes) - confidence / 2

    chosen = filters.get(show, np.zeros_like(is_open)) & labelling.follower.items.holding(text)
    if name:
        chosen &= classes == name
    # Where a row stands in these lists would give away the guess that the audit hides.
    chosen[labelling.waiting()] = False
    rows = np.flatnonzero(chosen)
    return (rows[np.argsort(keys[order][rows], kind="stable")] if order in keys else rows).tolist()


def entries(labelling: Labelling, rows: list[int]) -> list[Entry]:
    """The lines of a list of these rows."""
    labels, learned = labelling.project.examples.labels.by_row(), labelling.follower.learned
    if learned is None:
        return [Entry(row, labels[row]) for row in rows]
    judged, hidden = labelling.open_rows(learned), set(labelling.waiting())
    suspects = labelling.suspects(learned)
    return [
        Entry(
            row,
            labels[row],
            None if row in hidden else learned.guess(row),
            suspects.get(row),
            "accepted by the audit" if judged and judged.accepted[row] else "",
        )
        for row in rows
    ]
