"""The two labels of a search, and what they mean beside the classes that a project has."""

import shlex
from collections.abc import Collection, Mapping, Sequence

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.misspellings import codes_in, misspellings
from neurochaos.data.spelling import meaning_key, spelling_key, tidy
from neurochaos.project.kept_searches import Sought

_OPPOSITES = {"1": "0", "yes": "no", "true": "false"}


def choose_sought(
    text: str, like: str | None, classes: Sequence[str], kept: Mapping[str, Sought]
) -> Sought:
    """What `--find TEXT` seeks among these classes. A `kept` search lends its description."""
    name = tidy(text)
    if not name or len(f"not {name}") > limits.CLASS_CHARACTERS:
        raise ValueError(f"{text[:40]!r} cannot be the name of a class: give --find another.")
    earlier = kept.get(spelling_key(name))
    find = next((c for c in classes if spelling_key(c) == spelling_key(name)), name)
    others = [c for c in classes if spelling_key(c) != spelling_key(name)]
    if earlier:
        _refuse_slips(earlier, others)
    elif find not in classes and (alike := _slips(find, others)):
        raise ValueError(
            f"No label is {find!r}, but {alike[0]!r} looks like it: correct --find or those "
            f"labels. If they really are two classes, first label one example of {find!r}."
        )
    _refuse_answers_to_another_search(find, classes, kept.values())
    if len(others) == 1:
        other = others[0]
    elif earlier and earlier.other in others:
        other = earlier.other
    else:
        other = _OPPOSITES[find] if find in _OPPOSITES and not others else f"not {find}"
    return Sought(find, other, like or (earlier.like if earlier else None), others)


def _refuse_slips(sought: Sought, others: Sequence[str]) -> None:
    """A find that was typed as `relevnt` or as `yes` would count as evidence that none is left."""
    new = [name for name in others if name not in (*sought.known, sought.other)]
    if alike := _slips(sought.find, new):
        raise ValueError(
            f"The label {alike[0]!r} looks like {sought.find!r}, but would count as another class: "
            f"change it to {sought.find!r} or to {sought.other!r}, and run this again."
        )


def _slips(find: str, classes: Sequence[str]) -> list[str]:
    """Misspellings, and a `yes` that may mean a find. Beside `no`, `2` or `q`, it is a class."""
    is_word = meaning_key(find) != meaning_key("no") and codes_in(find) != [find]
    yeses = [name for name in classes if is_word and meaning_key(name) == meaning_key("yes")]
    return misspellings(find, classes) + yeses


def _refuse_answers_to_another_search(
    find: str, classes: Sequence[str], kept: Collection[Sought]
) -> None:
    """A row that is `not billing` may well be `delivery`, so it must not count as read."""
    keys = set(map(spelling_key, classes))
    for earlier in [*kept, *(Sought(name, f"not {name}") for name in classes)]:
        own, other = spelling_key(earlier.find), spelling_key(earlier.other)
        is_answered = other in keys and (earlier.has_vague_other or own in keys)
        if is_answered and spelling_key(find) not in (own, other):
            raise ValueError(
                f"The label {earlier.other!r} only says that a row is not {earlier.find!r}, so it "
                f"may still be {find!r}: give this search a column of its own, with "
                f"--label {shlex.quote(f'is {find}')}."
            )


def vague_labels(kept: Collection[Sought], labels: Collection[str]) -> list[str]:
    """Labels such as `not billing`, where they stand for any of several classes."""
    keys = set(map(spelling_key, labels))
    vague = {
        spelling_key(sought.other)
        for sought in kept
        if sought.has_vague_other
        and len(keys - {spelling_key(sought.find), spelling_key(sought.other)}) > 1
    }
    return [label for label in labels if spelling_key(label) in vague]


def class_notes(sought: Sought, classes: Sequence[str]) -> list[str]:
    """How a search takes the labels that are neither of its own two, in sentences."""
    own = {spelling_key(sought.find), spelling_key(sought.other)}
    others = [name for name in classes if spelling_key(name) not in own]
    notes = []
    if others:
        notes.append(f"These labels count as not {sought.find!r}: {listing(map(repr, others))}.")
    if alike := _slips(sought.find, [*others, sought.other]):
        notes.append(f"If {alike[0]!r} is a slip for {sought.find!r}, correct it.")
    return notes
