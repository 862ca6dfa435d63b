"""What the page's side and the report's top both show: the classes, the accuracy and the map."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.labels import UNLABELLED, Labels, class_names
from neurochaos.web.learned import Learned
from neurochaos.web.map import Drawing, Map

_RANGE_ROWS = 2000  # more would cost time, and hardly move the ranges


@dataclass(frozen=True)
class ClassCount:
    """How many rows a person and the model gave to a class.

    `likely` is a 90% range for how many of the rows with no label truly have it.
    """

    name: str
    given: int
    answered: int
    likely: tuple[int, int] | None


@dataclass(frozen=True)
class Overview:
    classes: list[ClassCount]
    accuracy: tuple[float, float] | None
    may_be_guessing: bool
    untested: list[str]  # the classes that the accuracy could not be tested on
    drawing: Drawing

    @property
    def n_given(self) -> int:
        return sum(count.given for count in self.classes)

    @property
    def largest(self) -> int:
        return max([1, *(count.given + count.answered for count in self.classes)])


def overview(
    slots: Mapping[str, int],
    labels: Labels,
    learned: Learned | None,
    map_: Map,
    n_rows: int,
    answered: Counter[str] | None = None,
) -> Overview:
    """Of `labels` as they are now, and of a model that may be a moment older.

    The rows may be a sample of `n_rows`. Unless all have been `answered`, counts are scaled up.
    """
    given = dict(zip(class_names(labels.classes), labels.counts.tolist(), strict=True))
    codes, open_rows = _slots_of(list(given), slots)[labels.codes], ~labels.given
    likely, trust, answered = {}, None, answered or Counter()
    untested = []
    if learned is not None:
        names, trust = learned.names, learned.model.trust
        untested = [names[code] for code in trust.untested]
        codes[open_rows] = _slots_of(names, slots)[learned.codes[open_rows]]
        n_open = n_rows - sum(given.values())
        sample = np.flatnonzero(open_rows)[spaced(int(open_rows.sum()), _RANGE_ROWS)]
        ranges = trust.count_ranges(learned.probabilities[sample], n_open)
        likely = dict(zip(names, map(tuple, ranges.tolist()), strict=True))
        if not answered and open_rows.any():
            counts = np.bincount(learned.codes[open_rows], minlength=len(names))
            scaled = np.rint(counts * n_open / counts.sum()).astype(int).tolist()
            answered = Counter(dict(zip(names, scaled, strict=True)))
    return Overview(
        [ClassCount(n, given.get(n, 0), answered[n], likely.get(n)) for n in slots],
        trust.accuracy_interval if trust else None,
        bool(trust and trust.may_be_guessing),
        untested,
        map_.draw(slots, codes, labels.given),
    )


def _slots_of(names: Sequence[str], slots: Mapping[str, int]) -> np.ndarray:
    """The slot of each name, with a last entry for `UNLABELLED` to pick."""
    return np.array([*(slots.get(name, UNLABELLED) for name in names), UNLABELLED])
