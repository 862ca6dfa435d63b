"""What each format gives as blocks, and what it writes back, with no model in between."""

import csv
import datetime
import decimal
import re
import zipfile
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.table import Table as ExcelTable

from neurochaos._utils import limits
from neurochaos.cli import main
from neurochaos.data.cells import as_text
from neurochaos.data.numbers import read_numbers
from neurochaos.io.formats.opening import open_table
from neurochaos.io.table import Block, Hints


def save(folder, text, name="in.csv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def read(path, **hints):
    table = open_table(path, Hints(**hints))
    block = Block.join([block.take(np.arange(len(block))) for block in table.blocks()])
    return table, block


def columns(path, **hints):
    table, block = read(path, **hints)
    return {name: as_text(block.columns[i]).tolist() for i, name in enumerate(table.names)}


def rewrite(path, label="kind", answer="a", edits=None, name=None, **hints):
    """Answer every row, in place of earlier answers, and type `edits` into the label column."""
    table, answered = open_table(path, Hints(label=label, **hints)), f"{label}_predicted"

    def answers(seen=0):
        for block in table.blocks():
            for row, text in (edits or {}).items():
                if 0 <= row - seen < len(block):
                    block.edits[row - seen, table.column(label)] = text
            seen += len(block)
            yield block, {answered: pd.Categorical([answer] * len(block), [answer])}

    target = path.with_name(name or f"out.{path.name}")
    table.write(target, answers(), [table.column(answered)] if answered in table.names else [])
    return target


def save_sheet(path, rows, prepare=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if prepare:
        prepare(book.active)
    book.save(path)
    return path


def change_parts(path, change):
    with zipfile.ZipFile(path) as old:
        parts = [change(name, old.read(name).decode()) for name in old.namelist()]
    with zipfile.ZipFile(path, "w") as new:
        for name, text in parts:
            new.writestr(name, text)


def save_as(form, folder, rows):
    """The same table in one of many forms."""
    header, *body = rows
    if "across" in form:
        rows = list(zip(*rows, strict=True))
    if form.endswith("xlsx"):
        return save_sheet(folder / "in.xlsx", rows)
    if form == "parquet":
        table = pa.Table.from_pylist([dict(zip(header, row, strict=True)) for row in body])
        pq.write_table(table, folder / "in.parquet", row_group_size=3)
        return folder / "in.parquet"
    if form == "arff":
        kinds = ["string", "numeric", "real", "{oak,'pine tree'}"]
        lines = [f"@attribute {name} {kind}" for name, kind in zip(header, kinds, strict=True)]
        lines += ["@data", *("\t".join(repr(c).replace("None", "?") for c in r) for r in body)]
        return save(folder, "\n".join(lines), "in.arff")
    if form.endswith("semicolons"):
        rows = [[f"{c:.4f}".replace(".", ",") if type(c) is float else c for c in r] for r in rows]
    with (folder / "in.csv").open("w", newline="", encoding="utf-16") as file:
        file.write("Trial 7\r\n\r\n" if "title" in form else "")
        csv.writer(file, delimiter=";" if form.endswith("semicolons") else ",").writerows(rows)
    return folder / "in.csv"


FORMS = ["csv", "semicolons", "title", "xlsx", "parquet", "arff"]
FORMS += ["across", "across title semicolons", "across xlsx"]
measurements = st.integers(-9999, 9999).map(lambda number: number / 1000)


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=12)
@given(
    values=st.lists(st.tuples(measurements, measurements), min_size=6, max_size=9),
    edits=st.dictionaries(
        st.integers(0, 5), st.sampled_from(["", "oak", "7", 'it\'s, "odd"; <é>', "NA"])
    ),
)
def test_a_table_saved_another_way_has_the_same_cells_and_takes_the_same_edits(
    tmp_path_factory, form, values, edits
):
    labels = ["oak", "pine tree", "oak", *[None] * (len(values) - 3)]
    rows = [[f"S{i}", *pair, labels[i]] for i, pair in enumerate(values)]
    path = save_as(form, tmp_path_factory.mktemp("form"), [["id", "x", "y", "kind"], *rows])
    with patch.object(limits, "BLOCK_ROWS", 4):
        output = rewrite(rewrite(path, edits=edits))
    table, block = read(output, label="kind")
    assert table.names == ["id", "x", "y", "kind", "kind_predicted"]
    numbers = [read_numbers(block.columns[i], table.marks[i]).tolist() for i in (1, 2)]
    assert list(zip(*numbers, strict=True)) == values
    assert block.columns[3].tolist() == [edits.get(i, old or "") for i, old in enumerate(labels)]
    assert block.columns[4].tolist() == ["a"] * len(values)


@pytest.mark.parametrize("seed", range(2))
def test_a_table_saved_another_way_gets_the_same_answers(tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(3, 1, (20, 2)) + np.arange(20)[:, None] % 2).round(3).tolist()
    labels = ["oak", "pine tree"] * 2 + [None] * 16
    rows = [["id", "x", "y", "kind"], *([f"S{i}", *values[i], labels[i]] for i in range(20))]
    answers = []
    for form in FORMS:
        (folder := tmp_path / form).mkdir()
        path = save_as(form, folder, rows)
        output = path.with_stem("out")
        assert main(["label", str(path), "--label", "kind", "-o", str(output)]) == 0
        table, block = read(output, label="kind")
        confidence = read_numbers(block.columns[5], table.marks[5])
        answers.append((block.columns[4].tolist(), confidence.tolist()))
    assert answers == [answers[0]] * len(FORMS)
    assert set(answers[0][0]) == {"oak", "pine tree"}


@pytest.mark.parametrize("form", ["xlsx", "across"])
def test_answers_go_to_the_rows_that_were_read_even_if_the_file_changes(tmp_path, form):
    rows = [["id", "x", "y", "kind"], *([f"S{i}", i + 0.5, 2, "ab"[i % 2]] for i in range(5))]
    table = open_table(path := save_as(form, tmp_path, rows), Hints(label="kind"))
    save_as(form, tmp_path, [rows[0], *rows[:0:-1]])
    answers = [(block, {"copy": pd.Categorical(block.columns[0])}) for block in table.blocks()]
    table.write(output := path.with_stem("out"), answers, [])
    assert (written := columns(output, label="kind"))["copy"] == written["id"]


# Rows that are no specimens, and specimens that look like none

XRF = "Nr\tSeq\tFe\tZn\n" + "".join(f"{i}\t1 of 1\t{20 + i * i}.5\t{50 - i}.25\n" for i in range(6))
SPECIES = "species,bill,mass\nAdelie,39.1,3750\nGentoo,46.1,4500\nAdelie,39.5,3800\n"
SENTENCES = ["it works well, I think", "broke on the very first day", "fine, cheap, and very quick"]


@pytest.mark.parametrize(
    ("text", "first_column"),
    [
        (XRF + "6\tAve of 6\t29.67\t47.75\n7\tSDev of 6\t9.7\t1.9\n", [*"012345"]),
        (XRF + "6\tAvg.\t29.67\t47.75\n7\t%RSD\t33\t4\n", [*"012345"]),
        (XRF + "\tMean\t29.67\t47.75\n\tStd. Dev.\t9.7\t1.9\n", [*"012345"]),
        (XRF + "平均\t\t29.67\t47.75\n標準偏差\t\t9.75\t1.87\n", [*"012345"]),
        (XRF + "\t\t178\t286.5\n", [*"012345"]),
        (XRF + "6\t1 of 1\t29.67\t47.75\n", [*"0123456"]),
        (XRF + "\t1 of 1\t31.5\t44.25\n", [*"012345", ""]),
        ("well,a,b,c,d\nA1,1,2,3,4\nA2,4,3,2,1\n\nModel,X2\nFirmware,3.1\n", ["A1", "A2"]),
        (XRF + "\n7\t1 of 1\tND\tND\n8\t1 of 1\t2.5\t1\n", [*"01234578"]),
        (SPECIES + "Adelie,,\nmeasured by JB,,\n", ["Adelie", "Gentoo", "Adelie", "Adelie"]),
        ("id,x,y\nS1,1.5,2\nS2,2.5,1\nS13,,\nControls,,\nS4,1,1\n", ["S1", "S2", "S13", "S4"]),
        ("text,kind,note\ngood,a,\nbad,b,\nNote: a long review,,\nok,,\nso so,,\n", None),
        ("text\n" + "\n".join(SENTENCES), SENTENCES),
        ("\n".join(SENTENCES), SENTENCES),
        ("".join(f"{k}\t{s}\n" for k, s in zip("aba", SENTENCES, strict=True)), [*"aba"]),
    ],
)
def test_only_specimens_are_rows(tmp_path, text, first_column):
    first_column = first_column or [line.split(",")[0] for line in text.splitlines()[1:]]
    path = save(tmp_path, text)
    for source in (path, rewrite(path)):
        assert read(source)[1].columns[0].tolist() == first_column


def test_an_average_in_place_of_a_well_is_no_row(tmp_path):
    wells = ["A1", "A2", "A3", "A4", "Average", "B1", "B2", "B3", "B4", "Average"]
    lines = [f"r,2,x,{well},{i}.5,{'average' if i % 3 else 'good'}" for i, well in enumerate(wells)]
    found = columns(save(tmp_path, "\n".join(["run,day,dye,well,conc,kind", *lines])))
    assert found["well"] == [well for well in wells if well != "Average"]


def test_a_narrow_table_below_a_wide_one_is_left_alone(tmp_path):
    spectra = "nm,a,b,c,d,e,f\n" + "".join(f"{400 + i},1.5,2,3,4,5,{i}\n" for i in range(5))
    path = save(tmp_path, spectra + "\nResults\n,1,2\nA,0.5,0.7\n")
    assert len(read(path)[1]) == 5
    turned = columns(rewrite(path, samples_in_columns=True), samples_in_columns=True)
    assert ("A" not in turned, turned["kind_predicted"]) == (True, ["a"] * 6)


def test_a_summary_at_the_end_of_a_long_file_is_no_row(tmp_path):
    text = XRF + XRF.partition("\n")[2] * 100 + "9\tAve of 606\t29.67\t47.75\n"
    assert len(read(save(tmp_path, text))[1]) == 606


@pytest.mark.parametrize("block_rows", [1, 3, 1000])
def test_of_several_tables_one_is_read_and_all_go_back(tmp_path, block_rows):
    second = "\n[Results]\nWell\tTarget\tCt\tTm\tRn\nA1\tg\t21.5\t80\t1\nA2\tg\t22.5\t81\t2\n"
    text = XRF + XRF.partition("\n")[2] * 99 + second + "\n" + XRF
    with patch.object(limits, "BLOCK_ROWS", block_rows):
        table, block = read(path := save(tmp_path, text))
        assert second in rewrite(path).read_text().replace("\t\n", "\n")
        assert columns(path, header=604)["Well"] == ["A1", "A2"]
    assert len(block) == 606
    assert "Row 604 seems to start another table" in table.notes[0]


def test_a_survey_is_named_by_the_first_of_its_heading_rows(tmp_path):
    headings = "ResponseID,Q1,Q1,Q3,Q4\nResponseID,Tall?,Tall?,Old?,Tree?\n{a},{b},{c},{d},{e}\n"
    table, block = read(save(tmp_path, headings + "R_1,2.1,2.2,2.1,oak\nR_2,1.6,2.3,2.4,\n" * 3))
    assert table.names == ["ResponseID", "Q1", "Q1 (2)", "Q3", "Q4"]
    assert block.lines.tolist() == [4, 5, 6, 7, 8, 9]
    one_answer = "Q1,Q2\nWhy?,How?\n{'ImportId': 'QID1'},{'ImportId': 'QID2'}\nyes,gladly\n"
    assert columns(save(tmp_path, one_answer)) == {"Q1": ["yes"], "Q2": ["gladly"]}


def test_orange_declares_its_columns(tmp_path):
    text = "name\tlegs\tkind\nstring\td\tbird cat\nmeta\t\tclass\nTom\t4\tcat\nTweety\t2\t\n"
    table, block = read(save(tmp_path, text, "zoo.tab"))
    assert (table.categorical, list(table.unused)) == ({1, 2}, [0])
    assert block.columns[2].tolist() == ["cat", ""]


def test_a_cell_may_have_lines_and_rows_are_numbered_as_in_a_spreadsheet(tmp_path):
    text = 'x,y,kind,note\n1.5,2.5,a,"Smith\n1 High St, Town, County, UK"\n\n2.5,1.5,b,\n'
    table, block = read(save(tmp_path, text))
    assert (table.place, block.lines.tolist()) == ("row", [2, 4])
    assert block.columns[3][0] == "Smith\n1 High St, Town, County, UK"


def test_doubled_tabs_do_not_hide_an_empty_cell_of_ours(tmp_path):
    table = open_table(save(tmp_path, "x\ty\n1.5\t\t2.5\n2.5\t1.5\n3.5\t1\n"))
    added = {"kind": pd.Categorical([None] * 3), "kind_suggested": np.array([1, np.nan, 2])}
    table.write(output := tmp_path / "out.tsv", [(table.head, added)], [])
    assert columns(output)["y"] == ["2.5", "1.5", "1"]


def test_a_guessed_encoding_is_shown_with_a_word(tmp_path):
    text = "x,kind\n1.5,кошка\n2.5,собака\n"
    assert "'êîøêà'" in open_table(save(tmp_path, text.encode("cp1251"))).notes[0]
    assert open_table(save(tmp_path, text)).notes == []


@given(label=st.text(st.characters(min_codepoint=0xA0, exclude_categories=["Cs"]), max_size=4))
@example(label="$\\bad{$ & 猫")
def test_valid_utf_8_is_read_as_utf_8(tmp_path_factory, label):
    text = '\ufeff"x",kind\n' + "1.5,a\n" * 20 + f"2.5,{label}"
    assert columns(save(tmp_path_factory.getbasetemp(), text))["kind"][-1] == label


# Samples in columns

ACROSS = "Sample,s1,s2,s3,s4\nLabel,KO,KO,,WT\nm0,9.8,10.2,9.9,10.5\nm1,1.5,1.25,1.0,2.5"


def test_a_row_of_labels_turns_the_table_and_answers_are_new_rows(tmp_path):
    path = save(tmp_path, ACROSS)
    for hints in ({}, {"label": "label"}, {"samples_in_columns": True}):
        assert columns(path, **hints)["Label"] == ["KO", "KO", "", "WT"]
    assert "samples in columns" in open_table(path).description
    expected = ACROSS.replace("KO,,", "KO,WT,") + "\nLabel_predicted,a,a,a,a\n"
    assert rewrite(rewrite(path, "Label", edits={2: "WT"}), "Label").read_text() == expected
    assert columns(path, label="s1")["Sample"][-1] == "m1"


def test_a_matrix_from_r_is_recognised_but_turned_only_on_request(tmp_path):
    path = save(tmp_path, "s1\ts2\ts3\n" + "".join(f"G{i}\t{i}.5\t2\t0.{i}\n" for i in range(5)))
    output = rewrite(path, samples_in_columns=True)
    assert output.read_text() == path.read_text() + "kind_predicted\ta\ta\ta\n"
    assert columns(output)["column_1"] == ["s1", "s2", "s3"]
    named = save(tmp_path, "gene\t" + path.read_text())
    assert "add --samples-in-columns" in open_table(named).description


def test_the_inputs_of_a_model_turn_a_table_without_labels(tmp_path):
    path = save(tmp_path, ACROSS.replace("Label,KO,KO,,WT\n", ""))
    assert list(columns(path, inputs=["m1", "m0"])) == ["Sample", "m0", "m1"]
    assert list(columns(path, inputs=["s1"])) == ["Sample", "s1", "s2", "s3", "s4"]


@pytest.mark.parametrize(("name", "noun"), [("a.HEIC", "image"), ("a.wav", "sound")])
def test_one_picture_or_sound_is_no_table(tmp_path, name, noun):
    with pytest.raises(ValueError, match=f"is one {noun}"):
        open_table(save(tmp_path, b"RIFF", name))


def test_a_word_in_the_first_column_does_not_turn_a_table(tmp_path):
    path = save(tmp_path, "word,x,y,z\nhouse,1,2,3\nclass,4,4,6\ntree,7,8,9\n")
    assert list(columns(path)) == ["word", "x", "y", "z"]


# Workbooks

SHEET = [["x", "y", "kind"], *([i + 0.125, i * i, [1, 2][i % 2]] for i in range(6))]


def test_hidden_merged_and_calculated_cells(tmp_path):
    def prepare(sheet):
        sheet.merge_cells("C2:C4")
        sheet.column_dimensions["B"].hidden = True
        sheet["D2"] = "=A2/B2"
        sheet.parent.create_sheet("Notes")["A1"] = "Read me"

    table, block = read(path := save_sheet(tmp_path / "in.xlsx", SHEET, prepare))
    assert block.columns[2].tolist() == [*"111212"]
    assert table.unused == {1: "hidden", 3: "formulas with no saved result"}
    assert "no saved result" in table.notes[0]
    book = openpyxl.load_workbook(rewrite(path, answer="2"))
    assert [cell.value for cell in book.active[2]] == [0.125, 0, 1, "=A2/B2", 2]
    assert book.active.column_dimensions["B"].hidden
    assert (str(book.active.merged_cells), book["Notes"]["A1"].value) == ("C2:C4", "Read me")
    sheet = openpyxl.load_workbook(rewrite(path, edits={1: "2", 3: "", 4: "=x"})).active
    assert [cell.value for cell in sheet["C"][1:]] == [1, 2, 1, None, "=x", 2]
    assert (sheet["C6"].data_type, str(sheet.merged_cells)) == ("s", "")


def test_all_but_our_cells_goes_back_byte_for_byte(tmp_path):
    def prepare(sheet):
        sheet["B2"], sheet["B2"].number_format = 20240131, "yyyy-mm-dd"

    def elsewhere(name, text):
        return name.replace("styles.xml", "s2.xml"), text.replace("styles.xml", "s2.xml")

    change_parts(path := save_sheet(tmp_path / "in.xlsx", SHEET, prepare), elsewhere)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(rewrite(path)) as new:
        assert new.namelist() == old.namelist()
        for name in old.namelist():
            without_ours = re.sub(rb'<c r="D.*?</c>', b"", new.read(name))
            assert without_ours.replace(b"A1:D7", b"A1:C7") == old.read(name)


def test_a_sheet_with_prefixes_and_without_addresses(tmp_path):
    def unusual(name, text):
        if name.endswith("sheet1.xml"):
            text = re.sub(r"<(/?)(?=\w)", r"<\1x:", re.sub(r' r="\w+"', "", text))
        return name, text.replace("<x:worksheet xmlns=", "<x:worksheet xmlns:x=")

    change_parts(path := save_sheet(tmp_path / "in.xlsx", SHEET), unusual)
    rows = list(openpyxl.load_workbook(rewrite(path, edits={0: "b"})).active.values)
    assert rows[1:3] == [(0.125, 0, "b", "a"), (1.125, 1, 2, "a")]


def test_the_kind_of_workbook_follows_its_name(tmp_path):
    path = rewrite(save_sheet(tmp_path / "in.xlsx", SHEET), name="in.xlsm")
    for name, has_macros in [("out.xlsm", True), ("out.xlsx", False)]:
        with zipfile.ZipFile(rewrite(path, name=name)) as archive:
            assert (b"macroEnabled" in archive.read("[Content_Types].xml")) == has_macros


def test_an_excel_table_takes_in_the_answers(tmp_path):
    def prepare(sheet):
        sheet.add_table(ExcelTable(displayName="Trial", ref="A1:C7"))

    output = rewrite(rewrite(save_sheet(tmp_path / "in.xlsx", SHEET, prepare)))
    table = openpyxl.load_workbook(output).active.tables["Trial"]
    assert (table.ref, table.autoFilter.ref) == ("A1:D7", "A1:D7")
    assert table.column_names == ["x", "y", "kind", "kind_predicted"]


def test_a_sheet_without_a_header_gains_one_unless_formulas_would_break(tmp_path):
    output = rewrite(save_sheet(tmp_path / "in.xlsx", SHEET[1:]), "column_3")
    rows = list(openpyxl.load_workbook(output).active.values)
    assert rows[0] == ("column_1", "column_2", "column_3", "column_3_predicted")
    assert rows[1:] == [(*row, "a") for row in SHEET[1:]]
    with pytest.raises(ValueError, match="insert a row of column names"):
        rewrite(save_sheet(tmp_path / "in.xlsx", [*SHEET[1:], [1, "=A1", 1]]), "column_3")


def test_true_numbers_say_nothing_about_a_comma_in_text(tmp_path):
    path = save_sheet(tmp_path / "in.xlsx", [*SHEET, ["5,361", 1, 1]])
    assert open_table(path).marks == [None] * 3


# Parquet

PART = pa.table({"x": [0.5, 1.5], "y": [2.5, 3.5], "kind": ["a", "b"]})


def save_parts(folder, parts):
    for name, part in parts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(part, folder / name)
    return folder


def test_a_data_set_has_the_rows_that_pyarrow_reads(tmp_path):
    unlabelled = PART.set_column(2, "kind", pa.nulls(2))
    parts = {"site=a/0": unlabelled, "site=a/p.parquet.gzip": PART.select(["kind", "y", "x"])}
    parts["site=b/p.parquet"] = PART.set_column(2, "kind", pa.array([np.nan, np.nan]))
    folder = save_parts(tmp_path / "set", parts | {"_temporary/p.parquet": PART})
    (folder / "site=c").symlink_to(save_parts(tmp_path / "far", {"p.parquet": PART}))
    (folder / "site=a/again").symlink_to(folder)
    (folder / "README.md").write_text("Notes")
    assert columns(folder)["x"] == ["0.5", "1.5"] * 4
    assert columns(folder)["site"] == [*"aaaabbcc"]
    output = rewrite(folder)
    written = pl.read_parquet(sorted(path for path in output.rglob("*") if path.is_file()))
    assert written["kind"].to_list() == [None, None, "a", "b"] * 2


def test_declared_types_reach_the_parser(tmp_path):
    hour = datetime.timedelta(hours=1)
    original = {
        "conc": [decimal.Decimal("1.125")],
        "size": ["0,5"],
        "fine": pa.array([hour], pa.duration("ns")),
        "coarse": pa.array([hour], pa.duration("us")),
        "day": [datetime.date(2024, 1, 5)],
    }
    block = read(save_parts(tmp_path, {"in.parquet": pa.table(original)}) / "in.parquet")[1]
    values = [column[0] for column in block.columns]
    assert values == [1.125, "0,5", *[np.timedelta64(1, "h")] * 2, np.datetime64("2024-01-05")]


def test_pandas_reads_back_its_index_and_its_integer_names(tmp_path):
    frame = pd.DataFrame({0: [0.5, 1.5, 2.5], 1: pd.array([1, 2, None], "Int8")}, index=[7, 3, 4])
    frame.to_parquet(path := tmp_path / "in.parquet")
    assert list(open_table(path).unused) == [2]
    written = pd.read_parquet(rewrite(path, "1", edits={2: "new"}))
    assert written.to_dict("index")[4] == {"0": 2.5, "1": "new", "1_predicted": "a"}


@pytest.mark.parametrize("time", ["9999-12-31T00:00:00.000001", "2024-01-05T00:00:00.000000001"])
def test_spark_timestamps_go_back_unchanged(tmp_path, time):
    original = pa.table({"when": np.array([np.datetime64(time)]), "kind": ["a"]})
    pq.write_table(original, path := tmp_path / "in.parquet", use_deprecated_int96_timestamps=True)
    assert pq.read_table(rewrite(path)).select([0, 1]) == original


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
    tmp_path, labels, typed, expected, in_parts
):
    part = PART.set_column(2, "kind", labels)
    path = save_parts(tmp_path / "set", {"0.parquet": part, "1.parquet": part})
    if not in_parts:
        pq.write_table(pq.read_table(path), path := tmp_path / "in.parquet", row_group_size=2)
    written = pq.read_table(rewrite(path, edits={3: typed}))["kind"]
    assert (written.type, written.to_pylist()) == (expected.type, expected.to_pylist())


