"""Search, filter and sort the answers."""

from dataclasses import dataclass

import numpy as np

from neurochaos.data.labels import UNLABELLED, Labels, class_names
from neurochaos.data.tags import YES, Tags
from neurochaos.web.labelling import Labelling
from neurochaos.web.learned import Entry
from neurochaos.web.overview import row_slots

PROBABILITY_OF = "probability of "  # an order, with a class's name after it


@dataclass(frozen=True)
class ListQuery:
    """Rows that hold every word of `text`, and have the class or the tag `name` if one is given.

    `among` may confine them to some rows, the most typical first.
    """

    text: str
    name: str
    show: str
    order: str
    among: np.ndarray | None = None


def matching_rows(labelling: Labelling, query: ListQuery) -> list[int]:
    labels, learned = labelling.project.examples.labels, labelling.follower.learned
    is_open = ~labels.given
    filters = {"all": np.ones_like(is_open), "unlabelled": is_open, "labelled": labels.given}
    confidence, keys = np.ones(len(is_open)), {}
    if learned:
        confidence = np.where(is_open, learned.confidence, 1)
        filters["doubtful"] = is_open & learned.doubtful
        filters["unfamiliar"] = is_open & learned.unfamiliar
        filters["suspect"] = np.isin(range(len(is_open)), list(labelling.suspects(learned)))
        if (name := query.order.removeprefix(PROBABILITY_OF)) in learned.names:
            column = learned.probabilities[:, learned.names.index(name)]
            keys[PROBABILITY_OF + name] = -np.where(is_open, column, _have(labels, name))
    if judged := labelling.open_rows(learned):
        filters |= {"accepted": judged.accepted, "to check": judged.to_check}
    slots = row_slots(labelling.slots, labels, learned)
    keys |= {"doubt": confidence, "confidence": -confidence, "class": slots - confidence / 2}

    chosen = filters.get(query.show, np.zeros_like(is_open))
    chosen = chosen & labelling.follower.items.holding(query.text)
    if query.name == labelling.no_tag:
        chosen &= (slots == UNLABELLED) & (labels.given | (learned is not None))
    elif query.name:
        answered = _have(learned.labels, query.name) if learned else False
        chosen &= np.where(is_open, answered, _have(labels, query.name))
    # Where a row stands in these lists would give away the guess that the audit hides.
    chosen[labelling.waiting()] = False
    rows = np.flatnonzero(chosen) if query.among is None else query.among[chosen[query.among]]
    if query.order in keys:
        rows = rows[np.argsort(keys[query.order][rows], kind="stable")]
    return (np.sort(rows) if query.order == "file" else rows).tolist()


def _have(labels: Labels, name: str) -> np.ndarray:
    """Which rows have this class or tag."""
    if name not in (names := class_names(labels.classes)):
        return np.zeros(len(labels.codes), dtype=bool)
    code = names.index(name)
    return labels.codes[:, code] == YES if isinstance(labels, Tags) else labels.codes == code


def entries(labelling: Labelling, rows: list[int]) -> list[Entry]:
    """The lines of a list of these rows."""
    labels, learned = labelling.project.examples.labels.select(rows), labelling.follower.learned
    judged, hidden = labelling.open_rows(learned), set(labelling.waiting())
    suspects, lines = labelling.suspects(learned), []
    for row, label, codes in zip(rows, labels.by_row(), labels.codes, strict=True):
        guess = learned.guess(row) if learned and row not in hidden else None
        if guess and labelling.has_tags:
            guess = guess.among(labelling.slots)
        remark = "accepted by the audit" if judged and judged.accepted[row] else ""
        if label is not None and np.any(codes == UNLABELLED):
            remark = "Some tags are not known"
        lines.append(Entry(row, label, guess, suspects.get(row), remark))
    return lines
