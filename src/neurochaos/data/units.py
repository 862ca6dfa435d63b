"""Units written after numbers, and dates and durations as seconds."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np

SECONDS = "seconds"  # the unit of a column of dates or durations

# Without a space or a decimal mark before it, a word is no unit: `5more` and `3rd` are categories.
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*(?: ([^\d\s]\S{0,7})|(?<=[.,]\d)\d*([^\d\s.,%]{1,4}))")
_NUMBER_AND_REST = re.compile(r"([-+]?[\d.,]*\d)\s*(.*)", re.DOTALL)
_DURATION = re.compile(r"(?:(-?\d+) days?,? ?\+?)?(?:(\d+):(\d\d):(\d\d(?:\.\d+)?))?")
_PREFIXES = {"G": 1e9, "M": 1e6, "k": 1e3, "c": 1e-2, "m": 1e-3, "u": 1e-6, "n": 1e-9}
_PREFIXES |= {"\u00b5": 1e-6, "\u03bc": 1e-6}
_TIMES = {"min": 60, "h": 3600, "d": 86_400}


def usual_unit(cells: Sequence[str]) -> str:
    """The commonest unit, if most of these cells are a number with a unit."""
    matches = [_WITH_UNIT.fullmatch(cell.strip()) for cell in cells[:200]]
    units = Counter(match[1] or match[2] for match in matches if match)
    if not units:
        return ""
    unit = units.most_common(1)[0][0]
    alike = sum(n for other, n in units.items() if not math.isnan(conversion(other, unit)))
    return unit if 2 * alike > len(matches) else ""


def split_unit(cell: str, expected: str) -> tuple[str, str]:
    """The number in a cell, and the unit after it."""
    if cell.endswith(expected) and cell.removesuffix(expected).rstrip()[-1:].isdecimal():
        return cell.removesuffix(expected), expected
    match = _NUMBER_AND_REST.fullmatch(cell)
    return (match[1], match[2]) if match else ("", "")


def conversion(unit: str, wanted: str) -> float:
    """How many of `wanted` make one `unit`, or NaN if they do not measure the same."""
    if unit == wanted:
        return 1.0
    sizes, wanted_sizes = _sizes(unit), _sizes(wanted)
    shared = (base for base in sizes if base in wanted_sizes)
    return next((sizes[base] / wanted_sizes[base] for base in shared), math.nan)


def _sizes(unit: str) -> dict[str, float]:
    """The unit's size in each base unit that it may be made of."""
    if unit in _TIMES:
        return {"s": _TIMES[unit]}
    sizes = {unit.casefold(): 1.0} if unit[:1] not in ("m", "M") or len(unit) == 1 else {}
    if unit[:1] in _PREFIXES and len(unit) > 1:
        sizes[unit[1:].casefold()] = _PREFIXES[unit[0]]
    return sizes


def as_seconds(times: np.ndarray) -> np.ndarray:
    """NumPy's durations as seconds, and its dates as seconds since 1970."""
    durations = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return durations / np.timedelta64(1, "s")


def read_seconds(cell: str) -> float:
    """The same for an ISO date or a duration such as `2 days 03:00:00`; else NaN."""
    with suppress(ValueError):
        moment = datetime.fromisoformat(cell)
        return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    if cell and (match := _DURATION.fullmatch(cell)):
        days, hours, minutes, seconds = map(float, match.groups("0"))
        return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
    return math.nan
