"""Tell what a path holds, by its first bytes before its name, and open it."""

import os
import re
from pathlib import Path

from neurochaos.data.images import IMAGE_ENDINGS
from neurochaos.data.sounds import SOUND_ENDINGS
from neurochaos.io.formats.delimited import TextTable
from neurochaos.io.layout.samples_in_columns import right_way_round
from neurochaos.io.table import Hints, Table

_KINDS = {
    "text": (".csv", ".tsv", ".txt", ".tab", ".data"),
    "workbook": (".xlsx", ".xlsm", ".xls", ".ods"),
    "parquet": (".parquet", ".pq"),
    "arff": (".arff",),
}
_BOOKKEEPING = (".", "_")  # how the names start that readers of a data set pass over
_STRAYS = 5  # other files, such as a README, that a data set may have beside its parts


def kind_of_name(path: Path) -> str | None:
    """The format that a file's name promises."""
    name = path.name.lower().removesuffix(".gz")
    return next((kind for kind, endings in _KINDS.items() if name.endswith(endings)), None)


def is_parquet_name(path: Path) -> bool:
    """Whether this is a part of a Parquet data set. Hive gives its parts no ending."""
    if path.name.startswith(_BOOKKEEPING):
        return False
    if kind_of_name(path) == "parquet":
        return True
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"


def parquet_parts(folder: Path) -> list[Path]:
    """The files of a Parquet data set; none if the folder turns out to hold something else."""
    parts: list[Path] = []
    visited, total = {folder.resolve()}, 0
    for root, folders, names in os.walk(folder, followlinks=True):
        # A link may lead back to a folder that was read.
        real = {Path(root, name).resolve(): name for name in sorted(folders, reverse=True)}
        folders[:] = [
            name
            for target, name in real.items()
            if target not in visited and not name.startswith(_BOOKKEEPING)
        ]
        visited.update(Path(root, name).resolve() for name in folders)
        files = [Path(root, name) for name in names if not name.startswith(_BOOKKEEPING)]
        if len(files) > _STRAYS and not any(map(is_parquet_name, files[:50])):
            return []
        parts += filter(is_parquet_name, files)
        total += len(files)
    return sorted(parts, key=natural_order) if total <= 2 * len(parts) + _STRAYS else []


def natural_order(name: object) -> str:
    """A sort key that puts `part.2` before `part.10`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(name)) + f"\0{name}"


def open_table(path: Path, hints: Hints | None = None) -> Table:
    """Open a table in any of our formats. Each format's library is imported only if needed."""
    hints = hints or Hints()
    if path.is_dir():
        return _open_parquet(path, hints, parquet_parts(path))
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a plain file, and must be read twice: save it first.")
    with path.open("rb") as file:
        start = file.read(4096)
    if start.startswith(b"PK\x03\x04"):
        from neurochaos.io.formats.workbook import WorkbookTable

        return right_way_round(WorkbookTable(path, hints))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"{path} is an old or locked Excel file: save it as plain .xlsx or CSV.")
    if path.suffix.lower() in (*IMAGE_ENDINGS, *SOUND_ENDINGS):
        noun = "image" if path.suffix.lower() in IMAGE_ENDINGS else "sound"
        raise ValueError(f"{path} is one {noun}: name the folder that holds the {noun}s.")
    if start.startswith(b"PAR1") and (b"\0" in start or kind_of_name(path) == "parquet"):
        return _open_parquet(path, hints, [path])
    if start and kind_of_name(path) == "parquet":
        raise ValueError(f"{path} is damaged or is not a Parquet file.")
    if kind_of_name(path) == "arff" or re.search(rb"(?im)^@attribute\s", start):
        from neurochaos.io.formats.arff import ArffTable

        return ArffTable(path, hints)
    return right_way_round(TextTable(path, hints))


def _open_parquet(path: Path, hints: Hints, parts: list[Path]) -> Table:
    try:
        from neurochaos.io.formats.parquet import ParquetTable
    except ImportError as error:
        raise ValueError(f"{path} is Parquet, which needs pyarrow: pip install pyarrow.") from error
    return ParquetTable(path, hints, parts)
