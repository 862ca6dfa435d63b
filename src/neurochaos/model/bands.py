"""The bands of an audit: the strata of its sample, and what a sample of them can show.

docs/statistics.md has the argument.
"""

from bisect import bisect_left
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from math import ceil
from typing import Any

import numpy as np

# A band has about this many unchecked rows or more. With fewer, rounding its width to whole rows
# would leave some rows far less likely to be drawn than was planned.
_LEAST_UNCHECKED = 4
# Bands are planned for the risk to this power, which leaves room for a smaller top to pass too.
_ROOM = 1.1
_PLANS_TRIED = 8
_MOST_BANDS = 200  # finer cuts would take longer, and accept hardly more
# An audit is large if this share of its sample could bear an error. It then spreads its sample more
# evenly, so that it bears as many errors as the second share would.
_LARGE, _SPENT_ON_ERRORS = 0.6, 0.8
# Even the smallest cut may have this share of the errors that are allowed in all the rows.
_EARLY_ERRORS = 0.25


@dataclass(frozen=True, eq=False)
class Bands:
    """How many rows each band has, and how many of those are drawn at random."""

    widths: np.ndarray
    draws: np.ndarray

    def __getitem__(self, which: Any) -> "Bands":
        return Bands(self.widths[which], self.draws[which])

    def __add__(self, more: "Bands") -> "Bands":
        return Bands(np.append(self.widths, more.widths), np.append(self.draws, more.draws))

    @property
    def is_sampled(self) -> np.ndarray:
        """A band that is checked in full hides nothing, so its errors do not count in a test."""
        return self.widths > self.draws

    def chance_to_pass(self, n_errors: int, allowed: int) -> float:
        """A bound on the chance of drawing at most `allowed` of `n_errors` errors or more.

        It holds wherever in the sampled bands the errors lie.
        """
        from scipy.special import bdtr  # slow to import, and only an audit needs it

        sampled = self[self.is_sampled]
        if n_errors > sampled.widths.sum():
            return 0.0
        # Each draw stands for this many rows. Errors hide best among those of the heaviest draws.
        weights = np.sort(np.repeat(sampled.widths / sampled.draws, sampled.draws))[::-1]
        ends = weights.cumsum()
        least_mean = np.clip((n_errors - ends) / weights + 1, 0, 1).sum()
        # The count that is drawn is a sum of independent trials. From one below its mean downwards
        # it has a lighter tail than the binomial (Hoeffding 1956, theorem 4).
        if allowed > max(least_mean - 1, 0):
            return 1.0
        n_trials = min(n_errors, len(weights))
        chance = bdtr(allowed, n_trials, min(least_mean / n_trials, 1))
        if allowed == 0:
            # To miss them all is likeliest if each heavy draw stands for equally many right rows.
            n_right = ((ends - n_errors) / np.arange(1, len(weights) + 1)).max()
            chance = min(chance, np.clip(n_right / weights, 0, 1).prod())
        return float(chance)

    def can_show(
        self, precision: float, allowed: int, risk: float, held: np.ndarray | None = None
    ) -> bool:
        """Whether a sample with at most `allowed` errors shows the precision of unchecked rows.

        For some of the rows alone, `held` says how many of them each band holds.
        """
        held = self.widths if held is None else held
        fewest_unchecked = np.maximum(held - self.draws, 0).sum()
        return (
            self[held > 0].chance_to_pass(_too_many(fewest_unchecked, precision), allowed) <= risk
        )

    def most_errors(self, allowed: int, risk: float) -> int:
        """The most errors that a sample with at most `allowed` of them does not rule out."""
        counts = range(1, int(self.widths.sum()) + 1)
        return bisect_left(counts, True, key=lambda n: self.chance_to_pass(n, allowed) <= risk)

    def errors_allowed(self, precision: float, risk: float) -> int:
        """The most errors that the sample may have for all the rows to be accepted, or else 0."""
        counts = range(1, int(self.draws[self.is_sampled].sum()))
        return bisect_left(counts, True, key=lambda n: not self.can_show(precision, n, risk))

    def boundary(self, precision: float, risk: float) -> np.ndarray:
        """For each band, how many errors the sample may have had by the end of it.

        A top of the rows could not be tested if it were allowed as many as all the rows are.
        """
        most = self.errors_allowed(precision, risk)
        allowed, boundary = ceil(_EARLY_ERRORS * most), []
        for end in range(1, len(self.widths) + 1):
            while allowed < most and self[:end].can_show(precision, allowed + 1, risk):
                allowed += 1
            boundary.append(allowed)
        return np.array(boundary)


