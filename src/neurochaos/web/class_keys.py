"""Each class's slot, which gives its colour and its key, and stays while other classes go."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from neurochaos.data.spelling import spelling_key_among

_DIGITS = list("1234567890")
_SMALL_NUMBER = 2  # digits
NONE_KEY = "-"  # for "none of these": the catch-all, or no tag


def with_classes(slots: Mapping[str, int], names: Sequence[str]) -> dict[str, int]:
    """The slots in order, with these classes too. A new one takes the first that is free.

    A known class takes the spelling that it has among `names`.
    """
    key = spelling_key_among([*slots, *names])
    spellings = {key(name): name for name in names}
    kept: dict[str, int] = {}
    for name, slot in slots.items():
        kept.setdefault(name if name in names else spellings.get(key(name), name), slot)
    taken = set(kept.values())
    free = (slot for slot in count() if slot not in taken)
    kept |= {name: next(free) for name in names if name not in kept}
    return dict(sorted(kept.items(), key=lambda pair: pair[1]))


def class_keys(slots: Mapping[str, int], other: str | None = None) -> dict[str, str]:
    """The key of each of the first classes, and of the `other`, unless that is another's name."""
    keys = _digit_keys(slots)
    if other is not None and other not in _DIGITS and (other == NONE_KEY or NONE_KEY not in slots):
        keys[other] = NONE_KEY
    return keys


def likely_keys(likely: Sequence[str], tags: Collection[str]) -> dict[str, str] | None:
    """With more tags than digits, the digits go to those that are `likely` for one row."""
    if len(tags) <= len(_DIGITS):
        return None
    free = [key for key in _DIGITS if not any(tag.startswith(key) for tag in tags)]
    return dict(zip(likely, free, strict=False))


def _digit_keys(slots: Mapping[str, int]) -> dict[str, str]:
    """The digit that gives each of the first classes.

    A digit that is typed as a name must not give another class. So a name that starts with a digit
    has no other key, and among classes that are small numbers, every digit stands for itself.
    """
    if any(name.isdecimal() and len(name) <= _SMALL_NUMBER for name in slots):
        return {name: name for name in slots if name in _DIGITS}
    keys = {name: _DIGITS[slot] for name, slot in slots.items() if slot < len(_DIGITS)}
    return {name: key for name, key in keys.items() if name[0] not in _DIGITS or name[0] == key}


def search_keys(names: Collection[str]) -> dict[str, str]:
    """A digit for each of a search's labels: itself, or else one that starts neither name."""
    free = (key for key in _DIGITS if not any(name.startswith(key) for name in names))
    return {name: name if name in _DIGITS else next(free) for name in names}


def in_any_case(names: Collection[str]) -> set[str]:
    """The classes that may be typed in capitals or not, unlike codes such as `Aa`."""
    key = spelling_key_among(names)
    return {name for name in names if key(name.swapcase()) == key(name)}
