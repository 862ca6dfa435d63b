"""Read the rows of a file that a model learns from, with their labels and groups."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neurochaos._utils.wording import counted
from neurochaos.data.cells import Cells, as_text
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import (
    Labels,
    has_label,
)
from neurochaos.data.options import Options
from neurochaos.data.spelling import is_missing
from neurochaos.data.tag_cells import TagSpelling
from neurochaos.encoders.reading import read_dataset
from neurochaos.io.sampling import Sample, take_sample
from neurochaos.io.source import Problems, Source
from neurochaos.io.table import HOLDS_MANY, Block
from neurochaos.model.classifier import Classifier
from neurochaos.model.published_reading import read_for_the_paper
from neurochaos.project.added_columns import AddedColumns
from neurochaos.project.choices import (
    Choices,
    choice_notes,
    choose_inputs,
    describe_kind,
    reserved_columns,
)
from neurochaos.project.coding import Coding
from neurochaos.project.label_column import guess_label_column

_PLACEHOLDERS = {"unknown", "unlabelled", "unlabeled", "tbd", "todo"}


@dataclass(frozen=True, eq=False)
class Reading:
    """The rows that were read from a file, which may hold more.

    `dataset`, `block` and `rows` have the same rows: their values, their cells, and their
    positions in the file. Rows that could not be read are not among them.
    """

    dataset: Dataset
    block: Block
    rows: np.ndarray
    total: int
    label: str  # the name of the label column, which the file need not have yet
    left_out: dict[str, str]  # the columns that are no inputs, with the reasons
    notes: list[str]  # what was read, in sentences
    problems: Problems
    whole: list[Block]  # the file's own blocks, if every row of it was taken
    taken: np.ndarray  # the positions of the rows, and of those that could not be read
    spelling: TagSpelling | None  # of the file's own labels, if they are tags

    def has_rows(self, positions: Collection[int]) -> bool:
        return bool(np.isin(list(positions), self.taken).all())


def read_file(
    source: Source,
    choices: Choices,
    options: Options,
    added: AddedColumns,
    coding_of: Callable[[str], Coding],
    classes: Collection[str] = (),
    model: Classifier | None = None,
    wanted: Collection[int] = (),
) -> Reading:
    """Read the labelled rows, the `wanted` ones and a sample of the rest, perhaps for a `model`.

    `coding_of` is asked once the label column is known. A codebook's `classes` help to find it.
    """
    table = source.table
    label, sample = _sample(source, choices, added, classes, wanted)
    block, position = sample.block, table.find(label)
    cells = np.full(len(block), "", dtype=object) if position is None else block.columns[position]
    coding = coding_of(label)
    spelling = coding.spelling(coding.texts(cells))
    labels = coding.read(cells, spelling)
    notes = [f"Read {counted(sample.total, source.noun)} from {source.description}.", *table.notes]
    if len(block) < sample.total:
        notes.append(
            f"That is many, so the model learns from the labelled {source.noun}s and a random "
            f"sample of the rest, {len(block):,} {source.noun}s in all."
        )

    read: Callable[[Cells], Dataset]
    left_out: dict[str, str]
    if model:
        schema, left_out, read = model.schema, {}, model.read
    else:
        schema, left_out = choose_inputs(
            source, sample, label, labels.given, choices, options, added
        )
        read = partial(read_dataset, schema=schema, options=options)
        if choices.paper:
            read = partial(read_for_the_paper, schema=schema)
        if source.inputs is None:
            notes += choice_notes(schema, left_out)
        else:
            notes.append(f"Using them as {describe_kind(schema.parts[0])}.")
    problems = Problems()
    dataset, readable = source.read(block, schema, read, problems)
    if not readable.any():
        raise ValueError(problems.notes(source)[-1])
    dataset = replace(dataset, labels=labels)
    if choices.group is not None:
        dataset = dataset.with_groups(block.columns[table.column(choices.group)])
    rows = sample.rows
    if not readable.all():
        kept = np.flatnonzero(readable)
        dataset, block, rows = dataset.select(kept), block.take(kept), rows[kept]
    notes += labels.notes + _placeholder_notes(labels)
    if spelling and np.mean(as_text(cells) == "[]") > 0.5 and "[]" not in choices.unlabelled:
        notes.append("`[]` says that no tag applies; if it means no label, add --unlabelled '[]'.")
    return Reading(
        dataset,
        block,
        rows,
        sample.total,
        label,
        left_out,
        notes,
        problems,
        sample.blocks,
        sample.rows,
        spelling,
    )


def _placeholder_notes(labels: Labels) -> list[str]:
    return [
        f"{name!r} is a class here; if it means no label, add --unlabelled {name!r}."
        for name in labels.classes
        if (is_missing(name) and name.strip("-")) or name.casefold() in _PLACEHOLDERS
    ]


def _sample(
    source: Source,
    choices: Choices,
    added: AddedColumns,
    classes: Collection[str],
    wanted: Collection[int],
) -> tuple[str, Sample]:
    """The name of the label column, and the rows to learn from."""
    table = source.table
    reserved = reserved_columns(source, choices)

    def take(label: int | None) -> Sample:
        if (
            label is not None
            and table.unused.get(label) == HOLDS_MANY
            and label not in table.list_columns
        ):
            raise ValueError(
                f"Column {table.names[label]!r} of {table.path} holds {HOLDS_MANY}, and a label is "
                "a name or a list of names: name another column with --label."
            )

        def is_labelled(block: Block) -> np.ndarray:
            if label is None:
                return np.zeros(len(block), dtype=bool)
            return has_label(block.columns[label], choices.unlabelled)

        blocks = source.progress(table.blocks(), "Reading")
        return take_sample(blocks, len(table.names), is_labelled, wanted, source.most_labelled)

    if name := source.label or choices.label:
        return name, take(table.find(name))
    sample = take(None)
    # A list is no input, but may well be the labels.
    unused = {
        at for at, why in table.unused.items() if why != HOLDS_MANY or at not in table.list_columns
    }
    skip = {*reserved, *unused, *added}
    label = guess_label_column(table, sample.block, skip, choices.may_be_new, classes)
    if label is None:
        return ("label" if table.find("label") is None else "new_label"), sample
    return table.names[label], (sample if len(sample.block) == sample.total else take(label))
