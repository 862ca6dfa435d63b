"""Labels as classes: the sorted classes, and each row's position among them."""

from collections import defaultdict
from collections.abc import Collection, Hashable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import distinct, factorise, objects
from neurochaos.data.numbers import read_numbers
from neurochaos.data.spelling import spelling_key_among, tidy

UNLABELLED = -1
# Up to this many different numbers may be the marks of a scale, or the codes of classes.
_MOST_FRACTIONS, _MOST_WHOLE_NUMBERS = 10, 20


@dataclass(frozen=True, eq=False)
class Labels:
    """`codes` has a position in `classes` for each row, or `UNLABELLED`."""

    classes: np.ndarray
    codes: np.ndarray
    notes: list[str] = field(default_factory=list)  # on spellings that were merged or kept apart

    @staticmethod
    def none(n_rows: int) -> "Labels":
        return Labels(np.empty(0, dtype=object), np.full(n_rows, UNLABELLED))

    @property
    def given(self) -> np.ndarray:
        """Which rows have a label."""
        return self.codes != UNLABELLED

    @property
    def counts(self) -> np.ndarray:
        """How many rows each class has."""
        return np.bincount(self.codes[self.given], minlength=len(self.classes))

    def by_row(self) -> np.ndarray:
        """Each row's class, or None."""
        return np.array([*self.classes.tolist(), None], dtype=object)[self.codes]

    def keys(self) -> list[Hashable]:
        """For each row, a value that is equal where the labels are."""
        return self.codes.tolist()

    def select(self, rows: Any) -> "Labels":
        """The labels of some rows, without the classes that none of them has."""
        codes = self.codes[rows]
        is_present = np.bincount(codes + 1, minlength=len(self.classes) + 1)[1:] > 0
        return Labels(self.classes[is_present], _recode(codes, is_present.cumsum() - 1))

    def with_classes(self, names: Collection[Any]) -> "Labels":
        """The same labels, among classes that include these, although no row may have them."""
        classes, old, _ = merge_classes(self.classes, number_classes(objects(list(names)))[0])
        return Labels(classes, _recode(self.codes, old), self.notes)

    def join(self, more: "Labels") -> "Labels":
        """These rows' labels, then those of `more`."""
        classes, old, others = merge_classes(self.classes, more.classes)
        codes = [_recode(self.codes, old), _recode(more.codes, others)]
        return Labels(classes, np.concatenate(codes))


def _recode(codes: np.ndarray, new_codes: np.ndarray) -> np.ndarray:
    # UNLABELLED is -1, so it picks the last entry.
    return np.append(new_codes, UNLABELLED).astype(np.intp)[codes]


def has_label(column: np.ndarray, blanks: Collection[str] = ()) -> np.ndarray:
    """Which cells hold a label. `blanks` are texts that stand for none."""
    codes, cells = distinct(column)
    return np.array([tidy(cell) not in ("", *blanks) for cell in cells], dtype=bool)[codes]


def read_labels(
    column: np.ndarray,
    blanks: Collection[str] = (),
    known: Collection[str] = (),
    literal: bool = False,
) -> Labels:
    """Text cells as labels. Spellings of one word are one class, unless they are `literal`.

    A class takes its name from `known`, or else from its commonest spelling.
    """
    codes, cells = distinct(column)
    key = str if literal else spelling_key_among(map(tidy, [*cells, *known]))
    names = {key(tidy(name)): name for name in known}
    spellings: dict[str, list[int]] = defaultdict(list)
    for code in np.argsort(-np.bincount(codes), kind="stable").tolist():
        if (text := tidy(cells[code])) not in ("", *blanks):
            spellings[text if text in known else names.setdefault(key(text), text)].append(code)
    _check_count(len(spellings))
    classes = sorted(spellings)
    class_of_cell = np.full(len(cells), UNLABELLED)
    for position, name in enumerate(classes):
        class_of_cell[spellings[name]] = position
    written = {name: [cells[code] for code in group] for name, group in spellings.items()}
    notes = [] if literal else _spelling_notes(written)
    return Labels(np.array(classes, dtype=object), class_of_cell[codes], notes)


