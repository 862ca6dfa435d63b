import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from neurochaos.io.formats.opening import open_table

PART = pa.table({"x": [0.5, 1.5], "y": [2.5, 3.5], "kind": ["a", "b"]})


def save_parts(folder, parts):
    for name, part in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(part, folder / name)
    return folder


def test_a_data_set_has_the_rows_that_pyarrow_reads(files, tmp_path):
    unlabelled = PART.set_column(2, "kind", pa.nulls(2))
    parts = {"site=a/0": unlabelled, "site=a/p.parquet.gzip": PART.select(["kind", "y", "x"])}
    parts["site=b/p.parquet"] = PART.set_column(2, "kind", pa.array([np.nan, np.nan]))
    folder = save_parts(tmp_path / "set", parts | {"_temporary/p.parquet": PART})
    (folder / "site=c").symlink_to(save_parts(tmp_path / "far", {"p.parquet": PART}))
    (folder / "site=a/again").symlink_to(folder)
    (folder / "README.md").write_text("Notes")
    assert files.columns(folder)["x"] == ["0.5", "1.5"] * 4
    assert files.columns(folder)["site"] == [*"aaaabbcc"]
    output = files.rewrite(folder)
    written = pl.read_parquet(sorted(path for path in output.rglob("*") if path.is_file()))
    assert written["kind"].to_list() == [None, None, "a", "b"] * 2


def test_declared_types_reach_the_parser(files, tmp_path):
    hour = datetime.timedelta(hours=1)
    original = {
        "conc": [decimal.Decimal("1.125")],
        "size": ["0,5"],
        "fine": pa.array([hour], pa.duration("ns")),
        "coarse": pa.array([hour], pa.duration("us")),
        "day": [datetime.date(2024, 1, 5)],
    }
    block = files.read(save_parts(tmp_path, {"in.parquet": pa.table(original)}) / "in.parquet")[1]
    values = [column[0] for column in block.columns]
    assert values == [1.125, "0,5", *[np.timedelta64(1, "h")] * 2, np.datetime64("2024-01-05")]


def test_pandas_reads_back_its_index_and_its_integer_names(files, tmp_path):
    frame = pd.DataFrame({0: [0.5, 1.5, 2.5], 1: pd.array([1, 2, None], "Int8")}, index=[7, 3, 4])
    frame.to_parquet(path := tmp_path / "in.parquet")
    assert list(open_table(path).unused) == [2]
    written = pd.read_parquet(files.rewrite(path, "1", edits={2: "new"}))
    assert written.to_dict("index")[4] == {"0": 2.5, "1": "new", "1_predicted": "a"}


@pytest.mark.parametrize("time", ["9999-12-31T00:00:00.000001", "2024-01-05T00:00:00.000000001"])
def test_spark_timestamps_go_back_unchanged(files, tmp_path, time):
    original = pa.table({"when": np.array([np.datetime64(time)]), "kind": ["a"]})
    pq.write_table(original, path := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    assert pq.read_table(files.rewrite(path)).select([0, 1]) == original


@pytest.mark.parametrize(
    ("labels", "typed", "expected"),
    [
        (pa.array([1, None], pa.int8()), "3", pa.array([1, None, 1, 3], pa.int8())),
        (pa.array([1, None], pa.int8()), "03", pa.array(["1", None, "1", "03"])),
        (pa.array([1.0, np.nan]), "oak", pa.array(["1", None, "1", "oak"])),
        (pa.array([True, None]), "False", pa.array([True, None, True, False])),
        (pa.nulls(2), "oak", pa.array([None, None, None, "oak"])),
        (pa.array(["a", "b"]), "", pa.array(["a", "b", "a", None])),
        (pa.array(["a", "b"]).dictionary_encode(), "c", pa.array([*"abac"]).dictionary_encode()),
    ],
)
@pytest.mark.parametrize("in_parts", [False, True])
def test_a_typed_label_takes_its_columns_type_or_widens_it(
    files, tmp_path, labels, typed, expected, in_parts
):
    part = PART.set_column(2, "kind", labels)
    path = save_parts(tmp_path / "set", {"0.parquet": part, "1.parquet": part})
    if not in_parts:
        pq.write_table(pq.read_table(path), path := tmp_path / "in.parquet", row_group_size=2)
    written = pq.read_table(files.rewrite(path, edits={3: typed}))["kind"]
    assert (written.type, written.to_pylist()) == (expected.type, expected.to_pylist())


def test_parquet_keeps_every_type(tables):
    original = pa.table(
        {
            "x": pa.array([1.5, None, 2.5, 0.5], pa.float32()),
            "ok": [True, False, None, True],
            "dose": pa.array([5, 7, 5, 5]).dictionary_encode(),
            "id": [2**60 + 1, 2**60 + 2, 3, 4],
            "tags": [[1], [], None, [2, 3]],
            "kind": pa.array([1, None, 2, None], pa.int8()),
        }
    )
    pq.write_table(original, path := tables.folder / "in.parquet", row_group_size=3)
    examples = tables.read(path, "kind")
    assert examples.y.tolist() == ["1", None, "2", None]
    assert sorted(examples.X) == ["dose", "ok", "x"]
    written = pq.read_table(tables.rewrite(tables.rewrite(path, "kind"), answer="2"))
    assert written.select(range(6)).to_pylist() == pq.read_table(path).to_pylist()
    assert written.schema.types[:6] == pq.read_schema(path).types
    assert written.schema.types[6:] == [pa.int8(), pa.float64(), pa.bool_()]
    assert written["kind_predicted"].to_pylist() == [2] * 4
    with pytest.raises(ValueError, match="damaged"):
        tables.open(tables.save(path.read_bytes()[:-9], "cut.parquet"))


def test_a_parquet_data_set_keeps_its_folders(tables):
    data = pa.table({"x": np.arange(8) / 3, "site": ["n", "s"] * 4, "kind": ["a", "b"] * 4})
    pq.write_to_dataset(data, folder := tables.folder / "set", ["site"])
    assert tables.read(folder, "kind").X["site"].tolist() == ["n"] * 4 + ["s"] * 4
    written = pq.read_table(tables.rewrite(folder, "kind")).sort_by("x")
    assert written.select(["x", "site", "kind"]).to_pylist() == data.to_pylist()
    assert written["kind_predicted"].to_pylist() == ["a"] * 8


@pytest.mark.parametrize("labels", [[[0.5, 1.5], [2.5]], [{"name": "a"}, {"name": "b"}]])
def test_vectors_and_records_are_refused_as_labels(tables, tmp_path, labels):
    pq.write_table(PART.set_column(2, "kind", pa.array(labels)), tmp_path / "a.parquet")
    with pytest.raises(ValueError, match=r"'kind' .* holds lists or records"):
        tables.read(tmp_path / "a.parquet", "kind")
