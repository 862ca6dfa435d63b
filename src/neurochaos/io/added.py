"""The columns that we add: how they are named, and how they are known again."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from neurochaos.data.cells import distinct
from neurochaos.data.labels import class_names
from neurochaos.data.numbers import read_numbers
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.io.table import Added, Block
from neurochaos.model.answers import Answers

ANSWERS = ("predicted", "confidence", "unfamiliar")
SUGGESTED = "suggested"
_NAME = re.compile(r"(.+)_(predicted|confidence|unfamiliar|suggested)(?:_\d+)?")
_TRUTHS = {"", "true", "false"}


def answer_columns(answers: Answers, answered: np.ndarray) -> Added:
    """The answers as columns by their role, with empty cells in the rows not `answered`."""
    codes = np.where(answered, answers.codes, -1)
    columns = {"predicted": pd.Categorical.from_codes(codes, class_names(answers.classes))}
    if (confidence := answers.confidence) is not None:
        columns["confidence"] = np.where(answered, confidence.astype(float).round(3), np.nan)
        columns["unfamiliar"] = answers.unfamiliar
        if not answered.all():
            columns["unfamiliar"] = pd.arrays.BooleanArray(answers.unfamiliar, ~answered)
    return columns


def parse_name(name: str) -> tuple[str, str]:
    """The label column and the role that a name such as `species_predicted` shows, or ("", "")."""
    match = _NAME.fullmatch(name)
    return (match[1], match[2]) if match else ("", "")


def new_name(label: str, role: str, taken: Collection[str]) -> str:
    """A name for one of our columns that leaves the user's own columns theirs."""
    name, number = f"{label}_{role}", 1
    while name in taken:
        number += 1
        name = f"{label}_{role}_{number}"
    return name


def find_added(names: Sequence[str], block: Block, classes: Collection[str] = ()) -> list[int]:
    """The columns that an earlier run added.

    A name is not enough, as users have their own `species_confidence`: the cells must be of our
    making too, and a confidence must stand beside another column of ours.
    """
    found: dict[tuple[str, str], int] = {}  # of two alike, ours is the later
    for position, name in enumerate(names):
        label, role = parse_name(name)
        if role and _could_be(role, block.columns[position]):
            found[label, role] = position
    ours: set[int | None] = {at for (_, role), at in found.items() if role == SUGGESTED}
    for label in {label for label, _ in found}:
        predicted, confidence, unfamiliar = (found.get((label, role)) for role in ANSWERS)
        given = distinct(block.columns[names.index(label)])[1] if label in names else []
        if _adjoin(predicted, confidence):
            ours |= {predicted, confidence}
        if _adjoin(confidence, unfamiliar):
            ours |= {confidence, unfamiliar}
        if predicted is not None and (
            unfamiliar is not None or _holds_classes(block.columns[predicted], [*classes, *given])
        ):
            ours |= {predicted, unfamiliar}
    return sorted(position for position in ours if position is not None)


def _adjoin(first: int | None, second: int | None) -> bool:
    return first is not None and second == first + 1


def _could_be(role: str, column: np.ndarray) -> bool:
    cells = np.array(distinct(column)[1], dtype=object)
    if role == "predicted":
        return True
    if role == "unfamiliar":
        return {cell.strip().lower() for cell in cells} <= _TRUTHS
    values = read_numbers(np.array([c.replace(",", ".") for c in cells if c], dtype=object), ".")
    if role == SUGGESTED:
        return bool(np.all((values >= 1) & (values % 1 == 0)))
    return bool(np.all((values >= 0) & (values <= 1)))


def _holds_classes(column: np.ndarray, classes: Collection[str]) -> bool:
    known = {spelling_key(tidy(name)) for name in classes}
    cells = {spelling_key(tidy(cell)) for cell in distinct(column)[1]} - {""}
    return 2 * len(cells & known) >= len(cells) > 0
