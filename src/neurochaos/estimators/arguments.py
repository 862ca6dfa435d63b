"""`X`, `y` and `groups` as programs pass them, read into a dataset."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import column_or_1d

from neurochaos._utils import limits
from neurochaos._utils.blocks import row_blocks
from neurochaos.data.cells import Cells
from neurochaos.data.dataset import Dataset
from neurochaos.data.frames import frame_cells
from neurochaos.data.labels import UNLABELLED, Labels, number_classes
from neurochaos.data.options import Options
from neurochaos.data.schema import Schema
from neurochaos.encoders.reading import frame_schema, read_dataset, with_filled_columns


def first_rows(X: Any, options: Options) -> Dataset:
    """Rows that no model has seen, with the kinds of their columns found."""
    if isinstance(X, Dataset):
        return X
    cells = frame_cells(X)
    return _read(cells, frame_schema(cells, options), options, None)


def later_rows(X: Any, examples: Dataset, options: Options) -> Dataset:
    """Rows read as a model's examples were."""
    if isinstance(X, Dataset):
        return X
    return _read(_named(frame_cells(X), examples.schema), examples.schema, options, examples)


def later_blocks(X: Any, examples: Dataset, options: Options) -> Iterator[Dataset]:
    """The same, a block at a time where a network's embeddings would far outgrow `X`."""
    schema = examples.schema
    if isinstance(X, Dataset) or not any("network" in part.details for part in schema.parts):
        yield later_rows(X, examples, options)
        return
    cells = _named(frame_cells(X), schema)
    for rows in row_blocks(len(cells), 1, limits.BLOCK_ROWS):
        yield _read(cells.select(rows), schema, options, examples)


def more_examples(X: Any, examples: Dataset, options: Options) -> tuple[Dataset, Dataset]:
    """The examples and these rows, under one schema: the rows may fill a column that was empty."""
    cells = _named(frame_cells(X), examples.schema)
    examples = with_filled_columns(examples, cells, options)
    return examples, _read(cells, examples.schema, options, examples)


def _read(cells: Cells, schema: Schema, options: Options, known: Dataset | None) -> Dataset:
    rows = read_dataset(cells, schema, options, known)
    for unread in cells.unread:
        name, row = cells.names[unread.position], unread.rows[0]
        example = repr(cells.columns[unread.position][row])[:200]
        if unread.vital:
            place = cells.place(row).capitalize()
            raise ValueError(f"{place} of X, {example}, cannot be read: {unread.reason}.")
        warnings.warn(
            f"In column {name!r}, {len(unread.rows):,} cell(s) such as {example} count as missing "
            f"({unread.reason}). If its values are categories, say so in `kinds`.",
            stacklevel=4,
        )
    return rows


def _named(cells: Cells, schema: Schema) -> Cells:
    """Where the cells or the examples had no names, columns are matched by their places."""
    # A list of signals that happen to be equally long looks like a table.
    is_one_signal = [(part.kind, len(part.columns)) for part in schema.parts] == [("signal", 1)]
    if is_one_signal and len(schema.columns) == 1 and cells.are_numbers and not cells.has_header:
        cells = frame_cells(np.transpose(cells.columns)[:, None])
    is_stack = len(cells.names) == 1 and cells.columns[0].ndim > 1
    had_names = schema.width is None
    if cells.has_header and (had_names or all(cells.find(n) is not None for n in schema.inputs)):
        return cells
    if len(cells.names) == len(schema.columns):
        names = list(schema.columns)
    elif not had_names and len(cells.names) in schema.widths:  # a whole file without a header
        names = [f"column_{number + 1}" for number in range(len(cells.names))]
    elif is_stack or [part.kind for part in schema.parts] == ["image"]:
        kinds = " and ".join(dict.fromkeys(f"{part.kind}s" for part in schema.parts))
        raise ValueError(f"The model learned from {kinds}, which X, in its shape, does not hold.")
    else:
        raise ValueError(
            f"X has {len(cells.names)} features, but NeurochaosClassifier is expecting "
            f"{len(schema.columns)} features as input."
        )
    if len(names) > 1 and cells.has_header != had_names:
        warnings.warn(
            "X has feature names, but NeurochaosClassifier was fitted without feature names"
            if cells.has_header
            else "X does not have valid feature names, but NeurochaosClassifier was fitted with "
            "feature names",
            stacklevel=4,
        )
    return replace(cells, names=names, has_header=True)


def label_array(y: Any, n_rows: int, owner: str) -> np.ndarray:
    """``y`` as one label for each row, with no number turned into text on the way."""
    if y is None:
        raise ValueError(f"{owner} requires y to be passed, but the target y is None.")
    if hasattr(y, "to_delayed"):
        y = y.compute()
    if isinstance(y, list | tuple) or hasattr(y, "to_list"):
        labels = np.array(y.to_list() if hasattr(y, "to_list") else y, dtype=object)
    else:
        labels = np.asarray(y)
    if labels.ndim != 1:
        labels = column_or_1d(labels, warn=True)
    if len(labels) != n_rows:
        raise ValueError(f"X and y are inconsistent: {n_rows} rows but {len(labels)} labels.")
    return labels


def every_label(y: Any, n_rows: int, owner: str) -> tuple[np.ndarray, np.ndarray]:
    """The classes and each row's position among them, for a model that needs every label."""
    labels = label_array(y, n_rows, owner)
    if pd.isna(labels).any():
        raise ValueError("y contains NaN or None, but this model needs a label for every row.")
    return number_classes(labels)


def some_labels(y: Any, n_rows: int, marker: Any = None) -> Labels:
    """Literal labels, of which None, NaN, ``pd.NA``, blank text and ``marker`` mean none."""
    labels = label_array(y, n_rows, "NeurochaosClassifier")
    given = ~pd.isna(labels)
    if marker is not None:
        # In an array of text, NumPy has turned the marker into text too.
        given[given] = labels[given] != (str(marker) if labels.dtype.kind == "U" else marker)
    if labels.dtype.kind in "OU":
        given[given] = [
            not isinstance(label, str) or bool(label.strip()) for label in labels[given]
        ]
    codes = np.full(n_rows, UNLABELLED)
    classes, codes[given] = number_classes(labels[given])
    return Labels(classes, codes)


def with_labels(rows: Dataset, y: Any, groups: Any, marker: Any) -> Dataset:
    """The rows with these labels and groups."""
    return with_groups(replace(rows, labels=some_labels(y, len(rows), marker)), groups)


def with_groups(rows: Dataset, groups: Any) -> Dataset:
    """The rows in these groups, if there are any."""
    if groups is None:
        return rows
    names = np.asarray(groups, dtype=object)
    if names.shape != (len(rows),):
        raise ValueError(
            f"groups must have one value for each of {len(rows)} rows; got {names.shape}."
        )
    texts = ["" if pd.isna(name) else str(name).removesuffix(".0") for name in names]
    return rows.with_groups(np.array(texts, dtype=object))


def with_audited(rows: Dataset, audited: Any) -> Dataset:
    """The rows, of which ``audited`` marks some: by positions, by a mask, or True for all."""
    if audited is None:
        return rows
    marks = np.zeros(len(rows), dtype=bool)
    try:
        marks[np.asarray(audited) if np.size(audited) else []] = True
    except IndexError as error:
        raise ValueError(
            f"audited must be positions among the {len(rows):,} rows, a mask of them, or True."
        ) from error
    return replace(rows, audited=marks & rows.labels.given)
