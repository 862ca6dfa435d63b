"""What a model says about some rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neurochaos.data.labels import Labels
from neurochaos.data.tags import YES, Tags
from neurochaos.model.shares import Shares

DOUBTFUL = 0.7  # a row with less confidence is worth a look


@dataclass(frozen=True, eq=False)
class Answers:
    """`codes` are positions in `classes`. The paper's method gives nothing more.

    `shares` are the class shares that the probabilities assume.
    """

    classes: np.ndarray
    codes: np.ndarray
    probabilities: np.ndarray | None = None
    unfamiliar: np.ndarray | None = None
    shares: Shares | None = None

    @property
    def confidence(self) -> np.ndarray | None:
        """The probability of each row's answer."""
        if self.probabilities is None:
            return None
        return self.probabilities[np.arange(len(self.codes)), self.codes]

    @property
    def counts(self) -> np.ndarray:
        """How many rows are given each class."""
        return np.bincount(self.codes, minlength=len(self.classes))

    def given(self) -> np.ndarray:
        """For each row and class, whether it is the answer."""
        return self.codes[:, None] == np.arange(len(self.classes))

    def as_labels(self) -> Labels:
        """The answers, as if a person had given them."""
        return Labels(self.classes, self.codes)

    def by_row(self) -> np.ndarray:
        """Each row's class, or its tuple of tags."""
        return self.as_labels().by_row()

    def select(self, rows: np.ndarray) -> Self:
        """The answers of some rows."""
        by_row = (self.probabilities, self.unfamiliar)
        probabilities, unfamiliar = (None if array is None else array[rows] for array in by_row)
        return replace(
            self, codes=self.codes[rows], probabilities=probabilities, unfamiliar=unfamiliar
        )


@dataclass(frozen=True, eq=False)
class TagAnswers(Answers):
    """`classes` are the tags, and `codes` (rows, tags) has 1 for each that a row is given."""

    @property
    def confidence(self) -> np.ndarray:
        """The probability that all of a row's tags are right, and none is missing."""
        return self.tag_confidence.prod(axis=1)

    @property
    def tag_confidence(self) -> np.ndarray:
        """For each row and tag, the probability that to give it, or not to, is right."""
        assert self.probabilities is not None
        return np.where(self.codes, self.probabilities, 1 - self.probabilities)

    @property
    def counts(self) -> np.ndarray:
        return self.codes.sum(axis=0, dtype=np.intp)

    def given(self) -> np.ndarray:
        return self.codes == YES

    def as_labels(self) -> Tags:
        return Tags(self.classes, self.codes)
