"""A Parquet file, or a folder of them. Every column goes back with its own type.

A folder's parts may have any name that does not start with `.` or `_`, and may be links. They may
differ in the order of their columns, lack some, or store them in other types, and then go back with
one common schema. Decimals, dates and durations keep their meaning in any unit.
"""

import copy
import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, groupby
from pathlib import Path
from typing import Any, BinaryIO, Self
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from neurochaos._utils import limits
from neurochaos._utils.atomic import atomic_folder
from neurochaos.data.cells import as_text, objects
from neurochaos.data.tag_cells import says_no_tag, written_list
from neurochaos.data.tag_detection import has_tag_name
from neurochaos.io.layout.header import LABEL_WORDS
from neurochaos.io.outputs import open_output
from neurochaos.io.table import HOLDS_MANY, Added, Block, Hints, Table

_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"  # it would hide the new columns


class ParquetTable(Table):
    """The `source` of each block is its file and its record batch.

    `parts` are the files to read: `path` itself, or some of those under the folder `path`.
    """

    kind = "parquet"
    place = "row"
    description = "Parquet"
    has_lists = True

    def __init__(self, path: Path, hints: Hints, parts: list[Path]) -> None:
        super().__init__(path, hints)
        if not parts:
            raise ValueError(f"{path} holds no Parquet files.")
        self.parts = parts
        # Spark's timestamps hold nanoseconds and also the year 9999, but Arrow's only one of them.
        self.int96_unit = "us" if any(map(_has_far_timestamps, parts)) else "ns"
        schemas = []
        for part in parts:
            with _open(part, self.int96_unit) as file:
                schemas.append(file.schema_arrow)
        self.schema = _common_schema(schemas)
        keys = dict.fromkeys(key for part in parts for key in self._partition(part))
        self.keys = [key for key in keys if key not in self.schema.names]
        self.set_names([*self.schema.names, *self.keys])
        self.categorical = {i for i, t in enumerate(self.schema.types) if pa.types.is_dictionary(t)}
        index = (self.schema.pandas_metadata or {}).get("index_columns", [])
        for position, field in enumerate(self.schema):
            if field.name in index:
                self.unused[position] = "the index of a data frame"
            elif pa.types.is_nested(field.type):
                self.unused[position] = HOLDS_MANY
        self.list_columns = {at for at, field in enumerate(self.schema) if _lists_names(field)}

    def only(self, part: Path) -> Self:
        """One file of the data set, with the columns and types of the whole."""
        table = copy.copy(self)
        table.parts = [part]
        return table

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
            with _open(part, self.int96_unit) as file:
                total, read = file.metadata.num_rows, 0
                for batch in _batches(part, file, size):
                    count, batch = batch.num_rows, self._in_order(batch)
                    columns = [
                        _list_texts(column) if at in self.list_columns else _values(column)
                        for at, column in enumerate(batch.columns)
                    ]
                    columns += [np.full(count, keys.get(key, ""), object) for key in self.keys]
                    lines = np.arange(seen + 1, seen + count + 1)
                    seen, read = seen + count, read + count
                    done = (number + read / max(total, 1)) / len(self.parts)
                    yield Block(columns, lines, np.full(count, width), [], done, (part, batch))

    def _in_order(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """The batch with the data set's columns, of which its own file may lack some."""
        if batch.schema.names == self.schema.names:
            return batch
        present = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns = [present.get(f.name, pa.nulls(batch.num_rows, f.type)) for f in self.schema]
        return pa.RecordBatch.from_arrays(columns, self.schema.names)

    def write(
        self, target: Path | None, answers: Iterable[tuple[Block, Added]], drop: Collection[int]
    ) -> None:
        if target is None or not self.path.is_dir():
            self.write_part(target, answers, drop)
            return
        fields, written = list(self.schema), {}
        with atomic_folder(target) as folder:
            for part, group in groupby(answers, key=lambda answer: answer[0].source[0]):
                output = folder / part.relative_to(self.path)
                output.parent.mkdir(parents=True, exist_ok=True)
                schema = written[output] = self.write_part(output, group, drop, fields)
            for output in (output for output, used in written.items() if used != schema):
                with _open(output, self.int96_unit) as file:  # a later file has widened a column
                    earlier = file.read()
                with open_output(output) as file:
                    self._write(file, iter([_widened(earlier, schema)]))

    def write_part(
        self,
        target: Path | None,
        answers: Iterable[tuple[Block, Added]],
        drop: Collection[int],
        fields: list[pa.Field] | None = None,
    ) -> pa.Schema:
        """Write blocks to one file. A label that its column cannot hold widens it in `fields`."""
        fields = fields or list(self.schema)
        with open_output(target) as file:
            return self._write(file, (self._output(*answer, drop, fields) for answer in answers))

    def _write(self, file: BinaryIO, tables: Iterator[pa.Table]) -> pa.Schema:
        first = next(tables)
        with (
            pq.ParquetWriter(file, first.schema, **self._options(first)) as writer,
            ThreadPoolExecutor(1) as pool,
        ):
            writing = pool.submit(writer.write_table, first)
            for table in tables:  # each is answered while the one before is written
                writing.result()
                if table.schema != first.schema:
                    break
                writing = pool.submit(writer.write_table, table)
            else:
                writing.result()
                return first.schema
        # A column was widened to text, so the rows before must be written again.
        earlier = pq.ParquetFile(file, coerce_int96_timestamp_unit=self.int96_unit).read()
        file.seek(0)
        file.truncate()
        return self._write(file, chain([_widened(earlier, table.schema), table], tables))

    def _options(self, first: pa.Table) -> dict[str, Any]:
        with _open(self.parts[0]) as file:
            keeps_int96 = bool(_int96_columns(file)) and self.int96_unit == "ns"
        # A dictionary of measurements takes most of the time of writing, and is then thrown away.
        repeating = [
            name
            for name, column in zip(first.column_names, first.columns, strict=True)
            if not pa.types.is_floating(column.type)
            or 2 * len(np.unique(column[:5000].to_numpy())) < len(column[:5000])
        ]
        return {"use_dictionary": repeating, "use_deprecated_int96_timestamps": keeps_int96}

    def _output(
        self, block: Block, added: Added, drop: Collection[int], fields: list[pa.Field]
    ) -> pa.Table:
        """A block's rows as they are to be written."""
        columns = block.source[1].columns
        for position in {column for _, column in block.edits}:
            if position >= len(fields):
                raise ValueError(
                    f"{self.names[position]!r} is kept in the names of the folders of {self.path}, "
                    "and cannot be changed: save the data set as one file."
                )
            texts = {row: text for (row, column), text in block.edits.items() if column == position}
            columns[position] = _edited(_cast(columns[position], fields[position].type), texts)
            fields[position] = pa.field(fields[position].name, columns[position].type)
        kept = [i for i in range(len(fields)) if i not in drop]
        arrays = [_cast(columns[i], fields[i].type) for i in kept]
        output = [fields[i] for i in kept]
        for name, column in added.items():
            array = pa.array(column, from_pandas=True)
            if pa.types.is_dictionary(array.type):
                labels = self.answered_column(name)
                arrow_type = fields[labels].type if labels in kept else pa.string()
                texts = array.dictionary.cast(pa.string())
                if labels not in kept and _are_lists(texts):
                    arrow_type = pa.list_(pa.string())
                array = _typed(texts, arrow_type).take(array.indices)
            output.append(pa.field(name, array.type))
            arrays.append(array)
        return pa.Table.from_arrays(arrays, schema=pa.schema(output, self._metadata(drop, fields)))

    def _metadata(self, drop: Collection[int], fields: list[pa.Field]) -> dict[bytes, bytes]:
        """The file's own, less what is no longer true."""
        metadata = {k: v for k, v in (self.schema.metadata or {}).items() if k != _SPARK_SCHEMA}
        if pandas := self.schema.pandas_metadata:
            gone = {f.name for i, f in enumerate(self.schema) if i in drop or f != fields[i]}
            gone -= {name for name in pandas["index_columns"] if isinstance(name, str)}
            pandas["columns"] = [c for c in pandas["columns"] if c.get("field_name") not in gone]
            levels = [level["pandas_type"] for level in pandas.get("column_indexes", [])]
            if levels != ["unicode"]:  # the names may have been integers, but ours are not
                pandas["column_indexes"] = []
            metadata[b"pandas"] = json.dumps(pandas).encode()
        return metadata


def _open(path: Path, int96_unit: str = "ns") -> pq.ParquetFile:
    try:
        return pq.ParquetFile(
            path, buffer_size=1 << 16, pre_buffer=False, coerce_int96_timestamp_unit=int96_unit
        )
    except (pa.ArrowException, OSError) as error:
        raise _damaged(path, error) from error


def _damaged(path: Path, error: Exception) -> ValueError:
    return ValueError(f"{path} is damaged or is not a Parquet file ({str(error).strip()}).")


def _int96_columns(file: pq.ParquetFile) -> list[str]:
    return [column.path for column in file.schema if column.physical_type == "INT96"]


def _has_far_timestamps(part: Path) -> bool:
    """Whether the file has a time that a count of nanoseconds since 1970 cannot reach."""
    with _open(part, "us") as coarse, _open(part, "ns") as fine:
        if not (columns := _int96_columns(coarse)):
            return False
        pairs = zip(*(file.iter_batches(columns=columns) for file in (coarse, fine)), strict=True)
        try:
            for in_microseconds, in_nanoseconds in pairs:
                in_microseconds.cast(in_nanoseconds.schema)
        except pa.ArrowInvalid:
            return True
    return False


def _common_schema(schemas: Sequence[pa.Schema]) -> pa.Schema:
    """Every column of every file, in a type that holds it in all of them."""
    if all(schema == schemas[0] for schema in schemas):
        return schemas[0]
    types_by_name: dict[str, dict[pa.DataType, None]] = {}
    for field in chain.from_iterable(schemas):
        types_by_name.setdefault(field.name, {})[field.type] = None
    fields = []
    for name, types in types_by_name.items():
        alternatives = [pa.schema([(name, arrow_type)]) for arrow_type in types]
        try:
            fields.append(pa.unify_schemas(alternatives, promote_options="permissive")[0])
        except pa.ArrowException:
            fields.append(pa.field(name, pa.string()))
    return pa.schema(fields, schemas[0].metadata)


def _batches(part: Path, file: pq.ParquetFile, size: int) -> Iterator[pa.RecordBatch]:
    if not file.metadata.num_rows:
        yield pa.RecordBatch.from_pylist([], schema=file.schema_arrow)
    try:
        for group in range(file.num_row_groups):  # one reader for all would keep what it has read
            yield from file.iter_batches(size, row_groups=[group], use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise _damaged(part, error) from error


def _values(column: pa.Array) -> np.ndarray:
    arrow_type = column.type
    if (
        pa.types.is_floating(arrow_type)
        or pa.types.is_timestamp(arrow_type)
        or pa.types.is_duration(arrow_type)
    ):
        return column.to_numpy(zero_copy_only=False)
    if pa.types.is_date(arrow_type):
        return column.cast(pa.date32()).to_numpy(zero_copy_only=False)
    if pa.types.is_decimal(arrow_type) and arrow_type.scale:
        # By way of text, to get the nearest float.
        return _values(column.cast(pa.string()).cast(pa.float64()))
    if pa.types.is_integer(arrow_type) or pa.types.is_decimal(arrow_type):
        with suppress(pa.ArrowInvalid):  # an integer that no float holds is safe as text
            return _values(column.cast(pa.int64()).cast(pa.float64()))
    if column.null_count == len(column):
        return np.full(len(column), "", dtype=object)
    try:
        texts = pc.fill_null(column.cast(pa.large_string()), "").dictionary_encode()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, records and raw bytes
        return np.full(len(column), "", dtype=object)
    return texts.dictionary.to_numpy(zero_copy_only=False)[texts.indices.to_numpy()]


def _is_list(arrow_type: pa.DataType) -> bool:
    return bool(pa.types.is_list(arrow_type) or pa.types.is_large_list(arrow_type))


def _lists_names(field: pa.Field) -> bool:
    """Whether a column could list tags. Long lists of numbers are slow to spell, and seldom do."""
    if not _is_list(field.type):
        return False
    items, name = field.type.value_type, field.name.removesuffix("_predicted")
    if pa.types.is_integer(items):
        return has_tag_name(name) or name.casefold() in LABEL_WORDS
    return items in (pa.string(), pa.large_string(), pa.null())


def _list_texts(column: pa.Array) -> np.ndarray:
    """Lists as JSON text. Each different one is spelled once."""
    joined = pc.binary_join(column.cast(pa.list_(pa.string())), "\x1f").dictionary_encode()
    different: list[str] = joined.dictionary.to_pylist()
    lists = (list(filter(None, text.split("\x1f"))) for text in different)
    texts = objects([*(json.dumps(items, ensure_ascii=False) for items in lists), ""])
    return texts[pc.fill_null(joined.indices, -1).to_numpy()]


def _are_lists(texts: pa.Array) -> bool:
    found = texts.to_pylist()
    return bool(found) and all(text == "[]" or text.startswith('["') for text in found)


def _as_lists(texts: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    def items(text: str) -> list[str]:
        return written_list(text) or ([] if says_no_tag(text) else [text])

    lists = pa.array([text and items(text) for text in texts.to_pylist()], pa.list_(pa.string()))
    with suppress(pa.ArrowException):
        return lists.cast(arrow_type)
    return lists


def _cast(column: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    if column.type == arrow_type:
        return column
    if pa.types.is_floating(column.type):  # as text, NaN would become the label `nan`
        column = pa.array(_values(column), from_pandas=True)
    return column.cast(arrow_type)


def _widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    columns = [column.combine_chunks() for column in table.columns]
    return pa.Table.from_arrays(list(map(_cast, columns, schema.types)), schema=schema)


def _typed(texts: pa.Array, arrow_type: pa.DataType) -> pa.Array:
    """Labels in the type of the label column, if they read back the same from it."""
    arrow_type = arrow_type.value_type if pa.types.is_dictionary(arrow_type) else arrow_type
    if _is_list(arrow_type):
        return _as_lists(texts, arrow_type)
    with suppress(pa.ArrowException):
        typed = texts.cast(arrow_type)
        same = pc.utf8_lower(texts) if pa.types.is_boolean(arrow_type) else texts
        if as_text(_values(typed)).tolist() == pc.fill_null(same, "").to_pylist():
            return typed
    return texts


def _edited(column: pa.Array, texts: dict[int, str]) -> pa.Array:
    """The column with these rows changed; as text if its own type cannot hold them."""
    new = _typed(pa.array([text or None for text in texts.values()], pa.string()), column.type)
    rows = np.arange(len(column))
    rows[list(texts)] = len(column) + np.arange(len(texts))
    edited = pa.concat_arrays([_cast(column, new.type), new]).take(rows)
    if pa.types.is_dictionary(column.type) and column.type.value_type == new.type:
        return edited.dictionary_encode().cast(column.type)
    return edited
