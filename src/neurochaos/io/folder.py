"""A folder of files as a table of `path` and `label`, in which each subfolder is a class."""

import os
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils import limits
from neurochaos._utils.progress import Progress, quietly
from neurochaos._utils.wording import counted, listing
from neurochaos.data.cells import Cells, as_text
from neurochaos.data.schema import Schema
from neurochaos.io.folder_contents import choose_files, describe_endings
from neurochaos.io.formats.delimited import csv_line
from neurochaos.io.formats.opening import natural_order, open_table, parquet_parts
from neurochaos.io.outputs import free_name, open_output
from neurochaos.io.source import Source
from neurochaos.io.table import Added, Block, Hints, Table, spell

PATH, LABEL = "path", "label"
_BLOCK = 500
# Folders of these names divide a data set, and are not classes.
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}
_NO_CLASS = {"unlabelled", "unlabeled"}


class FolderTable(Table):
    """`sheet` is a table with `path` and `label`, such as an earlier output with labels added.

    Its other columns follow those two. Its labels are the ledger's business.
    """

    kind = "folder"

    def __init__(self, path: Path, sheet: Table | None = None) -> None:
        super().__init__(path, Hints())
        passed: Counter[str] = Counter()
        names = list(_walk(path, passed))
        if sheet is not None:  # it may lie among the recordings
            names = [
                n
                for n in names
                if not (n.endswith(sheet.path.name) and sheet.path.samefile(path / n))
            ]
        self.file_type, self.paths = choose_files(path, names)
        self.description = counted(len(self.paths), self.file_type.noun)
        skipped = [f"{passed['hidden']:,} hidden (files or folders)"] if passed else []
        if others := sorted(set(names) - set(self.paths)):
            skipped.append(f"{counted(len(others), 'other file')} ({describe_endings(others)})")
        if skipped:
            self.notes.append(f"Skipped {' and '.join(skipped)}.")
        tops = {name.partition("/")[0].lower() for name in self.paths if "/" in name} - _NO_CLASS
        self._is_split = bool(tops) and tops <= _SPLITS and any(n.count("/") > 1 for n in names)
        if self._is_split:
            self.notes.append(f"Took the classes from the subfolders of {listing(sorted(tops))}.")
        self.set_names([PATH, LABEL])
        self._listed: dict[str, list[str]] = {}  # the sheet's rows, by path
        self._by_key = {path_key(name): name for name in self.paths}
        if sheet is not None:
            self._read_sheet(sheet)

    def _read_sheet(self, sheet: Table) -> None:
        order = [sheet.column(PATH), sheet.column(LABEL)]
        order += [i for i in range(len(sheet.names)) if i not in order]
        self.set_names([PATH, LABEL, *(sheet.names[i] for i in order[2:])])
        for block in sheet.blocks():
            columns = [as_text(block.columns[i]) for i in order]
            for line, *row in zip(block.lines, *columns, strict=True):
                earlier = self._listed.setdefault(path_key(row[0]), row)
                if earlier[1].strip() != row[1].strip():
                    raise ValueError(
                        f"{sheet.place.capitalize()} {line} of {sheet.path} lists {row[0]} again "
                        "with another label: keep one of the two."
                    )
        if gone := [key for key in self._listed if key not in self._by_key]:
            self.notes.append(f"Listed but not in the folder: {listing(gone)}.")

    def locate(self, cell: str) -> Path:
        return self.path / self._by_key.get(path_key(cell), cell)

    def blocks(self) -> Iterator[Block]:
        paths, seen, width = iter(self.paths), 0, len(self.names)
        while chunk := list(islice(paths, _BLOCK)):
            rows = [
                [path, self._class_of(path), *self._listed.get(path_key(path), [""] * width)[2:]]
                for path in chunk
            ]
            lines = np.arange(seen, seen := seen + len(rows))
            columns = np.array(rows, dtype=object).T
            yield Block(columns, lines, np.full(len(rows), width), done=seen / len(self.paths))

    def _class_of(self, path: str) -> str:
        folders = path.split("/")[:-1]
        if self._is_split and folders and folders[0].lower() in _SPLITS:
            del folders[0]
        return folders[0] if folders and folders[0].lower() not in _NO_CLASS else ""

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        with open_output(target) as file:
            for row in self._rows(answers):
                line = csv_line([cell for i, cell in enumerate(row) if i not in drop])
                file.write(line.encode(errors="replace"))

    def _rows(self, answers: Iterable[tuple[Block, Added]]) -> Iterator[list[Any]]:
        for number, (block, added) in enumerate(answers):
            if number == 0:
                yield [*self.names, *added]
            rows = np.column_stack([*block.columns, *(spell(c, _same, "") for c in added.values())])
            for cell, text in block.edits.items():
                rows[cell] = text
            yield from rows.tolist()


