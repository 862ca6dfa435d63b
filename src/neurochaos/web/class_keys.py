"""Each class's slot, which gives its colour and its key, and stays while other classes go."""

from collections.abc import Collection, Mapping, Sequence
from itertools import count

from neurochaos.data.spelling import spelling_key_among

_DIGITS = list("1234567890")
_SMALL_NUMBER = 2  # digits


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


def class_keys(slots: Mapping[str, int]) -> dict[str, str]:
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
