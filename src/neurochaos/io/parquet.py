"""A Parquet file, or a folder of them. Every column goes back with its own type."""

from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from neurochaos._utils import limits
from neurochaos._utils.atomic import atomic_folder
from neurochaos.io.outputs import open_output
from neurochaos.io.table import Added, Block, Hints, Table


class ParquetTable(Table):
    """The `source` of each block is its file and its record batch.

    `parts` are the files to read: `path` itself, or some of those under the folder `path`.
    """

    kind = "parquet"
    place = "row"
    description = "Parquet"

    def __init__(self, path: Path, hints: Hints, parts: list[Path]) -> None:
        super().__init__(path, hints)
        self.parts = parts
        with _open(parts[0]) as file:
            self.schema = file.schema_arrow
        self.keys = [key for key in self._partition(parts[0]) if key not in self.schema.names]
        self.set_names([*self.schema.names, *self.keys])
        self.categorical = {i for i, t in enumerate(self.schema.types) if pa.types.is_dictionary(t)}

    def _partition(self, part: Path) -> dict[str, str]:
        """The columns that a data set keeps in folder names such as `site=north`."""
        folders = [unquote(name).partition("=") for name in part.relative_to(self.path).parts[:-1]]
        empty = "__HIVE_DEFAULT_PARTITION__"
        return {key: value.replace(empty, "") for key, equals, value in folders if equals}

    def blocks(self) -> Iterator[Block]:
        width, seen = len(self.names), 0
        # Numbers take a fraction of the memory of text, so blocks can be longer.
        size = min(2 * limits.block_rows(width), limits.BLOCK_ROWS)
        for number, part in enumerate(self.parts):
            keys = self._partition(part)
            with _open(part) as file:
                if file.schema_arrow.names != self.schema.names:
                    raise ValueError(f"{part} does not have the same columns as {self.parts[0]}.")
                total, read = file.metadata.num_rows, 0
                for batch in _batches(file, size):
                    count = batch.num_rows
                    columns = [_values(column) for column in batch.columns]
                    columns += [np.full(count, keys.get(key, ""), object) for key in self.keys]
                    lines = np.arange(seen + 1, seen + count + 1)
                    seen, read = seen + count, read + count
                    done = (number + read / max(total, 1)) / len(self.parts)
                    yield Block(columns, lines, np.full(count, width), [], done, (part, batch))

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        if target is None or not self.path.is_dir():
            self.write_part(target, answers, drop)
            return
        with atomic_folder(target) as folder:
            for part, group in groupby(answers, key=lambda answer: answer[0].source[0]):
                output = folder / part.relative_to(self.path)
                output.parent.mkdir(parents=True, exist_ok=True)
                self.write_part(output, group, drop)

    def write_part(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        """Write blocks to one file."""
        batches = (_extend(block.source[1], added, drop) for block, added in answers)
        first = next(batches)
        with (
            open_output(target) as file,
            pq.ParquetWriter(file, first.schema) as writer,
            ThreadPoolExecutor(1) as pool,
        ):
            writing = pool.submit(writer.write_batch, first)
            for batch in batches:  # each is answered while the one before is written
                writing.result()
                writing = pool.submit(writer.write_batch, batch)
            writing.result()


def _open(path: Path) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(path, buffer_size=1 << 16, pre_buffer=False)
    except (pa.ArrowException, OSError) as error:
        raise ValueError(f"{path} is damaged or is not a Parquet file ({error}).") from error


def _batches(file: pq.ParquetFile, size: int) -> Iterator[pa.RecordBatch]:
    if not file.metadata.num_rows:
        yield pa.RecordBatch.from_pylist([], schema=file.schema_arrow)
    for group in range(file.num_row_groups):  # one reader for all would keep what it has read
        yield from file.iter_batches(size, row_groups=[group], use_threads=False)


def _values(column: pa.Array) -> np.ndarray:
    kind = column.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind):
        with suppress(pa.ArrowInvalid):  # an integer that no float holds is safe as text
            exact = column.cast(pa.float64()) if pa.types.is_integer(kind) else column
            return exact.to_numpy(zero_copy_only=False)
    try:
        texts = pc.fill_null(column.cast(pa.large_string()), "").dictionary_encode()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        return np.full(len(column), "", dtype=object)
    return texts.dictionary.to_numpy(zero_copy_only=False)[texts.indices.to_numpy()]


def _extend(batch: pa.RecordBatch, added: Added, drop: Collection[int]) -> pa.RecordBatch:
    kept = [i for i in range(batch.num_columns) if i not in drop]
    fields, arrays = [batch.schema.field(i) for i in kept], [batch.column(i) for i in kept]
    types = {field.name: field.type for field in fields}
    for name, column in added.items():
        array = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(array.type):
            labels = types.get(name.rpartition("_predicted")[0], pa.string())
            array = _like_labels(array.dictionary.cast(pa.string()), labels).take(array.indices)
        fields.append(pa.field(name, array.type))
        arrays.append(array)
    return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields, batch.schema.metadata))


def _like_labels(classes: pa.Array, labels: pa.DataType) -> pa.Array:
    """Classes in the type of the label column, so that the two can be compared."""
    if pa.types.is_integer(labels) or pa.types.is_floating(labels) or pa.types.is_boolean(labels):
        with suppress(pa.ArrowException):
            if classes.cast(labels).cast(pa.string()).equals(classes):
                return classes.cast(labels)
    return classes
