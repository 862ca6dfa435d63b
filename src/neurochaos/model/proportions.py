"""The proportion of all rows that have some property, from a weighted random sample of them."""

from dataclasses import dataclass

import numpy as np

_TAIL = 0.05  # on each side of a 90% interval
_PRIOR = 1 / 3  # Kerman's neutral prior, in rows on each side


@dataclass(frozen=True)
class Proportion:
    value: float
    low: float
    high: float

    @property
    def interval(self) -> tuple[float, float]:
        return self.low, self.high


def measure(
    has_it: np.ndarray, weights: np.ndarray, n_rows: int, is_exact: bool = True
) -> Proportion:
    """The proportion of `n_rows`, from sampled rows that each stand for `weights` rows.

    With equal weights and many more rows than the sample, the interval is Clopper and Pearson's,
    which holds at least 90% of the time. Unless it `is_exact`, it is a Bayesian one,
    which does so on average.
    """
    if not len(weights):
        return Proportion(0.5, 0.0, 1.0)
    value = weights[has_it].sum() / weights.sum()
    high = max(_upper_bound(weights[has_it], weights[~has_it], is_exact), value)
    low = min(1 - _upper_bound(weights[~has_it], weights[has_it], is_exact), value)
    # Only the rows outside the sample are in doubt.
    shrink = np.sqrt(1 - len(weights) / n_rows)
    low, high = n_rows * (value + shrink * (np.array([low, high]) - value))
    # Rounding outwards to whole rows keeps the coverage when few rows are unchecked.
    ends = np.array([value, np.floor(low + 1e-6) / n_rows, np.ceil(high - 1e-6) / n_rows])
    return Proportion(*np.clip(ends, has_it.sum() / n_rows, 1 - (~has_it).sum() / n_rows).tolist())


def measure_in_parts(parts: list[tuple[np.ndarray, np.ndarray, int, bool]]) -> Proportion:
    """The same from the arguments of `measure` for each of several separate parts of the rows."""
    sizes = np.array([n_rows for _, _, n_rows, _ in parts])
    measured = [measure(*part) for part in parts]
    values, lows, highs = np.array([(p.value, p.low, p.high) for p in measured]).T
    shares = sizes / sizes.sum()
    value = float(shares @ values)
    # The parts' errors are independent, so they add in squares.
    below, above = (float(np.linalg.norm(shares * (end - values))) for end in (lows, highs))
    return Proportion(value, max(value - below, 0.0), min(value + above, 1.0))


def _upper_bound(weights: np.ndarray, other_weights: np.ndarray, is_exact: bool) -> float:
    """The most that the first rows' share can be, had one more of the heaviest rows joined them."""
    from scipy.special import betaincinv  # slow to import, and only an audit needs it

    if not len(other_weights):
        return 1.0
    both = np.append(weights, other_weights).astype(float)
    # Without exactness, a part of a row of the usual weight joins each side.
    joins, joined, other_joins = (1, both.max(), 0) if is_exact else (_PRIOR, _weight(both), _PRIOR)
    total = weights.sum() + joins * joined
    # Each side acts as some count of rows of one weight, with the same mean and variance.
    weight, other_weight = (weights @ weights + joins * joined**2) / total, _weight(other_weights)
    share = betaincinv(total / weight, other_weights.sum() / other_weight + other_joins, 1 - _TAIL)
    return float(share * weight / (share * weight + (1 - share) * other_weight))


def _weight(weights: np.ndarray) -> float:
    return float(weights @ weights / weights.sum())
