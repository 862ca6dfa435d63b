"""Measure a model's answers on a random sample, and find those that need no check.

The rows are ranked by confidence and cut into as many bands as there are rows to check. One row
is drawn at random from each band. A poor confidence makes an audit accept less, but it cannot
break the guarantee, which rests on the draw alone. docs/trust.md has the argument.
"""

from bisect import bisect_left
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted
from neurochaos.data.labels import merge_classes, read_labels
from neurochaos.model.proportions import Proportion, measure, measure_in_parts

RISK = 0.1  # the chance that the accepted rows fall short of the precision
# Bands are planned for all the rows, with some room, so that a smaller top can pass as well.
_PLANNED_RISK = 0.08


@dataclass(frozen=True, eq=False)
class AuditResult:
    """What an audit measured, with 90% intervals.

    Attributes
    ----------
    accuracy, accuracy_interval : float and (float, float)
        The share of all the rows whose answer is right.
    shares, share_intervals : dict
        For each class, the share of all the rows that truly have it.
    accepted : array of bool of shape (n_rows,), or None without a precision
        With 90% confidence, the accepted rows that nobody checked are right at least as often
        as the precision. A row that was checked and found wrong is never accepted.
    advice : str
        If no row could be accepted: why, and what would help. Otherwise empty.
    """

    accuracy: float
    accuracy_interval: tuple[float, float]
    shares: dict[Any, float]
    share_intervals: dict[Any, tuple[float, float]]
    accepted: np.ndarray | None
    advice: str


@dataclass(frozen=True, eq=False)
class Audit:
    """Answers that are frozen until a person has labelled `rows`.

    `rows` is shuffled, so that its order tells nothing of the model's confidence. `predicted`
    and `bands` have a value for every row, and band 0 has the most confident ones.
    """

    rows: np.ndarray
    predicted: np.ndarray
    bands: np.ndarray
    precision: float | None

    def result(self, labels: Any) -> AuditResult:
        """Judge the answers by the true labels of `rows`, which come in the same order."""
        truth = self._read(labels)
        is_right = truth == self.predicted[self.rows].astype(object)
        widths = np.bincount(self.bands)
        weights = widths[self.bands[self.rows]]
        accuracy = measure(is_right, weights, len(self.bands))
        classes = dict.fromkeys([*np.unique(self.predicted).tolist(), *truth.tolist()])
        shares = {name: self._share(name, truth, weights) for name in classes}
        accepted, advice = None, ""
        if self.precision is not None:
            accepted, advice = self._accept(self.rows[~is_right], widths, self.precision)
        return AuditResult(
            accuracy.value,
            accuracy.interval,
            _summing_to_one({name: share.value for name, share in shares.items()}),
            {name: share.interval for name, share in shares.items()},
            accepted,
            advice,
        )

    def _read(self, labels: Any) -> np.ndarray:
        """The labels, spelled as the answers are."""
        truth = np.array(list(labels), dtype=object)
        if truth.shape != self.rows.shape:
            raise ValueError(
                f"The audit has {counted(len(self.rows), 'row')}, and needs one label for each, "
                f"in the order of `rows`; got {len(truth):,}."
            )
        classes = np.unique(self.predicted)
        is_blank = pd.isna(truth)
        is_blank[~is_blank] = [not str(label).strip() for label in truth[~is_blank]]
        if is_blank.any():
            raise ValueError(
                f"No label is given for {is_blank.sum():,} of the audit's rows: label every one, "
                "since leaving out the hard ones would flatter the model."
            )
        if pd.api.types.infer_dtype(truth) == pd.api.types.infer_dtype(classes) == "string":
            return read_labels(truth, known=classes.tolist()).by_row()
        merge_classes(classes, truth)  # refuses text where the classes are numbers, and the reverse
        return truth

    def _share(self, name: Any, truth: np.ndarray, weights: np.ndarray) -> Proportion:
        # Measuring apart among the rows with this answer and among the others narrows the
        # interval, the more so the better the model is.
        answered = self.predicted.astype(object) == name
        parts = [
            ((truth == name)[part[self.rows]], weights[part[self.rows]], int(part.sum()))
            for part in (answered, ~answered)
        ]
        return measure_in_parts(parts)

    def _accept(
        self, wrong: np.ndarray, widths: np.ndarray, precision: float
    ) -> tuple[np.ndarray, str]:
        """The accepted rows, given the checked rows that were `wrong`, and advice if none."""
        allowed = _errors_allowed(widths, precision)
        if allowed is None:
            return np.zeros(len(self.bands), dtype=bool), self.too_small()
        error_bands = np.sort(self.bands[wrong])
        n_bands = len(widths)
        if len(wrong) > allowed and widths.max() > 1:
            n_bands = error_bands[allowed]
        while n_bands and _chance_to_pass(widths[:n_bands], precision, allowed) > RISK:
            n_bands -= 1
        accepted = self.bands < n_bands
        accepted[wrong] = False
        if accepted.any():
            return accepted, ""
        return accepted, (
            f"Too many of the most confident answers were wrong to show {percent(precision)}. "
            "Learn again with the audited labels and audit once more, with more rows or a lower "
            "precision."
        )

    def too_small(self) -> str:
        """Why even a flawless sample could not show the precision, or "" if it could."""
        widths, precision = np.bincount(self.bands), self.precision
        if precision is None or _errors_allowed(widths, precision) is not None:
            return ""

        def is_enough(n: int) -> bool:
            return _errors_allowed(_band_widths(len(self.bands), n, n), precision) is not None

        least = 1 + bisect_left(range(1, len(self.bands)), True, key=is_enough)
        return (
            f"This audit of {counted(len(widths), 'row')} cannot show {percent(precision)}, even "
            f"if all are right: audit at least {least:,} (twice as many is better), or ask for a "
            "lower precision."
        )


