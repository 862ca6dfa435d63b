"""What a model says about some rows."""

from dataclasses import dataclass

import numpy as np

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

    def select(self, rows: np.ndarray) -> "Answers":
        """The answers of some rows."""
        by_row = (self.probabilities, self.unfamiliar)
        probabilities, unfamiliar = (None if array is None else array[rows] for array in by_row)
        return Answers(self.classes, self.codes[rows], probabilities, unfamiliar, self.shares)
