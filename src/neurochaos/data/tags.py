"""Labels as tags, of which a row may have several, or none."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from neurochaos.data.cells import objects
from neurochaos.data.labels import UNLABELLED, Labels, number_classes

YES, NO = 1, 0


@dataclass(frozen=True, eq=False)
class Tags(Labels):
    """`classes` are the tags, in the order of their coming.

    `codes` (rows, tags) holds `YES`, `NO` or `UNLABELLED`. A tag stays although no row has it,
    since to know that rows lack it is worth keeping.
    """

    @staticmethod
    def none(n_rows: int) -> "Tags":
        return Tags(np.empty(0, dtype=object), np.empty((n_rows, 0), np.int8))

    @property
    def given(self) -> np.ndarray:
        """Which rows have any tag settled, either way."""
        return (self.codes != UNLABELLED).any(axis=1)

    @property
    def counts(self) -> np.ndarray:
        """How many rows have each tag."""
        return (self.codes == YES).sum(axis=0)

    def by_row(self) -> np.ndarray:
        """Each row's tags as a tuple, or None for a row with no label."""
        rows = zip(self.codes == YES, self.given, strict=True)
        return objects(
            [tuple(self.classes[has].tolist()) if given else None for has, given in rows]
        )

    def keys(self) -> list[Hashable]:
        return [row.tobytes() for row in self.codes]

    def select(self, rows: Any) -> "Tags":
        return Tags(self.classes, self.codes[rows])

    def with_classes(self, names: Collection[Any]) -> "Tags":
        """The same labels, with these tags too. A row that settles all the others lacks them."""
        classes = self._followed_by(names)
        codes = self._among(classes)
        is_whole = self.given & (self.codes != UNLABELLED).all(axis=1)
        codes[is_whole] = np.maximum(codes[is_whole], NO)
        return Tags(classes, codes, self.notes)

    def join(self, more: Labels) -> "Tags":
        """These rows' labels, then those of `more`. Each knows only of its own tags."""
        if not isinstance(more, Tags):
            if more.given.any():
                raise ValueError("These labels are classes, and cannot be added to tags.")
            more = Tags.none(len(more.codes))
        classes = self._followed_by(more.classes.tolist())
        return Tags(classes, np.concatenate([self._among(classes), more._among(classes)]))

    def _followed_by(self, names: Collection[Any]) -> np.ndarray:
        known = self.classes.tolist()
        if not (new := [name for name in dict.fromkeys(names) if name not in known]):
            return self.classes
        classes, positions = number_classes(objects([*known, *new]))  # which checks their type
        return classes[positions]

    def _among(self, classes: np.ndarray) -> np.ndarray:
        """The codes, with a column for each of these tags."""
        places = {name: place for place, name in enumerate(classes.tolist())}
        codes = np.full((len(self.codes), len(classes)), UNLABELLED, np.int8)
        codes[:, [places[name] for name in self.classes.tolist()]] = self.codes
        return codes


def tags_of_lists(lists: Sequence[Collection[Any] | None], known: Collection[Any] = ()) -> Tags:
    """From all the tags of each row, or None for a row with no label. `known` tags come first."""
    found = number_classes(objects([name for names in lists for name in names or ()]))[0]
    classes = Tags.none(0)._followed_by([*known, *found.tolist()])
    places = {name: place for place, name in enumerate(classes.tolist())}
    codes = np.full((len(lists), len(classes)), UNLABELLED, np.int8)
    for row, names in enumerate(lists):
        if names is not None:
            codes[row] = NO
            codes[row, [places[name] for name in names]] = YES
    return Tags(classes, codes)
