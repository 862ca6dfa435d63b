"""Labels as a search sees them: each row is relevant, irrelevant or unread."""

from typing import Any

import numpy as np

from neurochaos.data.labels import Labels
from neurochaos.data.spelling import spelling_key, tidy

RELEVANT, IRRELEVANT, UNREAD = 1, 0, -1


def mark_rows(labels: Labels, find: Any) -> np.ndarray:
    """Each row's mark in a search for the class `find`. All other classes are irrelevant."""
    is_sought = [_key(label) == _key(find) for label in labels.classes.tolist()]
    # The code of a row with no label is -1, so it picks the last entry.
    return np.append(np.where(is_sought, RELEVANT, IRRELEVANT), UNREAD)[labels.codes]


def _key(label: Any) -> Any:
    return spelling_key(tidy(label)) if isinstance(label, str) else label
