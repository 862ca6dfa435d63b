"""A table as examples to learn from, and as a file to write answers into."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import distinct, tidy
from neurochaos.io.added import ANSWERS, SUGGESTED, find_added, new_name, parse_name
from neurochaos.io.columns import CATEGORIES, NUMBERS, find_roles
from neurochaos.io.formats import is_parquet_name, kind_of_name
from neurochaos.io.inputs import InputReader
from neurochaos.io.labels import guess_label_column, has_label, read_labels
from neurochaos.io.outputs import free_name
from neurochaos.io.recipe import Answer, Choices, Examples, Recipe, Track, untracked
from neurochaos.io.sampling import Sample, take_sample
from neurochaos.io.table import Added, Block, Table


class TableData:
    """The table side of every command; `ImageData` is the same for a folder of images."""

    noun = "row"

    def __init__(self, table: Table, track: Track = untracked) -> None:
        self.table, self.track = table, track
        self.description = f"{table.path} ({table.description})"
        self.held: list[Block] = []  # the file's blocks, if `examples` took all their rows
        self.whole: Examples | None = None

    def default_output(self) -> Path:
        """Where the answers go unless the user says."""
        return free_name(self.table.path)

    def check_output(self, target: Path) -> None:
        """Refuse a name that promises another format, or a folder that is not ours to replace."""
        path = self.table.path
        if path.is_dir() and target.resolve().is_relative_to(path.resolve()):
            raise ValueError(f"{target} would become part of the data set: name a folder outside.")
        if target.is_dir():
            files = (file for file in target.rglob("*") if not file.is_dir())
            if not path.is_dir() or not all(map(is_parquet_name, files)):
                raise ValueError(f"{target} is a folder that holds other things: name another.")
        if kind_of_name(target) not in (None, self.table.kind, kind_of_name(path)):
            raise ValueError(
                f"The output has the format of the input, so {target.name} would be misnamed: "
                f"end it as {path.name} ends."
            )

    def examples(self, choices: Choices, recipe: Recipe | None = None) -> Examples:
        """Read the rows to learn from; by `recipe` if a model exists already."""
        table = self.table
        named = {table.column(name): "--ignore" for name in choices.ignore}
        group = None if choices.group is None else table.column(choices.group)
        if group is not None:
            named[group] = "--group"
        label, sample = self._sample(choices, recipe, named)
        block = sample.block
        notes = [f"Read {counted(sample.total, 'row')} from {self.description}."]
        if len(block) < sample.total:
            notes.append(
                f"The file is large: took its labelled rows and a random sample of the rest, "
                f"{len(block):,} rows in all."
            )
        cells = np.full(len(block), "", dtype=object) if label is None else block.columns[label]
        y, spellings = read_labels(cells, choices.unlabelled, choices.known)
        if recipe is None:
            recipe, choice_notes = self._choose_inputs(sample, label, named, choices)
            notes += choice_notes
        reader = InputReader(table, recipe)
        X = reader.read(block)
        places = [f"{table.place} {line}" for line in block.lines.tolist()]
        groups = None if group is None else read_groups(block.columns[group])
        problems = reader.notes()
        examples = Examples(X, y, groups, sample.rows, places, recipe, notes + spellings, problems)
        self.held, self.whole = sample.blocks, examples if sample.blocks else None
        return examples

    def _sample(
        self, choices: Choices, recipe: Recipe | None, named: Collection[int]
    ) -> tuple[int | None, Sample]:
        """The label column, and the rows that it selects."""
        table, width = self.table, len(self.table.names)
        table.head  # noqa: B018 - refuses a table with no rows
        name = choices.label or (recipe.label if recipe else None)
        if name is None:
            sample = take_sample(self.track(table.blocks(), "Reading"), width)
            skip = {*named, *find_added(table.names, sample.block)}
            label = guess_label_column(table, sample.block, skip, choices.may_be_new)
            if label is None or len(sample.block) == sample.total:
                return label, sample
        elif choices.may_be_new and table.find(name) is None and not name.isdecimal():
            return None, take_sample(self.track(table.blocks(), "Reading"), width)
        else:
            label = table.column(name)
        return label, take_sample(
            self.track(table.blocks(), "Reading"),
            width,
            lambda b: has_label(b.columns[label], choices.unlabelled),
        )

    def _choose_inputs(
        self, sample: Sample, label: int | None, named: dict[int, str], choices: Choices
    ) -> tuple[Recipe, list[str]]:
        table, names = self.table, self.table.names
        use = {table.column(name) for name in choices.use}
        label_name = names[label] if label is not None else choices.label
        if label_name is None:
            label_name = "label" if table.find("label") is None else "new_label"
        reasons = dict.fromkeys(find_added(names, sample.block), "added by an earlier run")
        for position, name in enumerate(names):  # they would give the answer away
            if parse_name(name) == (label_name, "predicted") and position not in use:
                reasons.setdefault(position, "predictions")
        reasons |= named
        skip = {*reasons} if label is None else {*reasons, label}
        roles = find_roles(table, sample.block, sample.rows, skip, use)
        left_out = defaultdict(list)
        for position, reason in reasons.items():
            left_out[reason].append(names[position])
        kinds: dict[str, list[str]] = {NUMBERS: [], CATEGORIES: []}
        for position, role in roles.items():
            if role.kind == CATEGORIES and choices.complete:
                left_out["the paper's method takes only numbers"].append(names[position])
            else:
                (kinds if role.kind in kinds else left_out)[role.kind].append(names[position])
        omitted = "; ".join(f"{listing(group)} ({why})" for why, group in left_out.items())
        inputs = kinds[NUMBERS] + kinds[CATEGORIES]
        if not inputs:
            raise ValueError(
                f"{self.description} has no column to learn from"
                + (f": left out {omitted}; --use takes one back." if omitted else ".")
            )
        recipe = Recipe(
            label_name,
            inputs,
            kinds[CATEGORIES],
            {
                names[i]: role.unit
                for i, role in roles.items()
                if role.unit and role.kind == NUMBERS
            },
            None if table.has_header else len(names),
            choices.complete,
        )
        used = "; ".join(f"{listing(group)} ({kind})" for kind, group in kinds.items() if group)
        notes = [f"Using {counted(len(inputs), 'column')}: {used}."]
        return recipe, notes + [f"Left out: {omitted}."] * bool(omitted)

    def write(
        self,
        target: Path | None,
        recipe: Recipe,
        answer: Answer,
        classes: Collection[str] = (),
        kinds: Collection[str] = ANSWERS,
    ) -> list[str]:
        """Write the table with our columns, in place of earlier ones of these `kinds`."""
        table = self.table
        drop = stale_columns(table, recipe, classes, kinds)
        reader = InputReader(table, recipe)
        whole = self.whole if self.whole and self.whole.recipe is recipe else None
        known = answer(whole.X, whole.rows) if whole else {}  # and the file need not be read again

        def answer_block(block: Block, rows: np.ndarray) -> Added:
            if whole:
                return {kind: column[rows] for kind, column in known.items()}
            return answer(reader.read(block), rows)

        blocks = self.track(self.held if whole else table.blocks(), "Writing")
        table.write(target, with_answers(table, recipe, blocks, answer_block, drop), drop)
        notes = whole.problems.copy() if whole else reader.notes()
        if drop:
            notes.append(f"Replaced {listing(table.names[i] for i in drop)} from an earlier run.")
        if not table.has_header:
            notes.append("Added a header, so that the new columns have names.")
        return notes


def stale_columns(
    table: Table, recipe: Recipe, classes: Collection[str], kinds: Collection[str] = ANSWERS
) -> list[int]:
    """The columns of an earlier run that new ones of these kinds replace."""
    ours = {(recipe.label, kind) for kind in kinds}
    added = find_added(table.names, table.head, classes)
    return [position for position in added if parse_name(table.names[position]) in ours]


def with_answers(
    table: Table,
    recipe: Recipe,
    blocks: Iterable[Block],
    answer: Callable[[Block, np.ndarray], Added],
    drop: Collection[int],
) -> Iterator[tuple[Block, Added]]:
    """Each block with its answers, under the names that they will have in the output."""
    label, seen = recipe.label, 0
    taken = {name for position, name in enumerate(table.names) if position not in drop}
    for block in blocks:
        answers = answer(block, np.arange(seen, seen := seen + len(block)))
        added = {new_name(label, kind, taken): column for kind, column in answers.items()}
        if SUGGESTED in answers and table.find(label) is None:  # somewhere to write the labels
            added = {label: pd.Categorical([None] * len(block))} | added
        yield block, added


def read_groups(column: np.ndarray) -> np.ndarray:
    """Each row's group, or None."""
    codes, cells = distinct(column)
    return np.array([tidy(cell) or None for cell in cells], dtype=object)[codes]
