"""Find the column that holds the labels."""

from collections.abc import Collection
from contextlib import suppress

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.wording import listing
from neurochaos.data.cells import distinct
from neurochaos.data.labels import has_label
from neurochaos.data.numbers import read_numbers
from neurochaos.data.roles import NOTE_WORDS
from neurochaos.data.spelling import spelling_key, tidy, words
from neurochaos.data.tag_cells import tag_key
from neurochaos.data.tag_detection import has_tag_name, look_like_tags
from neurochaos.io.layout.header import LABEL_WORDS
from neurochaos.io.table import Block, Table
from neurochaos.project.added_columns import SUGGESTED, parse_name
from neurochaos.project.choices import Choices


def guess_label_column(
    table: Table,
    sample: Block,
    skip: Collection[int],
    may_be_new: bool = False,
    classes: Collection[str] = (),
) -> int | None:
    """The column that is plainly the labels.

    With `may_be_new` the rows need have no labels yet: a column that is full is then a
    candidate only by its name, an empty one is too, and None says that there is none.
    A column that has some of a codebook's `classes` comes first.
    """
    for label, kind in map(parse_name, reversed(table.names)):
        if kind in ("predicted", SUGGESTED) and label in table.names:
            return table.names.index(label)

    if table.declared_label is not None and table.declared_label not in skip:
        return table.declared_label

    candidates, sparse, empty = [], [], []
    for position in (i for i in range(len(table.names)) if i not in skip):
        name = table.names[position]
        share = labelled_share(sample.columns[position], name)
        is_list = position in table.list_columns and position in table.unused
        if is_list and not (has_tag_name(name) or LABEL_WORDS.intersection(words(name)[-1:])):
            continue  # such as authors or links
        if share is None or NOTE_WORDS.intersection(words(name)):
            continue
        if share == 0:
            if position not in table.unnamed:
                empty.append(position)
        else:
            candidates.append(position)
            if share <= 0.5:
                sparse.append(position)

    def named(positions: list[int]) -> list[int]:
        return [i for i in positions if LABEL_WORDS.intersection(words(table.names[i])[-1:])]

    known = set(map(spelling_key, classes))

    def has_known(position: int) -> bool:
        cells = distinct(sample.columns[position])[1]
        return any(
            spelling_key(tag) in known
            for cell in cells
            for tag in tag_key(tidy(cell)) | {tidy(cell)}
        )

    if known and len(fitting := list(filter(has_known, sparse))) == 1:
        return fitting[0]
    lists = [
        at
        for at, name in enumerate(table.names)
        if at not in skip
        and has_tag_name(name)
        and look_like_tags(distinct(sample.columns[at])[1], name)
    ]
    # Records often come with lists of keywords, so any other column that could be meant is.
    listed = {at for at in candidates if at in table.unused and not named([at])}
    sparse = [at for at in sparse if at not in listed] or ([] if named(candidates) else sparse)
    candidates = [at for at in candidates if at not in listed]
    if may_be_new:
        unfinished = [i for i in candidates if not has_label(sample.columns[i]).all()]
        # Instruments leave columns empty, so only a lone one at the end is meant for labels.
        last = [len(table.names) - 1]
        plain = named(unfinished + empty) or sparse or named(candidates)
        plain = plain or (empty if empty == last else [])
        if not plain:
            return None
    else:
        plain = named(sparse) or sorted({*sparse, *named(candidates + empty)})
        others = sorted(candidates + empty)  # a sample may have missed every label
        plain = plain or (others if len(others) == 1 else lists or others)
    if len(plain) == 1:
        if known and plain[0] in candidates and not has_known(plain[0]):
            raise ValueError(
                f"No label in {table.names[plain[0]]!r} of {table.path} is in the codebook: name "
                "that column with --label to use both, or give --label a new name."
            )
        return plain[0]
    names = listing((table.names[i] for i in plain or range(len(table.names))), 20)
    raise ValueError(
        f"It is not plain which column of {table.path} holds the labels: "
        f"name it with --label ({'candidates' if plain else 'columns'}: {names})."
    )


def finished_label_column(table: Table, choices: Choices) -> str | None:
    """Unless a column awaits labels, a full one with a name such as `class`, to review."""
    named = [at for at, name in enumerate(table.names) if LABEL_WORDS & set(words(name)[-1:])]
    reserved = {table.column(name) for name in filter(None, [*choices.ignore, choices.group])}
    with suppress(ValueError):  # it is not plain, so reading will decide
        if named and guess_label_column(table, table.head, reserved, may_be_new=True) is None:
            others = reserved | set(range(len(table.names))).difference(named)
            position = guess_label_column(table, table.head, others)
            return None if position is None else table.names[position]
    return None


def labelled_share(column: np.ndarray, name: str) -> float | None:
    """The share of cells that are filled, or None for a column that cannot be classes."""
    values = read_numbers(column[:50], ".")
    if _has_fractions(values):  # most columns of most tables stop here
        return None
    codes, cells = distinct(column)
    filled = np.array([bool(cell.strip()) for cell in cells])
    share, kinds = float(filled[codes].mean()), int(filled.sum())
    if kinds == 0:
        return 0.0
    values = read_numbers(np.array(cells, dtype=object)[filled], ".")
    most = 20 if np.isfinite(values).mean() > 0.5 else limits.CLASSES
    if kinds > most or _has_fractions(values):
        return None
    repeats = 1 < kinds <= share * len(column) / 2
    return share if share <= 0.75 or repeats or name.casefold() in LABEL_WORDS else None


def _has_fractions(values: np.ndarray) -> bool:
    return bool(np.any(values[np.isfinite(values)] % 1))