def _spelling_notes(written: dict[str, list[str]]) -> list[str]:
    merged = [
        f"Read {listing(map(repr, cells))} as one class, {name!r}."
        for name, cells in written.items()
        if len(cells) > 1 or tidy(cells[0]) != tidy(name)
    ]
    by_case = defaultdict(list)
    for name in written:
        by_case[name.casefold()].append(repr(name))
    apart = [
        f"Kept {listing(alike)} apart, as case counts in a short code."
        for alike in by_case.values()
        if len(alike) > 1
    ]
    return merged + apart


def look_like_measurements(labels: Labels) -> bool:
    """Whether text labels are many different numbers that seldom repeat, and are no codes."""
    if len(labels.classes) <= _MOST_FRACTIONS or np.mean(labels.counts == 1) <= 0.5:
        return False
    values = read_numbers(labels.classes, None)
    is_number = np.isfinite(values)
    if is_number.mean() < 0.9:
        return False
    values, names = values[is_number], labels.classes[is_number]
    if np.any(values % 1):
        return True
    # Classes are numbered in a run, or have long codes of one length, as accounts do.
    is_run = np.ptp(values) < 1.5 * len(values)
    are_codes = all(name.isdecimal() and len(name) == len(names[0]) >= 4 for name in names)
    return len(values) > _MOST_WHOLE_NUMBERS and not is_run and not are_codes


def number_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes of labels of any one type, and each label's position among them."""
    codes, found = None, labels
    if labels.dtype == object:
        codes, different = factorise(labels.tolist())
        found = objects(different)
        _refuse_mixed(found)
        plain = np.array(found.tolist())
        found = plain if plain.dtype.kind in "biuf" and plain.ndim == 1 else found
    if found.dtype.kind in "fc":
        _refuse_measurements(found)
    classes, positions = np.unique(found, return_inverse=True)
    _check_count(len(classes))
    return classes, positions if codes is None else positions[codes]


def merge_classes(old: np.ndarray, new: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The classes of both, and where the old and the new ones stand among them."""
    if not len(old) or not len(new):
        return old if len(old) else new, np.arange(len(old)), np.arange(len(new))
    alike = old.dtype.kind == new.dtype.kind
    classes, positions = number_classes(np.concatenate([old, new], dtype=None if alike else object))
    return classes, positions[: len(old)], positions[len(old) :]


def class_names(classes: np.ndarray) -> list[str]:
    """The classes as a file spells them."""
    return [str(label) for label in classes.tolist()]


def find_class(classes: np.ndarray, label: Any) -> int:
    """The position of a class that is to be forgotten."""
    known = classes.tolist()
    if label not in known:
        raise ValueError(f"{label!r} is not a class of this model, whose classes are {known}.")
    if len(known) == 1:
        raise ValueError(f"{label!r} is the model's only class, so it cannot be forgotten.")
    return known.index(label)


def _check_count(n_classes: int) -> None:
    if n_classes > limits.MODEL_CLASSES:
        raise ValueError(
            f"The labels have {n_classes:,} classes; the limit is {limits.MODEL_CLASSES:,}."
        )


def _refuse_mixed(found: np.ndarray) -> None:
    text = [isinstance(label, str) for label in found]
    if any(text) and not all(text):
        raise ValueError(
            f"Unknown label type: y mixes text ({found[text.index(True)]!r}) with other values "
            f"({found[text.index(False)]!r}). Give all labels one type."
        )


def _refuse_measurements(labels: np.ndarray) -> None:
    if np.isinf(labels).any():
        raise ValueError("y contains infinity, which is not a class.")
    if labels.dtype.kind == "c" or (labels % 1).any():
        raise ValueError(
            "Unknown label type: continuous. y must name classes; give fractions as text."
        )