def draw_audit(
    predicted: np.ndarray,
    confidence: np.ndarray,
    n: int = 100,
    precision: float | None = None,
    seed: Any = 0,
) -> Audit:
    """An audit of `n` of these answers, or of all if there are no more."""
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number of rows, 1 or more; got {n!r}.")
    if precision is not None and not (isinstance(precision, Real) and 0 < precision < 1):
        raise ValueError(f"The precision must be between 0 and 1, such as 0.95; got {precision!r}.")
    if not len(predicted):
        raise ValueError("There are no answers to audit: give rows that have no label.")
    rng, n = np.random.default_rng(seed), min(n, len(predicted))
    widths = _plan_widths(len(predicted), n, precision)
    # Ties are shuffled, as a file is often sorted by class.
    ranked = np.lexsort((rng.random(len(predicted)), -confidence))
    bands = np.empty(len(predicted), dtype=np.intp)
    bands[ranked] = np.repeat(np.arange(n), widths)
    ends = widths.cumsum()
    rows = rng.permutation(ranked[rng.integers(ends - widths, ends)])
    return Audit(rows, np.array(predicted), bands, precision)


def percent(precision: float) -> str:
    """A precision as people write it: 95%, or 99.5%."""
    return f"{100 * precision:g}%"


def _plan_widths(n_rows: int, n: int, precision: float | None) -> np.ndarray:
    """Bands that are narrow enough to accept all the rows, and also as small a top as can be."""
    if precision is None:
        return _band_widths(n_rows, n, n)
    # A large audit spends about half of its rows on surviving a few errors.
    wanted = _errors_allowed(_band_widths(n_rows, n, (n + 1) // 2), precision) or 0

    def is_enough(n_equal: int) -> bool:
        chance = _chance_to_pass(_band_widths(n_rows, n, n_equal), precision, wanted)
        return chance <= _PLANNED_RISK

    return _band_widths(n_rows, n, 1 + bisect_left(range(1, n), True, key=is_enough))


def _band_widths(n_rows: int, n: int, n_equal: int) -> np.ndarray:
    """`n_equal` bands of one width, then bands that grow in step with the rows before them."""
    logs = np.maximum(np.arange(1, n + 1) - n_equal, 0) * np.log1p(1 / n_equal)
    ends = np.minimum(np.arange(1, n + 1), n_equal) * np.exp(logs - logs[-1]) / n_equal
    # Each band has its checked row, and a share of the others.
    return np.sort(1 + np.diff(np.rint(ends * (n_rows - n)), prepend=0).astype(np.intp))


def _errors_allowed(widths: np.ndarray, precision: float) -> int | None:
    """The most wrong answers that the sample may have, for all the rows to be accepted."""

    def is_too_many(allowed: int) -> bool:
        return _chance_to_pass(widths, precision, allowed) > RISK

    fewest_too_many = bisect_left(range(len(widths)), True, key=is_too_many)
    return fewest_too_many - 1 if fewest_too_many else None


def _chance_to_pass(widths: np.ndarray, precision: float, allowed: int) -> float:
    """A bound on the chance of drawing at most `allowed` errors from bands that have too many.

    It holds wherever in the bands the errors lie.
    """
    from scipy.special import bdtr  # slow to import, and only an audit needs it

    n_unchecked = widths.sum() - len(widths)
    if not n_unchecked:
        return 0.0
    n_errors = int((1 - precision) * n_unchecked + 1e-9) + 1
    if allowed >= n_errors:
        return 1.0
    # At worst each error is drawn at the rate of the widest band (Hoeffding 1956, theorem 4).
    chance = bdtr(allowed, n_errors, 1 / widths.max())
    if allowed == 0:
        # Errors hide best when they leave the same number of right rows in each wide band.
        widest_first = np.sort(widths)[::-1]
        n_right = ((widest_first.cumsum() - n_errors) / np.arange(1, len(widths) + 1)).max()
        chance = min(chance, np.minimum(n_right / widths, 1).prod())
    return float(chance)


def _summing_to_one(shares: dict[Any, float]) -> dict[Any, float]:
    total = sum(shares.values())
    return {name: share / total for name, share in shares.items()}
