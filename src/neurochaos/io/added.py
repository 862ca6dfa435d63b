"""The columns that we add: how they are named, and how they are known again."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from neurochaos.data.cells import distinct, spelling_key, tidy
from neurochaos.data.numbers import read_numbers
from neurochaos.io.table import Block

ANSWERS = ("predicted", "confidence", "unfamiliar")
SUGGESTED = "suggested"
_NAME = re.compile(r"(.+)_(predicted|confidence|unfamiliar|suggested)(?:_\d+)?")
_TRUTHS = {"", "true", "false"}


def parse_name(name: str) -> tuple[str, str]:
    """The label column and the kind that a name such as `species_predicted` shows, or ("", "")."""
    match = _NAME.fullmatch(name)
    return (match[1], match[2]) if match else ("", "")


def new_name(label: str, kind: str, taken: Collection[str]) -> str:
    """A name for one of our columns that leaves the user's own columns theirs."""
    name, number = f"{label}_{kind}", 1
    while name in taken:
        number += 1
        name = f"{label}_{kind}_{number}"
    return name


def find_added(names: Sequence[str], block: Block, classes: Collection[str] = ()) -> list[int]:
    """The columns that an earlier run added.

    A name is not enough, as users have their own `species_confidence`: the cells must be of our
    making too, and a confidence must stand beside another column of ours.
    """
    found: dict[tuple[str, str], int] = {}  # of two alike, ours is the later
    for position, name in enumerate(names):
        label, kind = parse_name(name)
        if kind and _could_be(kind, block.columns[position]):
            found[label, kind] = position
    ours = {at for (_, kind), at in found.items() if kind == SUGGESTED}
    for label in {label for label, _ in found}:
        predicted, confidence, unfamiliar = (found.get((label, kind), -9) for kind in ANSWERS)
        given = block.columns[names.index(label)] if label in names else np.empty(0)
        if predicted >= 0 and (
            confidence == predicted + 1
            or unfamiliar >= 0
            or _holds_classes(block.columns[predicted], [*classes, *distinct(given)[1]])
        ):
            ours.add(predicted)
        if predicted >= 0 or abs(confidence - unfamiliar) == 1:
            ours.add(unfamiliar)
        if confidence == predicted + 1 or abs(confidence - unfamiliar) == 1:
            ours.add(confidence)
    return sorted(position for position in ours if position >= 0)


def _could_be(kind: str, column: np.ndarray) -> bool:
    cells = np.array(distinct(column)[1], dtype=object)
    if kind == "predicted":
        return True
    if kind == "unfamiliar":
        return {cell.strip().lower() for cell in cells} <= _TRUTHS
    values = read_numbers(np.array([c.replace(",", ".") for c in cells if c], dtype=object), ".")
    if kind == SUGGESTED:
        return bool(np.all((values >= 1) & (values % 1 == 0)))
    return bool(np.all((values >= 0) & (values <= 1)))


def _holds_classes(column: np.ndarray, classes: Collection[str]) -> bool:
    known = {spelling_key(tidy(name)) for name in classes}
    cells = {spelling_key(tidy(cell)) for cell in distinct(column)[1]} - {""}
    return 2 * len(cells & known) >= len(cells) > 0
