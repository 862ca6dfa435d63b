"""The columns that we add: how they are named, and how they are known again."""

import re
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from neurochaos.data.cells import distinct
from neurochaos.data.labels import class_names, has_label
from neurochaos.data.numbers import read_numbers
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.io.table import Added, Block, Table
from neurochaos.model.answers import Answers

ANSWERS = ("predicted", "confidence", "unfamiliar")
SUGGESTED = "suggested"
PROBABILITY = "probability"  # a column for each class, such as `species_probability_setosa`
# An audit numbers the rows to check, keeps the answers as they were, and says which to accept.
AUDIT, FROZEN, ACCEPTED = "audit", "frozen", "accepted"
FROZEN_CELL = re.compile(r"band (\d+) of (\d+) rows at (\d+(?:\.\d+)?)%: (.+)", re.DOTALL)
_ROLES = "|".join([*ANSWERS, SUGGESTED, AUDIT, FROZEN, ACCEPTED])
_NAME = re.compile(rf"(.+)_({_ROLES})(?:_\d+)?")
_PROBABILITY_NAME = re.compile(rf"(.+?)_({PROBABILITY})_.+")
_TRUTHS = {"", "true", "false"}


def answer_columns(answers: Answers, answered: np.ndarray, probabilities: bool = False) -> Added:
    """The answers as columns by their role, with empty cells in the rows not `answered`."""
    codes, names = np.where(answered, answers.codes, -1), class_names(answers.classes)
    columns = {"predicted": pd.Categorical.from_codes(codes, names)}
    if (confidence := answers.confidence) is not None:
        columns["confidence"] = np.where(answered, confidence.astype(float).round(3), np.nan)
        columns["unfamiliar"] = answers.unfamiliar
        if not answered.all():
            columns["unfamiliar"] = pd.arrays.BooleanArray(answers.unfamiliar, ~answered)
    if probabilities:
        if answers.probabilities is None:
            raise ValueError("The paper's method gives no probabilities: use the default model.")
        rounded = np.where(answered, answers.probabilities.T.astype(float).round(4), np.nan)
        columns |= {f"{PROBABILITY}_{name}": own for name, own in zip(names, rounded, strict=True)}
    return columns


def parse_name(name: str) -> tuple[str, str]:
    """The label column and the role that a name such as `species_predicted` shows, or ("", "")."""
    match = _PROBABILITY_NAME.fullmatch(name) or _NAME.fullmatch(name)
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
    probabilities = []
    for position, name in enumerate(names):
        label, role = parse_name(name)
        if role and _could_be(role, block.columns[position]):
            found[label, role] = position
            if role == PROBABILITY:
                probabilities.append((label, position))
    ours: set[int | None] = {at for (_, role), at in found.items() if role in (SUGGESTED, FROZEN)}
    for label in {label for label, _ in found}:
        if (label, FROZEN) in found:
            ours |= {found.get((label, AUDIT)), found.get((label, ACCEPTED))}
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
        if predicted is not None and predicted in ours:
            ours |= {at for own, at in probabilities if own == label and at > predicted}
    return sorted(position for position in ours if position is not None)


def columns_by_role(names: Sequence[str], block: Block, label: str) -> dict[str, int]:
    """The columns that earlier runs added for this label column."""
    parsed = {position: parse_name(names[position]) for position in find_added(names, block)}
    return {role: position for position, (own, role) in parsed.items() if own == label}


def audited_rows(table: Table, block: Block, label: str) -> np.ndarray:
    """Which of the block's rows an audit drew."""
    position = columns_by_role(table.names, table.head, label).get(AUDIT)
    return np.zeros(len(block), bool) if position is None else has_label(block.columns[position])


def _adjoin(first: int | None, second: int | None) -> bool:
    return first is not None and second == first + 1


def _could_be(role: str, column: np.ndarray) -> bool:
    cells = np.array(distinct(column)[1], dtype=object)
    if role == "predicted":
        return True
    if role == FROZEN:
        # Not all need match, so that an audit can refuse a cell that someone has changed.
        return not any(cells) or any(map(FROZEN_CELL.search, cells))
    if role in ("unfamiliar", ACCEPTED):
        return {cell.strip().lower() for cell in cells} <= _TRUTHS
    values = read_numbers(np.array([c.replace(",", ".") for c in cells if c], dtype=object), ".")
    if role in (SUGGESTED, AUDIT):
        return bool(np.all((values >= 1) & (values % 1 == 0)))
    return bool(np.all((values >= 0) & (values <= 1)))


def _holds_classes(column: np.ndarray, classes: Collection[str]) -> bool:
    known = {spelling_key(tidy(name)) for name in classes}
    cells = {spelling_key(tidy(cell)) for cell in distinct(column)[1]} - {""}
    return 2 * len(cells & known) >= len(cells) > 0