class Folder(Source):
    """The files are the one input, and the answers are a CSV."""

    label = LABEL
    inputs = [0]  # noqa: RUF012 - never changed
    most_labelled = limits.LABELLED_FILES

    def __init__(
        self, path: Path, sheet: Table | None = None, progress: Progress = quietly
    ) -> None:
        table = FolderTable(path, sheet)
        super().__init__(table, progress)
        self.sheet = sheet
        self.noun, self._as_cell = table.file_type.noun, table.file_type.as_cell

    @property
    def description(self) -> str:
        return str(self.table.path)

    def place(self, block: Block, row: int) -> str:
        return str(block.columns[0][row])

    def cells(self, block: Block, schema: Schema | None = None) -> Cells:
        cells, inputs = super().cells(block), schema.inputs if schema else [PATH]
        if len(inputs) > 1:
            raise ValueError("The model learned from a table, so it needs a table.")
        files = np.full(len(block), "", dtype=object)
        for row, path in enumerate(block.columns[0]):
            try:
                files[row] = self._as_cell(self.table.path / path)
            except ValueError as error:
                cells.report(0, [row], str(error), vital=True)
        cells.names, cells.columns, cells.folder = inputs, [files], Path()
        return cells

    def default_output(self) -> Path:
        return free_name(self.table.path, extension=".csv")

    def check_output(self, target: Path) -> None:
        if target.is_dir() or target.suffix.lower() not in ("", ".csv", ".txt"):
            raise ValueError(f"The answers for a folder are a CSV file, which {target} is not.")


def open_source(
    path: Path, hints: Hints | None = None, sheet: Path | None = None, progress: Progress = quietly
) -> Source:
    """A table, or a folder of files with perhaps a `sheet` of their labels."""
    if path.is_dir() and not parquet_parts(path):
        return Folder(path, open_table(sheet, hints) if sheet else None, progress)
    if sheet:
        raise ValueError("--labels is for a folder of files: name a table's column with --label.")
    return Source(open_table(path, hints), progress)


def _walk(
    folder: Path, passed: Counter[str], prefix: str = "", above: frozenset[Path] = frozenset()
) -> Iterator[str]:
    """The path of each file from `folder`, in order. Hidden ones are counted in `passed`."""
    real = folder.resolve()
    if real in above:  # a link to a folder that contains it
        return
    with os.scandir(folder) as entries:
        is_folder = {entry.name: entry.is_dir() for entry in entries}
    for name in sorted(is_folder, key=natural_order):
        if name.startswith(".") or name == "__MACOSX":
            passed["hidden"] += 1
        elif is_folder[name]:
            yield from _walk(folder / name, passed, f"{prefix}{name}/", above | {real})
        else:
            yield prefix + name


def path_key(path: str) -> str:
    """What a path shares with itself after a trip through a spreadsheet or another system."""
    text = unicodedata.normalize("NFC", path).replace("\\", "/").strip()
    return text.removeprefix("'").removeprefix("./").encode(errors="replace").decode()


def _same(value: Any) -> Any:
    return value
