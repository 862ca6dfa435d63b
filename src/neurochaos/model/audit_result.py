"""What an audit shows, and the words for it that Python, the command and the page share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

PYTHON_CURE = (
    "To find the members of a rare class, use neurochaos.Search. To accept such rows anyway, pass "
    "accept_commonest=True."
)


@dataclass(frozen=True)
class ClassResult:
    """What an audit shows of one class or tag, in numbers of rows.

    Attributes
    ----------
    accepted : int
        The accepted rows whose answer is this class.
    most_wrong : int
        How many of those may be wrong. This is part of the guarantee, for all classes at once.
    hidden : (int, int)
        A 90% interval for the members of this class that have another answer, accepted or not.
        For a tag, those are the rows that have it and were not given it.
    wrongly_given : (int, int)
        A 90% interval for the rows that were given this class or tag, and do not have it.
    """

    accepted: int
    most_wrong: int
    hidden: tuple[int, int]
    wrongly_given: tuple[int, int]

    @property
    def right(self) -> tuple[int, int]:
        """The fewest and the most of its accepted answers that are right."""
        return max(self.accepted - self.most_wrong, 0), self.accepted


@dataclass(frozen=True, eq=False)
class AuditResult:
    """What an audit measured, with 90% intervals.

    Attributes
    ----------
    accuracy, accuracy_interval : float and (float, float)
        The share of all the rows whose answer is right. Tags are right only all together.
    shares, share_intervals : dict
        For each class, the share of all the rows that truly have it.
    classes : dict
        For each class, a `ClassResult`.
    precision : float or None
        What the answers were judged at.
    accepted : array of bool of shape (n_rows,), or None without a precision
        With 90% confidence, the accepted rows that nobody checked are right at least as often
        as the precision. A row that was checked and found wrong is never accepted.
    withheld : tuple
        The class of which no row is accepted, since always answering it could pass the audit.
    shortfall : str
        If the other rows fell short as well: why, and what would help. Otherwise empty.
    """

    accuracy: float
    accuracy_interval: tuple[float, float]
    shares: dict[Any, float]
    share_intervals: dict[Any, tuple[float, float]]
    classes: dict[Any, ClassResult]
    precision: float | None
    accepted: np.ndarray | None
    withheld: tuple[Any, ...]
    shortfall: str

    @property
    def advice(self) -> str:
        """If a class is withheld or no row is accepted: why, and what would help."""
        if not self.withheld:
            return self.shortfall
        return f"{why_withheld(self.withheld)} {PYTHON_CURE} {self.shortfall}".strip()


def why_withheld(classes: Sequence[Any], is_foreseen: bool = False) -> str:
    """Why no row of these classes is accepted, or why none is likely to be."""
    names = " or ".join(map(_in_words, classes))
    return (
        f"{'Expect no' if is_foreseen else 'No'} row answered {names} "
        f"{'to be' if is_foreseen else 'is'} accepted: always giving that answer could pass this "
        "audit, so passing would not show that the other classes were found."
    )


def _in_words(answer: Any) -> str:
    if isinstance(answer, tuple):
        return repr("; ".join(map(str, answer))) if answer else "with no tag"
    return repr(str(answer))


def percent(precision: float) -> str:
    """A precision as people write it: 95%, or 99.5%."""
    return f"{100 * precision:g}%"