# ARFF

ARFF = """@relation r
@attribute x numeric
@attribute day date yyyyMMdd
@attribute kind {hid hId +ve} % genotypes
@data
1.125\t20240105\thid {5}
2, ?, hId,{2}
{0 3, 1 20240106, 2 +ve} {4}
"""


def test_arff_is_read_as_weka_reads_it(tmp_path):
    table, block = read(path := save(tmp_path, ARFF, "in.arff"))
    assert block.columns[0].tolist() == [1.125, 2, 3]
    assert block.columns[1].astype("M8[D]").astype(str).tolist()[:2] == ["2024-01-05", "NaT"]
    assert (block.columns[2].tolist(), table.categorical) == (["hid", "hId", "+ve"], {2})
    lines = rewrite(path, answer="+ve", edits={0: "a b", 2: ""}).read_text().splitlines()
    assert lines[3:] == [
        "@attribute kind {hid,hId,+ve,'a b'} % genotypes",
        "@attribute kind_predicted {+ve}",
        "@data",
        "1.125,20240105,'a b',+ve {5}",
        "2, ?, hId,+ve,{2}",
        "{0 3,1 20240106,2 ?,3 +ve} {4}",
    ]
    assert "@attribute x string" in rewrite(path, "x", edits={0: "big"}).read_text()
    with pytest.raises(ValueError, match=r"Line 9 .* 'many' for the numeric attribute 'x'"):
        read(save(tmp_path, ARFF + "many,?,hid\n", "in.arff"))
