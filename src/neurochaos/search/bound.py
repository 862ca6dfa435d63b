"""An upper bound on the relevant rows that holds whenever one looks: a confidence sequence.

For each possible total of relevant rows, a gambler bets that the next random row is irrelevant,
at the odds that this total implies. A total is ruled out while its gambler has ten times the
starting wealth. For the true total the wealth is a supermartingale, so by Ville's inequality that
ever happens in at most one search in ten. docs/statistics.md has the proof.
"""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Self

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.search.log import RANDOM, SearchLog
from neurochaos.search.marks import IRRELEVANT, RELEVANT, UNREAD

CONFIDENCE = 0.9
ONE_IN = 20  # a search may stop when it has missed at most one relevant row in this many
# The least stake rules out large totals early. The greatest leaves something after a loss.
_LEAST_STAKE, _MOST_STAKE = 0.5, 0.99


@dataclass(frozen=True)
class RecallBound:
    """`found` rows are labelled relevant, and with 90% confidence at most `left` more are."""

    found: int
    left: int
    read: int
    random_read: int  # how many of the rows read are evidence

    @property
    def recall(self) -> float:
        """A lower bound on the share of the relevant rows that has been found."""
        return self.found / (self.found + self.left) if self.left else 1.0

    @property
    def can_stop(self) -> bool:
        """Whether `recall` has reached 0.95."""
        return ONE_IN * self.left <= self.found + self.left


def bound_recall(log: SearchLog, marks: np.ndarray) -> RecallBound:
    """The bound, from the log and the labels as they are now. It needs no ranking."""
    logged = log.marks_in_order(marks)
    found, n_unread = int(np.sum(marks == RELEVANT)), int(np.sum(marks == UNREAD))
    draws = log.evidence_from + np.flatnonzero(log.ways[log.evidence_from :] == RANDOM)
    answered = draws[logged[draws] != UNREAD]
    # Rows that were drawn ahead of the reader are left out. Any other unread row may be relevant.
    draws = draws[draws <= answered.max(initial=-1)]
    totals = range(found, found + n_unread + 1)
    most = totals[-1]
    while len(draws):
        plausible = _Bets.place(draws, logged != IRRELEVANT, log.n_rows).most_plausible(totals)
        if plausible is not None:
            most = plausible
            break
        # Later finds have refuted the evidence, so this is the one search in ten. Its older half
        # is dropped, as "none is left" would be a poor answer.
        draws = draws[len(draws) // 2 + 1 :]
    return RecallBound(found, most - found, len(marks) - n_unread, len(answered))


@dataclass(frozen=True, eq=False)
class _Bets:
    """Runs of random draws, before each of which the same number of relevant rows was `gone`.

    `exposure` is a run's sum of 1 / (rows to draw from). A run is `lost` if its last is relevant.
    """

    gone: np.ndarray
    exposure: np.ndarray
    lost: np.ndarray

    @classmethod
    def place(cls, draws: np.ndarray, is_relevant: np.ndarray, n_rows: int) -> Self:
        """`draws` are places in the log, and `is_relevant` has an entry for each place."""
        before = np.cumsum(is_relevant) - is_relevant
        gone, runs = np.unique(before[draws], return_inverse=True)
        exposure = np.bincount(runs, 1 / (n_rows - draws))
        return cls(gone, exposure, np.bincount(runs, is_relevant[draws]) > 0)

    def rule_out(self, totals: np.ndarray) -> np.ndarray:
        left = np.maximum(totals[:, None] - self.gone, 0)
        # Kelly's stake if the truth is the nearest total at which one could stop.
        too_many = totals[:, None] // ONE_IN + 1
        stakes = np.clip(too_many / np.maximum(left, 1), _LEAST_STAKE, _MOST_STAKE)
        log_wealth = (stakes * left) @ self.exposure + np.log1p(-stakes[:, self.lost]).sum(axis=1)
        return log_wealth >= -np.log(1 - CONFIDENCE)

    def most_plausible(self, totals: range) -> int | None:
        """The greatest of the totals that is not ruled out."""
        # From this total on every stake is the least, so wealth only grows with the total.
        steady = (self.gone[-1] + 1 / _LEAST_STAKE) / (1 - 1 / (ONE_IN * _LEAST_STAKE))
        n_small = bisect_left(totals, steady)
        small, large = np.array(totals[:n_small], dtype=np.intp)[::-1], totals[n_small:]
        if n_kept := bisect_left(large, True, key=lambda n: self.rule_out(np.array([n]))[0]):
            return large[n_kept - 1]
        for block in row_blocks(n_small, len(self.gone)):
            kept = small[block][~self.rule_out(small[block])]
            if len(kept):
                return int(kept[0])
        return None
