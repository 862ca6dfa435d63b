import datetime
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.table import Table as ExcelTable

from neurochaos._utils import limits
from neurochaos.io.formats.opening import open_table


def change_parts(path, change):
    with zipfile.ZipFile(path) as old:
        parts = [change(name, old.read(name).decode()) for name in old.namelist()]
    with zipfile.ZipFile(path, "w") as new:
        for name, text in parts:
            new.writestr(name, text)


SHEET = [["x", "y", "kind"], *([i + 0.125, i * i, [1, 2][i % 2]] for i in range(6))]


def test_hidden_merged_and_calculated_cells(files, tmp_path):
    def prepare(sheet):
        sheet.merge_cells("C2:C4")
        sheet.column_dimensions["B"].hidden = True
        sheet["D2"] = "=A2/B2"
        sheet.parent.create_sheet("Notes")["A1"] = "Read me"

    table, block = files.read(path := files.save_sheet(tmp_path / "in.xlsx", SHEET, prepare))
    assert block.columns[2].tolist() == [*"111212"]
    assert table.unused == {1: "hidden", 3: "formulas with no saved result"}
    assert "no saved result" in table.notes[0]
    book = openpyxl.load_workbook(files.rewrite(path, answer="2"))
    assert [cell.value for cell in book.active[2]] == [0.125, 0, 1, "=A2/B2", 2]
    assert book.active.column_dimensions["B"].hidden
    assert (str(book.active.merged_cells), book["Notes"]["A1"].value) == ("C2:C4", "Read me")
    sheet = openpyxl.load_workbook(files.rewrite(path, edits={1: "2", 3: "", 4: "=x"})).active
    assert [cell.value for cell in sheet["C"][1:]] == [1, 2, 1, None, "=x", 2]
    assert (sheet["C6"].data_type, str(sheet.merged_cells)) == ("s", "")


def test_all_but_our_cells_goes_back_byte_for_byte(files, tmp_path):
    def prepare(sheet):
        sheet["B2"], sheet["B2"].number_format = 20240131, "yyyy-mm-dd"

    def elsewhere(name, text):
        return name.replace("styles.xml", "s2.xml"), text.replace("styles.xml", "s2.xml")

    change_parts(path := files.save_sheet(tmp_path / "in.xlsx", SHEET, prepare), elsewhere)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(files.rewrite(path)) as new:
        assert new.namelist() == old.namelist()
        for name in old.namelist():
            without_ours = re.sub(rb'<c r="D.*?</c>', b"", new.read(name))
            assert without_ours.replace(b"A1:D7", b"A1:C7") == old.read(name)


def test_a_sheet_with_prefixes_and_without_addresses(files, tmp_path):
    def unusual(name, text):
        if name.endswith("sheet1.xml"):
            text = re.sub(r"<(/?)(?=\w)", r"<\1x:", re.sub(r' r="\w+"', "", text))
        return name, text.replace("<x:worksheet xmlns=", "<x:worksheet xmlns:x=")

    change_parts(path := files.save_sheet(tmp_path / "in.xlsx", SHEET), unusual)
    rows = list(openpyxl.load_workbook(files.rewrite(path, edits={0: "b"})).active.values)
    assert rows[1:3] == [(0.125, 0, "b", "a"), (1.125, 1, 2, "a")]


def test_the_kind_of_workbook_follows_its_name(files, tmp_path):
    path = files.rewrite(files.save_sheet(tmp_path / "in.xlsx", SHEET), name="in.xlsm")
    for name, has_macros in [("out.xlsm", True), ("out.xlsx", False)]:
        with zipfile.ZipFile(files.rewrite(path, name=name)) as archive:
            assert (b"macroEnabled" in archive.read("[Content_Types].xml")) == has_macros


def test_an_excel_table_takes_in_the_answers(files, tmp_path):
    def prepare(sheet):
        sheet.add_table(ExcelTable(displayName="Trial", ref="A1:C7"))

    output = files.rewrite(files.rewrite(files.save_sheet(tmp_path / "in.xlsx", SHEET, prepare)))
    table = openpyxl.load_workbook(output).active.tables["Trial"]
    assert (table.ref, table.autoFilter.ref) == ("A1:D7", "A1:D7")
    assert table.column_names == ["x", "y", "kind", "kind_predicted"]


def test_a_sheet_without_a_header_gains_one_unless_formulas_would_break(files, tmp_path):
    output = files.rewrite(files.save_sheet(tmp_path / "in.xlsx", SHEET[1:]), "column_3")
    rows = list(openpyxl.load_workbook(output).active.values)
    assert rows[0] == ("column_1", "column_2", "column_3", "column_3_predicted")
    assert rows[1:] == [(*row, "a") for row in SHEET[1:]]
    with pytest.raises(ValueError, match="insert a row of column names"):
        files.rewrite(
            files.save_sheet(tmp_path / "in.xlsx", [*SHEET[1:], [1, "=A1", 1]]), "column_3"
        )


def test_true_numbers_say_nothing_about_a_comma_in_text(files, tmp_path):
    path = files.save_sheet(tmp_path / "in.xlsx", [*SHEET, ["5,361", 1, 1]])
    assert open_table(path).marks == [None] * 3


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


@pytest.mark.parametrize(
    ("drop", "added", "headings"),
    [
        ([3, 4, 5], ["a"], ["a"]),
        ([3, 4, 5], ["new"], ["new"]),
        ([3, 4, 5], ["a", "c"], ["a", "column_5", "c"]),
        ([4], ["new"], ["a", "column_5", "c", "new"]),
    ],
)
def test_an_excel_table_has_a_heading_for_each_column_after_some_are_dropped(
    files, tmp_path, drop, added, headings
):
    def prepare(sheet):
        sheet.add_table(ExcelTable(displayName="Trial", ref="A1:F7"))

    rows = [[*SHEET[0], *"abc"], *([*row, 0.5, 0.25, 0.25] for row in SHEET[1:])]
    table = open_table(files.save_sheet(tmp_path / "in.xlsx", rows, prepare))
    columns = dict.fromkeys(added, np.full(6, 0.5))
    table.write(output := tmp_path / "out.xlsx", [(table.head, columns)], drop)
    sheet = openpyxl.load_workbook(output).active
    written = sheet.tables["Trial"]
    assert written.column_names == [cell.value for cell in sheet[written.ref][0]]
    assert written.column_names == open_table(output).names == [*SHEET[0], *headings]
    assert written.autoFilter.ref == written.ref
    assert len({column.id for column in written.tableColumns}) == len(written.column_names)


def test_defined_names_follow_their_cells_below_a_new_header(files, tmp_path):
    before = ["'Bob''s 1'!$A$1:$B$6", "'Bob''s 1'!$A:$A", "Other!$A$1", "'Bob''s 1'!$B$2*2"]
    after = ["'Bob''s 1'!$A$2:$B$7", "'Bob''s 1'!$A:$A", "Other!$A$1", "'Bob''s 1'!$B$3*2"]

    def prepare(sheet):
        sheet.title = "Bob's 1"
        sheet.parent.create_sheet("Other")
        for number, cells in enumerate(before):
            sheet.parent.defined_names.add(DefinedName(f"name_{number}", attr_text=cells))

    output = files.rewrite(files.save_sheet(tmp_path / "in.xlsx", SHEET[1:], prepare), "column_3")
    assert [name.value for name in openpyxl.load_workbook(output).defined_names.values()] == after
