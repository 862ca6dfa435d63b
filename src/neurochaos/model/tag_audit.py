"""An audit of tags. A row is right only if it has all its tags and no other."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from neurochaos.data.cells import factorise, objects
from neurochaos.data.labels import read_labels
from neurochaos.model.audit import Audit
from neurochaos.model.proportions import Proportion, measure

TagSet = tuple[Any, ...]  # in sorted order


@dataclass(frozen=True, eq=False)
class TagAudit(Audit):
    """Each of `predicted` is a tuple of tags. `tags` are all that the model could have given.

    `as_lists` turns the labels that `result` gets into all the tags of each row, or None.
    """

    tags: tuple[Any, ...] = ()
    as_lists: Callable[[Any], Sequence[Collection[Any] | None]] = list

    # Most tags are rare, and an exact interval for a count of 0 or 1 is far too wide.
    _is_exact = False

    @staticmethod
    def of(audit: Audit, tags: Collection[Any], **more: Any) -> "TagAudit":
        """The same draw, whose answers are tuples of tags."""
        drawn = {field.name: getattr(audit, field.name) for field in fields(Audit)}
        return TagAudit(**drawn, tags=tuple(tags), **more)

    @cached_property
    def foreseen(self) -> tuple[Any, ...]:
        return self._judge(self.predicted[self.rows]).withheld

    def _read(self, labels: Any) -> np.ndarray:
        lists = self.as_lists(labels)
        self._check_labels(np.array([tags is None for tags in lists], dtype=bool))
        names = list(dict.fromkeys(tag for tags in lists for tag in tags or ()))
        spelled = names
        if all(isinstance(name, str) for name in (*names, *self._every_tag)):
            spelled = read_labels(objects(names), known=self._every_tag).by_row().tolist()
        elif len({isinstance(name, str) for name in (*names, *self._every_tag)}) > 1:
            raise ValueError("The labels mix text and numbers with the tags: give them one type.")
        respelled = dict(zip(names, spelled, strict=True))
        return objects([tag_set([respelled[tag] for tag in tags or ()]) for tags in lists])

    @cached_property
    def _coded(self) -> tuple[np.ndarray, np.ndarray]:
        codes, sets = factorise(self.predicted.tolist())
        return codes, objects(sets)

    @cached_property
    def _every_tag(self) -> list[Any]:
        return list(dict.fromkeys([*self.tags, *(tag for tags in self._classes for tag in tags)]))

    def _given(self, name: Any) -> np.ndarray:
        return np.array([name in tags for tags in self._classes])[self._coded[0]]

    def _members(self, truth: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        for name in dict.fromkeys([*self._every_tag, *(tag for tags in truth for tag in tags)]):
            yield name, np.array([name in tags for tags in truth])

    def _commonest(self, truth: np.ndarray, shares: Any) -> tuple[Any, Proportion]:
        totals: Counter[TagSet] = Counter()
        for tags, weight in zip(truth, self._weights, strict=True):
            totals[tags] += weight
        commonest = totals.most_common(1)[0][0]
        is_it = np.array([tags == commonest for tags in truth])
        return commonest, measure(is_it, self._weights, len(self.bands))

    def _total(self, shares: Any) -> float:
        return 1.0


def tag_set(tags: Collection[Any]) -> TagSet:
    return tuple(sorted(set(tags)))
