"""JCAMP-DX, the text format in which spectrometers exchange one spectrum."""

import re

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.signals import MAX_LENGTH

_RECORD = re.compile(r"^[ \t]*##([^=\n]*)=", re.MULTILINE)
# A plain number's exponent has a sign, as a bare E is a compressed digit.
_TOKEN = re.compile(r"([@A-Ia-i%J-Rj-rS-Zs])([\d.]*)|([-+]?[\d.]+(?:[eE][-+]\d\d+)?|\?)")
# The compressed forms (ASDF) write a number's sign and first digit as one letter.
_FIRST_DIGITS = {
    letter: (form, f"{sign}{digit}")
    for form, sign, letters in [
        ("value", "", "@ABCDEFGHI"),
        ("value", "-", " abcdefghi"),
        ("difference", "", "%JKLMNOPQR"),
        ("difference", "-", " jklmnopqr"),
        ("count", "", " STUVWXYZs"),
    ]
    for digit, letter in enumerate(letters)
}


def read_jcamp(text: str) -> np.ndarray:
    """The spectrum (1, length), in the order of a rising axis."""
    pieces = _RECORD.split(re.sub(r"\$\$.*", "", "\n".join(text.splitlines())))
    names = [re.sub(r"[ _/-]", "", name).upper() for name in pieces[1::2]]
    records = dict(zip(names, map(str.strip, pieces[2::2]), strict=True))
    tables = [name for name in names if name in ("XYDATA", "XYPOINTS")]
    if len(tables) != 1:
        raise ValueError("it is JCAMP-DX, but not one spectrum as XYDATA or XYPOINTS")
    form, *lines = records[tables[0]].split("\n")
    try:
        if "++" in form:
            values = np.array(_ordinates(lines))
            falls = _number(records["FIRSTX"]) > _number(records["LASTX"])
        else:
            numbers = " ".join(lines).replace(",", " ").replace(";", " ").split()
            axis, values = np.array(numbers, dtype=float).reshape(-1, 2).T
            falls = axis[0] > axis[-1]
        n_points, factor = _number(records["NPOINTS"]), _number(records.get("YFACTOR", "1"))
    except (LookupError, ValueError) as error:
        raise ValueError(f"it is JCAMP-DX that cannot be decoded: {error}") from None
    if len(values) != n_points:
        raise ValueError(f"it has {len(values):,} points, and declares {n_points:,.0f}")
    return factor * values[None, :: -1 if falls else 1]


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _ordinates(lines: list[str]) -> list[float]:
    """The values in lines that each start with a place on the axis."""
    values: list[float] = []
    step: float | None = None  # set while the last value was given as a difference
    for tokens in filter(None, (_TOKEN.findall(line)[1:] for line in lines)):
        if step is not None:  # such a line's last value is repeated in the next, as a check
            values.pop()
        for letter, digits, plain in tokens:
            form, first_digit = _FIRST_DIGITS.get(letter, ("value", ""))
            number = np.nan if plain == "?" else float(plain or first_digit + digits)
            if form == "count":
                limits.check_limit(len(values) + int(number), MAX_LENGTH, "points", "keep fewer")
                values += [values[-1] + n * (step or 0) for n in range(1, int(number))]
            else:
                step = number if form == "difference" else None
                values.append(number if step is None else values[-1] + step)
    return values
