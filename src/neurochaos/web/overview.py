"""What the page's side and the report's top both show: the classes, the accuracy and the map."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.labels import UNLABELLED, Labels, class_names
from neurochaos.data.tags import YES, Tags
from neurochaos.model.audit_result import AuditResult
from neurochaos.web.learned import Learned
from neurochaos.web.map import Drawing, Map

_RANGE_ROWS = 2000  # more would cost time, and hardly move the ranges


@dataclass(frozen=True)
class ClassCount:
    """How many rows a person and the model gave to a class or a tag.

    `likely` is a 90% range for how many of the rows with no label truly have it.
    """

    name: str
    given: int
    answered: int
    likely: tuple[int, int] | None


@dataclass(frozen=True)
class Overview:
    """`accuracy` is the model's own estimate, which needs labels of classes.

    `audited` is what an audit measured, and stands in for that.
    """

    classes: list[ClassCount]
    n_given: int
    has_answers: bool
    accuracy: tuple[float, float] | None
    audited: tuple[float, float] | None
    may_be_guessing: bool
    untested: list[str]  # the classes that the accuracy could not be tested on
    drawing: Drawing

    @property
    def largest(self) -> int:
        return max([1, *(count.given + count.answered for count in self.classes)])


def overview(
    slots: Mapping[str, int],
    labels: Labels,
    learned: Learned | None,
    map_: Map,
    n_rows: int,
    audit: AuditResult | None,
    answered: Counter[str] | None = None,
) -> Overview:
    """Of `labels` as they are now, and of a model that may be a moment older.

    The rows may be a sample of `n_rows`. Unless all have been `answered`, counts are scaled up.
    """
    given = dict(zip(class_names(labels.classes), labels.counts.tolist(), strict=True))
    open_rows, n_given = np.flatnonzero(~labels.given), int(labels.given.sum())
    likely, trust, answered = {}, None, answered or Counter()
    if learned is not None and len(open_rows):
        names, n_open = learned.names, n_rows - n_given
        if learned.model.tells_counts:
            sample = open_rows[spaced(len(open_rows), _RANGE_ROWS)]
            ranges = learned.model.trust.count_ranges(learned.probabilities[sample], n_open)
            likely = dict(zip(names, map(tuple, ranges.tolist()), strict=True))
        if not answered:
            counts = learned.answers.select(open_rows).counts
            scaled = np.rint(counts * n_open / len(open_rows)).astype(int).tolist()
            answered = Counter(dict(zip(names, scaled, strict=True)))
    if learned is not None and not learned.has_tags:
        trust = learned.model.trust
    return Overview(
        [ClassCount(n, given.get(n, 0), answered[n], likely.get(n)) for n in slots],
        n_given,
        learned is not None,
        trust.accuracy_interval if trust else None,
        audit.accuracy_interval if audit else None,
        bool(trust and trust.may_be_guessing),
        [learned.names[code] for code in trust.untested] if learned and trust else [],
        map_.draw(slots, row_slots(slots, labels, learned), labels.given),
    )


def row_slots(slots: Mapping[str, int], labels: Labels, learned: Learned | None) -> np.ndarray:
    """The slot of each row's label, or else of its answer, or `UNLABELLED`."""
    given = _main_slots(slots, labels)
    return np.where(labels.given, given, _main_slots(slots, learned.labels)) if learned else given


def _main_slots(slots: Mapping[str, int], labels: Labels) -> np.ndarray:
    """Of a row's tags, the rarest stands for it, as a common one would hide all the others."""
    by_code = _slots_of(class_names(labels.classes), slots)
    if not isinstance(labels, Tags):
        return by_code[labels.codes]
    order = np.argsort(labels.counts, kind="stable")
    has = np.column_stack([labels.codes[:, order] == YES, np.ones(len(labels.codes), dtype=bool)])
    return by_code[np.append(order, UNLABELLED)[has.argmax(axis=1)]]


def _slots_of(names: Sequence[str], slots: Mapping[str, int]) -> np.ndarray:
    """The slot of each name, with a last entry for `UNLABELLED` to pick."""
    return np.array([*(slots.get(name, UNLABELLED) for name in names), UNLABELLED])
