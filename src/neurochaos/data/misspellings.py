"""Which names are likely slips for each other."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from neurochaos.data.spelling import meaning_key

_ALIKE = 0.75  # one wrong letter in four
_NEGATION = re.compile(r"(?:a|ab|dis|il|im|in|ir|no|non|not|un)[ _-]?")


def misspellings(name: str, classes: Sequence[str]) -> list[str]:
    """The classes that may be meant as `name`. `irrelevant` is no slip for `relevant`."""
    return [other for other in classes if _is_slip(name.casefold(), other.casefold())]


def _is_slip(one: str, other: str) -> bool:
    if meaning_key(one) == meaning_key(other):
        return True
    short, long = sorted((one, other), key=len)
    is_negation = long.endswith(short) and _NEGATION.fullmatch(long.removesuffix(short))
    if is_negation or codes_in(one) != codes_in(other) or {one[:2], other[:2]} == {"in", "ex"}:
        return False
    # Words that both have, as `Iris setosa` and `Iris virginica` do, are no sign of a slip.
    ones, others = (re.findall(r"[^\W_]+", name) for name in (one, other))
    own = "".join(word for word in ones if word not in others)
    others_own = "".join(word for word in others if word not in ones)
    return bool(ones and others) and SequenceMatcher(None, own, others_own).ratio() >= _ALIKE


def codes_in(name: str) -> list[str]:
    """The numbers and lone letters that tell `type 1` from `type 2`, and `type a` from `type b`."""
    return re.findall(r"\d+|(?<![^\W_])[^\W_](?![^\W_])", name)
