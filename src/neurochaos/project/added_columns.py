"""The columns that we add: how they are named, and how they are known again."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from neurochaos.data.cells import distinct
from neurochaos.data.labels import class_names, has_label
from neurochaos.data.numbers import read_numbers
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.data.tag_cells import TagSpelling, spell_rows
from neurochaos.io.table import Added, Table
from neurochaos.model.answers import Answers, TagAnswers
from neurochaos.search.log import WAYS

ANSWERS = ("predicted", "confidence", "unfamiliar")
SUGGESTED = "suggested"
PROBABILITY = "probability"  # a column for each class, such as `species_probability_setosa`
# An audit numbers the rows to check, keeps the answers as they were, and says which to accept.
AUDIT, FROZEN, ACCEPTED = "audit", "frozen", "accepted"
FROZEN_CELL = re.compile(
    r"band (?P<band>\d+) of (?P<n_rows>\d+) rows at (?P<precision>\d+(?:\.\d+)?)%"
    # Release 0.2.0 did not write the part in brackets.
    r"(?: \((?P<draws>\d+) drawn; (?P<allowed>\d+) allowed; risk (?P<risk>0\.\d*[1-9]\d*)"
    r"(?P<any_class>; any class)?(?P<tags>; tags)?\))?: (?P<answer>.+)",
    re.DOTALL,
)
# A search numbers the rows as they came up, says how each did, and ranks the unread ones.
ORDER, DRAWN, RANK = _SEARCH = "search_order", "search_drawn", "search_rank"
_ROLES = "|".join([*ANSWERS, SUGGESTED, AUDIT, FROZEN, ACCEPTED, *_SEARCH])
_NAME = re.compile(rf"(.+)_({_ROLES})(?:_\d+)?")
_PROBABILITY_NAME = re.compile(rf"(.+?)_({PROBABILITY})_.+")
_TRUTHS = {"", "true", "false"}

# Some columns of a table by their position, each with its label column and its role.
AddedColumns = dict[int, tuple[str, str]]


def answer_texts(answers: Answers, spelling: TagSpelling | None) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the different answers, and those as text."""
    names = class_names(answers.classes)
    if isinstance(answers, TagAnswers):
        return spell_rows(answers.codes, names, spelling or TagSpelling())
    return answers.codes, names


def answer_columns(
    answers: Answers,
    answered: np.ndarray,
    probabilities: bool = False,
    spelling: TagSpelling | None = None,
) -> Added:
    """The answers as columns by their role, with empty cells in the rows not `answered`."""
    (codes, texts), names = answer_texts(answers, spelling), class_names(answers.classes)
    columns = {"predicted": pd.Categorical.from_codes(np.where(answered, codes, -1), texts)}
    if (confidence := answers.confidence) is not None:
        columns["confidence"] = np.where(answered, confidence.astype(float).round(3), np.nan)
        columns["unfamiliar"] = answers.unfamiliar
        if not answered.all():
            columns["unfamiliar"] = pd.arrays.BooleanArray(answers.unfamiliar, ~answered)
    if probabilities:
        if answers.probabilities is None:
            raise ValueError("The paper's method gives no probabilities: use the default model.")
        rounded = np.where(answered, answers.probabilities.T.astype(float).round(4), np.nan)
        columns |= {f"{PROBABILITY}_{name}": p for name, p in zip(names, rounded, strict=True)}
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


def find_added(table: Table, recorded: Collection[str] = ()) -> AddedColumns:
    """The columns that an earlier run added: the `recorded` ones, or else those that look it.

    A name is not enough, as users have their own `species_confidence`: the cells must be of our
    making too, and a confidence must go with another column of ours.
    """
    names, cells = table.names, table.head.columns
    parsed = {position: parse_name(name) for position, name in enumerate(names) if "_" in name}
    known = {at: parse_name(name) for name in recorded if (at := table.find(name)) is not None}
    ours: set[int | None] = set()
    parsed = {at: (label, role) for at, (label, role) in parsed.items() if role}
    alike = {at: pair for at, pair in parsed.items() if _could_be(pair[1], cells[at])}
    found = {pair: at for at, pair in alike.items()}  # of two alike, ours is the later
    for label in {label for label, _ in found}:
        ours |= {found.get((label, SUGGESTED)), found.get((label, FROZEN))}
        if (label, FROZEN) in found:
            ours |= {found.get((label, AUDIT)), found.get((label, ACCEPTED))}
        searched = {found.get((label, role)) for role in _SEARCH} - {None}
        if label in names or len(searched) > 1:
            ours |= searched
        answers = [found.get((label, role)) for role in ANSWERS]
        predicted, confidence, unfamiliar = answers
        if (
            unfamiliar is not None and answers.count(None) < 2
        ) or label in table.tag_parts.values():
            ours |= set(answers)
        elif predicted is not None and confidence == predicted + 1:
            ours |= {predicted, confidence}
        elif predicted is not None and label in names:
            is_ours = _holds_classes(cells[predicted], distinct(cells[names.index(label)])[1])
            ours |= {predicted} if is_ours else set()
        if predicted is not None and predicted in ours:
            ours |= {at for at, pair in alike.items() if pair == (label, PROBABILITY)}
    return dict(sorted(({at: parsed[at] for at in parsed if at in ours} | known).items()))


def columns_by_role(added: AddedColumns, label: str | None) -> dict[str, int]:
    """The columns that earlier runs added for this label column."""
    return {role: position for position, (owner, role) in added.items() if owner == label}


def _could_be(role: str, column: np.ndarray) -> bool:
    cells = np.array(distinct(column)[1], dtype=object)
    if role == "predicted":
        return True
    if role == FROZEN:
        # Not all need match, so that an audit can refuse a cell that someone has changed.
        return not any(cells) or any(map(FROZEN_CELL.search, cells))
    if role == DRAWN:
        return {cell.strip().lower() for cell in cells} <= {"", *WAYS}
    if role in ("unfamiliar", ACCEPTED):
        return {cell.strip().lower() for cell in cells} <= _TRUTHS
    values = read_added_numbers(column[has_label(column)])
    fits = (values >= 0) & (values <= 1)
    if role in (SUGGESTED, AUDIT, ORDER, RANK):
        fits = (values >= 1) & (values % 1 == 0)
    return bool(np.all(fits | np.isnan(values)) and 2 * fits.sum() >= len(values))


def read_added_numbers(column: np.ndarray) -> np.ndarray:
    """A column of our numbers under either decimal mark, with NaN for anything else."""
    codes, cells = distinct(column)
    return read_numbers(np.array([c.replace(",", ".") for c in cells], dtype=object), ".")[codes]


def _holds_classes(column: np.ndarray, classes: Collection[str]) -> bool:
    known = {spelling_key(tidy(name)) for name in classes}
    cells = {spelling_key(tidy(cell)) for cell in distinct(column)[1]} - {""}
    return 2 * len(cells & known) >= len(cells) > 0
