import datetime
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from neurochaos._utils import limits

ROWS = [
    ["x", "count", "when", "note", "kind"],
    [0.1 + 0.2, 2**60 + 1, datetime.datetime(2024, 1, 5), "=1+1", "01"],
    [1.234, 7, datetime.datetime(2024, 1, 6), "#N/A", 1],
    ["#DIV/0!", 9, None, True, None],
    ["2,5", 3, None, None, "NA"],
]


def save_workbook(tables, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    if "Data" in sheets:
        sheet = book["Data"]
        sheet["A2"], sheet["B2"] = repr(0.1 + 0.2), str(2**60 + 1)  # openpyxl would round them
        sheet["A2"].data_type = sheet["B2"].data_type = "n"
        sheet["D2"].data_type = sheet["D3"].data_type = "s"
        sheet["B3"].number_format = "000"
    book.save(path := tables.folder / "in.xlsx")
    return path


def test_a_workbook_keeps_its_values_and_gains_no_formula(tables):
    path = save_workbook(tables, {"Notes": [["Read me"]], "Data": ROWS})
    examples = tables.read(path, "kind")
    np.testing.assert_equal(examples.X["x"].tolist(), [0.1 + 0.2, 1.234, np.nan, 2.5])
    assert examples.y.tolist() == ["01", "1", None, "NA"]
    assert "sheet 'Data'; --sheet can choose 'Notes'" in examples.notes[0]

    sheet = openpyxl.load_workbook(tables.rewrite(tables.rewrite(path, "kind"), answer="=B1"))[
        "Data"
    ]
    assert [list(row[:5]) for row in sheet.values] == ROWS
    assert [row[5:] for row in sheet.values][1:] == [("=B1", 0.5, False)] * 4
    assert [sheet[at].data_type for at in ["D2", "D3", "A4", "F2"]] == ["s", "s", "e", "s"]
    assert sheet["B3"].number_format == "000"


def test_a_sheet_may_be_chosen_and_may_start_anywhere(tables):
    shifted = [[], [None, "Title"], *([None, *row] for row in [["y", "z", "kind"], [1.5, 2, "a"]])]
    path = save_workbook(tables, {"Data": ROWS, "Other": shifted})
    examples = tables.read(path, "kind", {"sheet": "other"})
    assert examples.X.to_dict("list") == {"y": [1.5], "z": [2.0]}
    assert examples.places == ["row 4"]
    with pytest.raises(ValueError, match="no sheet 'third', only Data, Other"):
        tables.open(path, sheet="third")


def test_damaged_and_oversized_workbooks_are_refused(tables, monkeypatch):
    path = save_workbook(tables, {"Data": ROWS})
    with zipfile.ZipFile(other := tables.folder / "other.xlsx", "w") as archive:
        archive.writestr("readme.txt", "no workbook")
    for damaged in (other, tables.save(path.read_bytes()[:900], "cut.xlsx")):
        with pytest.raises(ValueError, match=r"damaged or is not an \.xlsx"):
            tables.open(damaged)
    monkeypatch.setattr(limits, "WORKBOOK_CELLS", 20)
    with pytest.raises(ValueError, match="more than 20 cells"):
        tables.open(path)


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


ARFF = """% A comment, with 'a quote
@RELATION trial
@ATTRIBUTE 'leaf size' REAL
@attribute dose {1, 2}  % a category
@attribute kind {'it\\'s', 'b, 5%'}
@DATA
1.5, 1, 'it\\'s'
% between rows
?,2,? % unknown
2.5,1,"b, 5%",{2}
{0 3.5, 2 'b, 5%'}
"""


def test_arff_dense_and_sparse(tables):
    path = tables.save(ARFF, "in.arff")
    once = tables.rewrite(path, "kind", answer="it's")
    for source in (path, once):
        examples = tables.read(source, "kind")
        np.testing.assert_equal(examples.X["leaf size"].tolist(), [1.5, np.nan, 2.5, 3.5])
        assert examples.X["dose"].tolist() == ["1", "2", "1", "1"]
        assert examples.y.tolist() == ["it's", None, "b, 5%", "b, 5%"]
    lines = once.read_text().splitlines()
    assert lines[5:8] == [
        "@attribute kind_predicted {'it\\'s'}",
        "@attribute kind_confidence numeric",
        "@attribute kind_unfamiliar {false,true}",
    ]
    assert lines[-4:] == [
        "% between rows",
        "?,2,?,'it\\'s',0.5,false % unknown",
        "2.5,1,\"b, 5%\",'it\\'s',0.5,false,{2}",
        "{0 3.5,2 'b, 5%',3 'it\\'s',4 0.5,5 false}",
    ]
    assert tables.rewrite(once, answer="it's").read_text() == once.read_text()
    with pytest.raises(ValueError, match=r"Line 12 .* 2 values for 3"):
        tables.read(tables.save(ARFF + "1,2\n", "in.arff"), "kind")
