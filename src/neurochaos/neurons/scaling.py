"""The published scaling: a range of values mapped linearly onto [0, 1]."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

Scaling = str | tuple[float, float]


@dataclass(frozen=True, eq=False)
class Range:
    """``low`` and ``high`` are single values or one for each column.

    Values outside a ``stated`` range are errors; those outside a learned one are clipped.
    """

    low: np.ndarray
    high: np.ndarray
    stated: bool

    def stimuli(self, X: np.ndarray) -> np.ndarray:
        """``X`` as float64 in [0, 1]. The result may be ``X`` itself: do not write to it."""
        least, most = _finite_extremes(X)
        low, high, origin, span = self._bounds
        may_be_outside = bool(self.low.ndim) or least < low or most > high
        if may_be_outside and self.stated:
            raise ValueError(
                f"X holds {least if least < low else most}, outside the stated "
                f"scaling=({low:g}, {high:g})."
            )
        if not may_be_outside and origin == 0:
            return (
                X.astype(np.float64, copy=False) if span == 1 else np.divide(X, span, dtype=float)
            )
        with np.errstate(over="ignore"):
            values = np.subtract(X, origin, dtype=np.float64)
            values /= span
        # Clipping comes last, as it is far quicker to single bounds than to those of each column.
        return values.clip(0, 1, out=values) if may_be_outside else values

    def clipped_share(self, X: np.ndarray) -> float:
        """The share of the values in ``X`` that lie outside the range."""
        return float(np.mean((self.low > X) | (self.high < X)))

    @cached_property
    def _bounds(self) -> tuple[Any, Any, Any, Any]:
        """Low and high, then what to subtract from a value and what to divide it by."""
        # A range of no width sends every value to 0.
        has_width = self.high > self.low
        origin = np.where(has_width, self.low, 0.0)
        span = np.where(has_width, self.high - self.low, np.inf)
        return self.low[()], self.high[()], origin[()], span[()]


def learn_range(X: np.ndarray, scaling: Scaling) -> Range:
    """The range that ``scaling`` asks for, from the rows of ``X``."""
    least, most = _finite_extremes(X)
    if not isinstance(scaling, str) or scaling not in ("global", "column"):
        learned = _stated_range(scaling)
        learned.stimuli(np.array([least, most]))
    elif scaling == "global":
        learned = Range(np.array(least), np.array(most), stated=False)
    else:
        learned = Range(X.min(axis=0).astype(float), X.max(axis=0).astype(float), stated=False)
    if math.isinf(float(learned.high.max()) - float(learned.low.min())):
        raise ValueError("The range of X is too wide for float64: divide X by a constant.")
    return learned


def _stated_range(scaling: Any) -> Range:
    with suppress(TypeError, ValueError):
        low, high = map(float, scaling)
        if -math.inf < low < high < math.inf and not isinstance(scaling, str):
            return Range(np.array(low), np.array(high), stated=True)
    raise ValueError(
        f"scaling must be 'global', 'column' or a finite (low, high) with low < high; "
        f"got {scaling!r}."
    )


def _finite_extremes(X: np.ndarray) -> tuple[float, float]:
    least, most = float(X.min()), float(X.max())
    if not -math.inf < least <= most < math.inf:
        found = "NaN" if math.isnan(least) else "infinity"
        raise ValueError(f"X contains {found}, which has no firing time: fill or drop it first.")
    return least, most
