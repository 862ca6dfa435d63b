"""Tell what a path holds, by its name and its first bytes, and open it."""

import os
import re
from pathlib import Path

from neurochaos.io.formats import endings
from neurochaos.io.formats.delimited import TextTable
from neurochaos.io.formats.endings import Format, ending_of, format_of_name, format_of_text
from neurochaos.io.formats.text_file import TextFile
from neurochaos.io.layout.samples_in_columns import right_way_round
from neurochaos.io.table import Hints, Table

_BOOKKEEPING = (".", "_")  # how the names start that readers of a data set pass over
_STRAYS = 5  # other files, such as a README, that a data set may have beside its parts


def kind_of_name(path: Path) -> str | None:
    """The name of the format that a file's name promises."""
    promised = format_of_name(path)
    return promised.name if promised else None


def is_parquet_name(path: Path) -> bool:
    """Whether this is a part of a Parquet data set. Hive gives its parts no ending."""
    if path.name.startswith(_BOOKKEEPING):
        return False
    if format_of_name(path) is endings.PARQUET:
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
    promised = format_of_name(path)
    _refuse_if_foreign(path, promised)
    if start.startswith(b"PK\x03\x04"):
        from neurochaos.io.formats.workbook import WorkbookTable

        return right_way_round(WorkbookTable(path, hints))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise ValueError(f"{path} is an old or locked Excel file: save it as plain .xlsx or CSV.")
    if start.startswith(b"PAR1") and (b"\0" in start or promised is endings.PARQUET):
        return _open_parquet(path, hints, [path])
    if start and promised is endings.PARQUET:
        raise ValueError(f"{path} is damaged or is not a Parquet file.")
    return _open_text(path, hints, promised)


def _open_text(path: Path, hints: Hints, promised: Format | None) -> Table:
    file, found = TextFile(path, hints.encoding), promised
    if promised in (None, endings.DELIMITED, endings.WORKBOOK) and not hints.separator:
        found = format_of_text(file.first_characters()) or promised
        _refuse_if_foreign(path, found)
    if found is endings.ARFF:
        from neurochaos.io.formats.arff import ArffTable

        return ArffTable(path, hints, file)
    if found is endings.JSON_LINES:
        from neurochaos.io.formats.json_lines import JsonLinesTable

        return JsonLinesTable(path, hints, file)
    if found is endings.RIS:
        from neurochaos.io.formats.ris import RisTable

        return RisTable(path, hints, file)
    if found or hints.separator or not ending_of(path):
        return right_way_round(TextTable(path, hints, file))

    # Instruments give their tables endings of their own, and so do formats that we never heard of.
    unknown = (
        f"{path} is a {ending_of(path)} file, which is no format that we read, and is not plainly "
        "a table: export it as CSV, or name what stands between its cells with --separator."
    )
    try:
        table = TextTable(path, hints, file)
        is_table = table.is_plainly_a_table()
    except ValueError as error:
        raise ValueError(f"{unknown} {error}") from error
    if not is_table:
        raise ValueError(unknown)
    return right_way_round(table)


def _refuse_if_foreign(path: Path, found: Format | None) -> None:
    if found and found.cure:
        raise ValueError(f"{path} is {found.name}, which is not read as a table: {found.cure}.")


def _open_parquet(path: Path, hints: Hints, parts: list[Path]) -> Table:
    try:
        from neurochaos.io.formats.parquet import ParquetTable
    except ImportError as error:
        raise ValueError(f"{path} is Parquet, which needs pyarrow: pip install pyarrow.") from error
    return ParquetTable(path, hints, parts)
