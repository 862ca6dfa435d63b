"""Find the label column, and turn its cells into classes."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import distinct, is_missing, spelling_key, tidy, words
from neurochaos.data.numbers import read_numbers
from neurochaos.io.added import SUGGESTED, parse_name
from neurochaos.io.columns import NOTE_WORDS
from neurochaos.io.layout import LABEL_WORDS
from neurochaos.io.table import Block, Table

_PLACEHOLDERS = {"unknown", "unlabelled", "unlabeled", "tbd", "todo"}


def has_label(column: np.ndarray, blanks: Collection[str] = ()) -> np.ndarray:
    """Which cells hold a label. `blanks` are texts that stand for none."""
    codes, cells = distinct(column)
    return np.array([tidy(cell) not in ("", *blanks) for cell in cells], dtype=bool)[codes]


def read_labels(
    column: np.ndarray, blanks: Collection[str] = (), known: Sequence[str] = ()
) -> tuple[np.ndarray, list[str]]:
    """Each row's class, None where it has none, and notes on how the cells were read.

    A class takes its name from `known`, else from its commonest spelling.
    """
    codes, cells = distinct(column)
    names = {spelling_key(tidy(name)): name for name in known}
    spellings: dict[str, list[str]] = defaultdict(list)
    classes = np.full(len(cells), None, dtype=object)
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        text = tidy(cells[code])
        if text not in ("", *blanks):
            classes[code] = text if text in known else names.setdefault(spelling_key(text), text)
            spellings[classes[code]].append(cells[code])
    cure = "check that --label names the right column"
    limits.check_limit(len(spellings), limits.CLASSES, "different labels", cure)

    notes = [
        f"Read {listing(map(repr, written))} as one class, {name!r}."
        for name, written in spellings.items()
        if len(written) > 1 or tidy(written[0]) != name
    ]
    by_case = defaultdict(list)
    for name in spellings:
        by_case[name.casefold()].append(repr(name))
    notes += [
        f"Kept {listing(alike)} apart, as case counts in a short code."
        for alike in by_case.values()
        if len(alike) > 1
    ]
    notes += [
        f"{name!r} is a class here; if it means no label, add --unlabelled {name!r}."
        for name in spellings
        if (is_missing(name) and name.strip("-")) or name.casefold() in _PLACEHOLDERS
    ]
    return classes[codes], notes


def guess_label_column(
    table: Table, sample: Block, skip: Collection[int], may_be_new: bool = False
) -> int | None:
    """The column that is plainly the labels.

    With `may_be_new` the rows need have no labels yet: a column that is full is then no
    candidate, an empty one is, and None says that there is no label column.
    """
    for label, kind in map(parse_name, reversed(table.names)):
        if kind in ("predicted", SUGGESTED) and label in table.names:
            return table.names.index(label)

    candidates, sparse, empty = [], [], []
    for position in (i for i in range(len(table.names)) if i not in skip):
        name = table.names[position]
        share = _labelled_share(sample.columns[position], name)
        if share is None or NOTE_WORDS.intersection(words(name)):
            continue
        if share == 0:
            empty += [position] * (position not in table.unnamed)
        else:
            candidates.append(position)
            sparse += [position] * (share <= 0.5)

    def named(positions: list[int]) -> list[int]:
        return [i for i in positions if LABEL_WORDS.intersection(words(table.names[i])[-1:])]

    if may_be_new:
        unfinished = [i for i in candidates if not has_label(sample.columns[i]).all()]
        plain = named(unfinished + empty) or sparse or empty
        if not plain:
            return None
    else:
        plain = named(sparse) or sorted({*sparse, *named(candidates + empty)})
        plain = plain or sorted(candidates + empty)  # a sample may have missed every label
    if len(plain) == 1:
        return plain[0]
    names = listing((table.names[i] for i in plain or range(len(table.names))), 20)
    raise ValueError(
        f"It is not plain which column of {table.path} holds the labels: "
        f"name it with --label ({'candidates' if plain else 'columns'}: {names})."
    )


def _labelled_share(column: np.ndarray, name: str) -> float | None:
    """The share of cells that are filled, or None for a column that cannot be classes."""
    values = read_numbers(column[:50], ".")
    if np.any(values % 1 > 0):  # most columns of most tables stop here
        return None
    codes, cells = distinct(column)
    filled = np.array([bool(cell.strip()) for cell in cells])
    share, kinds = float(filled[codes].mean()), int(filled.sum())
    if kinds == 0:
        return 0.0
    values = read_numbers(np.array(cells, dtype=object)[filled], ".")
    most = 20 if np.isfinite(values).mean() > 0.5 else limits.CLASSES
    if kinds > most or np.any(values % 1 > 0):
        return None
    repeats = 1 < kinds <= share * len(column) / 2
    return share if share <= 0.75 or repeats or name.casefold() in LABEL_WORDS else None
