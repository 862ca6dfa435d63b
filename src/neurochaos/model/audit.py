"""Measure a model's answers on a random sample, and find those that need no check.

The rows are ranked by confidence and cut into bands, and rows are drawn at random from each band.
A poor confidence makes an audit accept less, but it cannot break the guarantee, which rests on the
draw alone. docs/statistics.md has the argument.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted
from neurochaos.data.labels import merge_classes, read_labels
from neurochaos.model.audit_result import AuditResult, ClassResult, percent
from neurochaos.model.bands import Bands, plan_bands, sizes_that_can_show
from neurochaos.model.proportions import Proportion, measure, measure_in_parts
from neurochaos.model.risk import FIRST_RISK, usual_size

# The share of an audit's risk that goes to the test of cuts. The rest goes to a bound on all the
# errors, by which a draw with many errors can still be judged at a lower precision.
_FOR_CUTS = 0.95
# Beside a withheld class, the other answers get half of the sample, or up to this if they need it.
_MOST_FOR_THE_RARE = 0.75


class _Cut(NamedTuple):
    """The first `n_bands` had at most `allowed` errors in the sample, in a test with this risk."""

    n_bands: int
    allowed: int
    risk: float


@dataclass(frozen=True, eq=False)
class Audit:
    """Answers that are frozen until a person has labelled `rows`.

    `rows` is shuffled, so that its order tells nothing of the model's confidence. `predicted`
    and `bands` have a value for every row, and band 0 is the first to be accepted. `risk` is this
    audit's part of the 10%. `allowed` has, for each band, how many errors the sample may have had
    by the end of it. Without it, as from release 0.2.0, it follows from the bands.
    """

    rows: np.ndarray
    predicted: np.ndarray
    bands: np.ndarray
    precision: float | None
    risk: float = FIRST_RISK
    allowed: np.ndarray | None = None
    accept_commonest: bool = False

    _is_exact = True  # whether the intervals for each class are

    def result(
        self, labels: Any, precision: float | None = None, accept_commonest: bool | None = None
    ) -> AuditResult:
        """Judge the answers by the true labels of `rows`, which come in the same order.

        `precision` and `accept_commonest` replace those of the draw. The guarantee holds for all
        of their values at once, so they may be chosen after a look at the result.
        """
        return self.judged_at(precision, accept_commonest)._judge(self._read(labels))

    def judged_at(self, precision: float | None, accept_commonest: bool | None) -> "Audit":
        """The same draw and the same test, with another claim to show. None changes nothing."""
        _check_precision(precision)
        return replace(
            self,
            precision=precision or self.precision,
            allowed=self.boundary,
            accept_commonest=self.accept_commonest
            if accept_commonest is None
            else accept_commonest,
        )

    @cached_property
    def sizes(self) -> Bands:
        widths = np.bincount(self.bands)
        return Bands(widths, np.bincount(self.bands[self.rows], minlength=len(widths)))

    @cached_property
    def boundary(self) -> np.ndarray:
        if self.allowed is not None:
            return self.allowed
        if self.precision is None:
            return np.zeros(len(self.sizes.widths), dtype=int)
        return self.sizes.boundary(self.precision, _FOR_CUTS * self.risk)

    @cached_property
    def foreseen(self) -> tuple[Any, ...]:
        """The class that will be withheld even if every checked answer is right."""
        return self.result(self.predicted[self.rows]).withheld

    def too_small(self) -> str:
        """Why even a flawless sample could not show the precision, or "" if it could."""
        precision, is_candidate = self.precision, ~self._answered(self._withheld_at_the_draw)
        if precision is None or not is_candidate.any():
            return ""
        if self._largest_cut(self.rows[:0], is_candidate, precision).n_bands:
            return ""
        n_rows = int(is_candidate.sum())
        least = int(sizes_that_can_show(n_rows, n_rows, precision, _FOR_CUTS * self.risk)[0])
        least = min(
            least if is_candidate.all() else ceil(least / _MOST_FOR_THE_RARE), len(self.bands)
        )
        cure = f"audit at least {least:,} (twice as many is better)"
        if least <= len(self.rows):  # it was drawn for another claim, or by release 0.2.0
            cure = "draw a new one"
        return (
            f"This audit of {counted(len(self.rows), 'row')} cannot show {percent(precision)}, "
            f"even if all are right: {cure}, or ask for a lower precision."
        )

    def _read(self, labels: Any) -> np.ndarray:
        """The labels, spelled as the answers are."""
        truth = np.array(list(labels), dtype=object)
        classes = np.unique(self.predicted)
        is_blank = pd.isna(truth)
        is_blank[~is_blank] = [not str(label).strip() for label in truth[~is_blank]]
        self._check_labels(is_blank)
        if pd.api.types.infer_dtype(truth) == pd.api.types.infer_dtype(classes) == "string":
            return read_labels(truth, known=classes.tolist()).by_row()
        merge_classes(classes, truth)  # refuses text where the classes are numbers, and the reverse
        return truth

    def _check_labels(self, is_blank: np.ndarray) -> None:
        if is_blank.shape != self.rows.shape:
            raise ValueError(
                f"The audit has {counted(len(self.rows), 'row')}, and needs one label for each, "
                f"in the order of `rows`; got {len(is_blank):,}."
            )
        if is_blank.any():
            raise ValueError(
                f"No label is given for {is_blank.sum():,} of the audit's rows: label every one, "
                "since leaving out the hard ones would flatter the model."
            )

    def _judge(self, truth: np.ndarray) -> AuditResult:
        n_rows, is_right = len(self.bands), truth == self.predicted[self.rows].astype(object)
        accuracy = measure(is_right, weights := self._weights, n_rows)
        shares, errors = {}, {}
        for name, has_it in self._members(truth):
            # Measuring apart among the rows with this answer and among the others narrows the
            # interval, the more so the better the model is.
            answered = self._given(name)
            parts = [
                (has_it[part[self.rows]], weights[part[self.rows]], int(part.sum()), self._is_exact)
                for part in (answered, ~answered)
            ]
            shares[name] = measure_in_parts(parts)
            (least, most), (low, high) = (p[2] * np.array(measure(*p).interval) for p in parts)
            wrongly_given = parts[0][2] - round(most), parts[0][2] - round(least)
            errors[name] = (round(low), round(high)), wrongly_given
        commonest, its_share = self._commonest(truth, shares)
        withheld = self._withheld(commonest, its_share.high)
        wrong, is_candidate = self.rows[~is_right], ~self._answered(withheld)
        cut = _Cut(0, 0, self.risk)
        if self.precision is not None:
            cut = self._largest_cut(wrong, is_candidate, self.precision)
        accepted = is_candidate & (self.bands < cut.n_bands)
        accepted[wrong] = False
        total = self._total(shares)
        return AuditResult(
            accuracy.value,
            accuracy.interval,
            {name: share.value / total for name, share in shares.items()},
            {name: share.interval for name, share in shares.items()},
            {name: self._of_class(name, accepted, cut, *errors[name]) for name in shares},
            self.precision,
            None if self.precision is None else accepted,
            withheld,
            "" if accepted.any() else self._shortfall(is_candidate),
        )

    @cached_property
    def _weights(self) -> np.ndarray:
        """How many rows each drawn row stands for."""
        return (self.sizes.widths / self.sizes.draws)[self.bands[self.rows]]

    def _members(self, truth: np.ndarray) -> Iterator[tuple[Any, np.ndarray]]:
        """Each class, with which of the drawn rows truly have it."""
        for name in dict.fromkeys([*self._classes, *truth.tolist()]):
            yield name, truth == name

    def _given(self, name: Any) -> np.ndarray:
        return self._answered([name])

    def _commonest(
        self, truth: np.ndarray, shares: dict[Any, Proportion]
    ) -> tuple[Any, Proportion]:
        return max(shares.items(), key=lambda item: item[1].value)

    def _total(self, shares: dict[Any, Proportion]) -> float:
        """What the shares are divided by, so that they sum to 1."""
        return sum(share.value for share in shares.values())

    @cached_property
    def _coded(self) -> tuple[np.ndarray, np.ndarray]:
        return pd.factorize(self.predicted, sort=True)

    @cached_property
    def _classes(self) -> list[Any]:
        return self._coded[1].tolist()

    def _answered(self, names: Any) -> np.ndarray:
        return np.array([name in names for name in self._classes])[self._coded[0]]

    @property
    def _withheld_at_the_draw(self) -> list[Any]:
        return [] if self.accept_commonest else _nearly_every_answer(self.predicted, self.precision)

    def _withheld(self, commonest: Any, highest_share: float) -> tuple[Any, ...]:
        """A class that is nearly every answer, or that may truly be as common as the precision."""
        if self.precision is None or self.accept_commonest:
            return ()
        could_pass = highest_share >= self.precision and commonest in self._classes
        return tuple(dict.fromkeys([*self._withheld_at_the_draw, *[commonest] * could_pass]))

    def _largest_cut(self, wrong: np.ndarray, is_candidate: np.ndarray, precision: float) -> _Cut:
        """The most bands whose candidates are shown to meet the precision.

        Errors in other rows count too. The test is then the same whichever class is withheld,
        so the labels may decide that at no further risk.
        """
        sizes, n_bands = self.sizes, len(self.boundary)
        found = (np.bincount(self.bands[wrong], minlength=n_bands) * sizes.is_sampled).cumsum()
        held = np.bincount(self.bands[is_candidate], minlength=n_bands)
        n_passed = np.logical_and.accumulate(found <= self.boundary).sum()
        cuts = [_Cut(n_bands, found[-1], (1 - _FOR_CUTS) * self.risk)] if n_passed < n_bands else []
        for n in range(n_passed, 0, -1):
            cuts.append(_Cut(n, self.boundary[n - 1], _FOR_CUTS * self.risk))
        for cut in cuts:
            top = slice(cut.n_bands)
            if held[top].any() and sizes[top].can_show(precision, cut.allowed, cut.risk, held[top]):
                return cut
        return _Cut(0, 0, self.risk)

    def _of_class(
        self,
        name: Any,
        accepted: np.ndarray,
        cut: _Cut,
        hidden: tuple[int, int],
        wrongly_given: tuple[int, int],
    ) -> ClassResult:
        is_own = accepted & self._given(name)
        n_accepted, n_checked = int(is_own.sum()), int(is_own[self.rows].sum())
        most = self.sizes[np.unique(self.bands[is_own])].most_errors(cut.allowed, cut.risk)
        return ClassResult(n_accepted, min(most, n_accepted - n_checked), hidden, wrongly_given)

    def _shortfall(self, is_candidate: np.ndarray) -> str:
        if self.precision is None or not is_candidate.any():
            return ""
        if not is_candidate.all():
            return f"The other answers are not shown to reach {percent(self.precision)}."
        return self.too_small() or (
            f"Too many of the most confident answers were wrong to show {percent(self.precision)}. "
            "Learn again with the audited labels and audit once more, with more rows or a lower "
            "precision."
        )


def draw_audit(
    predicted: np.ndarray,
    confidence: np.ndarray,
    n: int | None = None,
    precision: float | None = None,
    seed: Any = 0,
    *,
    risk: float = FIRST_RISK,
    accept_commonest: bool = False,
) -> Audit:
    """An audit of `n` of these answers, or of fewer if there are no more or those show more."""
    n = usual_size(risk) if n is None else n
    if not isinstance(n, Integral) or n < 1:
        raise ValueError(f"n must be a whole number of rows, 1 or more; got {n!r}.")
    _check_precision(precision)
    if not len(predicted):
        raise ValueError("There are no answers to audit: give rows that have no label.")
    predicted, n = np.array(predicted), min(int(n), len(predicted))
    # A repeat has a lower risk, and so a draw that is independent of the earlier ones.
    rng = np.random.default_rng([np.random.default_rng(seed).integers(2**63), round(1 / risk)])

    # Rows that are sure to be withheld go last, as the sample only measures them.
    is_last = (
        pd.Series(predicted).isin(_nearly_every_answer(predicted, precision)).to_numpy(copy=True)
    )
    is_last &= not (accept_commonest or is_last.all() or n == 1)
    sizes, allowed = _plan(int((~is_last).sum()), int(is_last.sum()), n, precision, risk)

    # Ties are shuffled, as a file is often sorted by class.
    ranked = np.lexsort((rng.random(len(predicted)), -confidence, is_last))
    bands = np.empty(len(predicted), dtype=np.intp)
    bands[ranked] = np.repeat(np.arange(len(sizes.widths)), sizes.widths)
    members = np.split(ranked, sizes.widths.cumsum()[:-1])
    drawn = [rng.choice(*band, replace=False) for band in zip(members, sizes.draws, strict=True)]
    rows = rng.permutation(np.concatenate(drawn))
    return Audit(rows, predicted, bands, precision, risk, allowed, accept_commonest)


def _plan(
    n_first: int, n_last: int, n: int, precision: float | None, risk: float
) -> tuple[Bands, np.ndarray | None]:
    """The bands, first of the rows that may be accepted, and the errors that they allow."""
    if precision is None:
        return plan_bands(n_first, n, None, risk), None
    risk *= _FOR_CUTS
    least = sizes_that_can_show(n_first, min(n, n_first), precision, risk)[:1].sum()
    n_drawn = max(n // 2, min(least, int(_MOST_FOR_THE_RARE * n)), n - n_last)
    sizes = plan_bands(n_first, int(min(n_drawn, n_first)), precision, risk)
    allowed = sizes.boundary(precision, risk)
    if n_last:
        sizes += plan_bands(n_last, min(n - int(sizes.draws.sum()), n_last), None, risk)
    return sizes, np.pad(allowed, (0, len(sizes.widths) - len(allowed)), mode="edge")


def _nearly_every_answer(predicted: np.ndarray, precision: float | None) -> list[Any]:
    """The commonest answer, in a list, if its share of the answers reaches the precision."""
    counts = pd.Series(predicted).value_counts().sort_index().nlargest(1)
    return counts.index[counts >= precision * len(predicted)].tolist() if precision else []


def _check_precision(precision: float | None) -> None:
    if precision is not None and not (isinstance(precision, Real) and 0 < float(precision) < 1):
        raise ValueError(f"The precision must be between 0 and 1, such as 0.95; got {precision!r}.")