@lru_cache(maxsize=16)
def plan_bands(n_rows: int, n: int, precision: float | None, risk: float) -> Bands:
    """Bands that are narrow enough to accept all the rows, and also as small a top as can be.

    They have `n` draws, or fewer if those can show the precision and `n` cannot.
    """
    if precision is not None:
        n = int(max(sizes_that_can_show(n_rows, n, precision, risk), default=n))
    finest = min(n, _MOST_BANDS, max((n_rows - n) // _LEAST_UNCHECKED, 1))
    if precision is not None:
        # A single band loses nothing to rounding, so it shows the precision if any bands can.
        for n_bands in (finest >> halvings for halvings in range(finest.bit_length())):
            bands = _favour_the_top(n_rows, n, n_bands, precision, risk)
            if bands.can_show(precision, 0, risk):
                return bands
    return _growing_bands(n_rows, n, finest, n)


def sizes_that_can_show(n_rows: int, most: int, precision: float, risk: float) -> np.ndarray:
    """The sizes up to `most` at which a flawless simple random sample shows the precision.

    There are gaps. With 19 rows unchecked, one error among them is too many for 95%, and a lone
    error in 144 rows lands among those too often. With 20 unchecked, it takes two.
    """
    sizes = np.arange(1, most + 1)
    n_errors = _too_many(n_rows - sizes, precision)
    chances = np.minimum((1 - sizes / n_rows) ** n_errors, (1 - n_errors / n_rows) ** sizes)
    return sizes[chances <= risk]


def _too_many(n_unchecked: Any, precision: float) -> Any:
    """The fewest errors that put this many rows below the precision."""
    return np.floor((1 - precision) * n_unchecked + 1e-9).astype(int) + 1


def _favour_the_top(n_rows: int, n: int, n_bands: int, precision: float, risk: float) -> Bands:
    def errors_borne(share: float) -> int:
        return _growing_bands(n_rows, n, n_bands, ceil(share * n)).errors_allowed(precision, risk)

    wanted = errors_borne(_SPENT_ON_ERRORS) if errors_borne(_LARGE) else 0

    def is_enough(n_equal: int) -> bool:
        return _growing_bands(n_rows, n, n_bands, n_equal).can_show(precision, wanted, risk**_ROOM)

    n_equal = 1 + bisect_left(range(1, n), True, key=is_enough)
    if wanted or n_bands == n:
        return _growing_bands(n_rows, n, n_bands, n_equal)
    # In a dense sample, rounding decides which cuts can be tested, so several plans are compared.
    tries = np.unique(np.linspace(n_equal // 2 + 1, n, _PLANS_TRIED).astype(int)).tolist()
    counts = sorted({max(n_bands * quarters // 4, 1) for quarters in (4, 3, 2)}, reverse=True)
    plans = (_growing_bands(n_rows, n, *plan) for plan in product(counts, [n_equal, *tries]))
    return max(plans, key=lambda bands: _merit(bands, precision, risk))


def _merit(bands: Bands, precision: float, risk: float) -> tuple[bool, int]:
    """Whether all rows can pass, and the sum of those that do over every place of a first error."""
    ends = bands.widths.cumsum()
    can_show = [bands[: last + 1].can_show(precision, 0, risk) for last in range(len(ends))]
    accepted = np.maximum.accumulate(ends * can_show)
    return can_show[-1], int(accepted[:-1] @ bands.widths[1:])


def _growing_bands(n_rows: int, n: int, n_bands: int, n_equal: int) -> Bands:
    """The first `n_equal` draws stand for equally many rows, and each later one for more."""
    drawn = np.arange(1, n_bands + 1) * n // n_bands  # by the end of each band
    logs = np.maximum(drawn - n_equal, 0) * np.log1p(1 / n_equal)
    ends = np.minimum(drawn, n_equal) * np.exp(logs - logs[-1]) / n_equal
    # Each band has its checked rows, and a share of the others.
    draws = np.diff(drawn, prepend=0)
    widths = draws + np.diff(np.rint(ends * (n_rows - n)), prepend=0).astype(np.intp)
    return Bands(widths, draws)[np.argsort(widths / draws, kind="stable")]
