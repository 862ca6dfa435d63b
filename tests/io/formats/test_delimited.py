import csv
import gzip
import io
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from neurochaos._utils import limits
from neurochaos.data.numbers import read_numbers
from neurochaos.io.formats.opening import open_table
from neurochaos.io.plain_lines import PlainLines

CLEAN = "len,mass,kind\n5.1,1200.5,a\n4.9,980.25,\n6.3,1500.75,é\n5.8,1010.5,\n"
VALUES = [[5.1, 1200.5], [4.9, 980.25], [6.3, 1500.75], [5.8, 1010.5]]
HEADER, BODY = CLEAN.split("\n", 1)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")

FORMS = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("1200", "1.200").replace("1500", "1\xa0500"),
    "thousands commas": CLEAN.replace("1200.5", '"1,200.5"'),
    "one typed comma": CLEAN.replace("4.9", '"4,9"'),
    "units in cells": "len,mass,kind\n" + BODY.replace("5,", "5 g,"),
    "title": "Trial 7\n\n" + CLEAN,
    "padded title": "Trial 7,,\n,,\n" + CLEAN,
    "long preamble": "".join(f"setting {i},{i}\n" for i in range(3)) + "\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "group names": "Size,Size,\n" + CLEAN,
    "units row": f"{HEADER}\ncm,g,\n{BODY}",
    "empty rows": CLEAN.replace("a\n", "a\n\n,,\n  \n"),
    "repeated header": CLEAN.replace("a\n", f"a\nPart 2,,\n{HEADER}\n"),
    "total": CLEAN + "Total,4692,\n",
    "footnote": CLEAN + "measured by JB\n",
    "statistics": CLEAN + "Mean,1173,\nSD,240,\n",
    "counted statistics": CLEAN + "5,Ave of 4,\n6,SDev of 4,\n",
    "orange": f"{HEADER}\nc,continuous,d\n,,class\n{BODY}",
    "remarks with commas": "# by A, B, C, D, E and F\n" + CLEAN + "Source: Fisher, 1936\n",
    "numpy": "# " + CLEAN.replace(",\n", ',""\n').replace(",", " "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "empty labels left out": CLEAN.replace(",\n", "\n"),
    "bom": CLEAN.encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_a_file_saved_another_way_reads_the_same_and_so_does_its_output(tables, content):
    once = tables.rewrite(content)
    twice = tables.rewrite(once)
    for source in (content, once):
        examples = tables.read(source)
        assert examples.X.to_numpy().tolist() == VALUES
        assert list(examples.X) == ["len", "mass"]
        assert examples.y.tolist() == ["a", None, "é", None]
    assert twice.read_bytes() == once.read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_output_keeps_encoding_dialect_quotes_and_line_ends(tables, encoding):
    text = 'Note\r\n"x";y;"kind"\r\n"1,50"; 2,5;é\n\r\n3,5;4,5\r\n2,5;1,0;b'
    expected = (
        'Note\r\n"x";y;"kind";kind_predicted;kind_confidence;kind_unfamiliar\r\n'
        '"1,50"; 2,5;é;é;0,5;false\n\r\n3,5;4,5;;é;0,5;false\r\n2,5;1,0;b;é;0,5;false'
    )
    output = tables.rewrite(text.encode(encoding), "kind", answer="é")
    assert output.read_bytes() == expected.encode(encoding)


def test_output_is_packed_as_its_name_says(tables):
    packed = tables.rewrite(tables.save(FORMS["gzip"], "in.csv.gz"))
    assert packed.name == "in.labelled.csv.gz"
    assert gzip.decompress(packed.read_bytes()) == tables.rewrite(CLEAN).read_bytes()


cells = st.text("ab é1.,;|\t\"\n\r=#'\\", max_size=6)


@given(
    rows=st.lists(st.tuples(st.floats(-1e6, 1e6), cells, cells), min_size=2, max_size=9),
    separator=st.sampled_from(",;\t|"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    block_rows=st.sampled_from([1, 2, 100]),
)
@example(rows=[(1.0, 'a"\n', '"'), (2.0, "\r", ",")], separator=",", quoting=0, block_rows=1)
def test_round_trip_keeps_every_cell(tables, rows, separator, quoting, block_rows):
    grid = [["x", "p", "q", "y", "kind"]]
    grid += [[repr(x), p, q, f"{i}.5", "ab"[i % 2]] for i, (x, p, q) in enumerate(rows)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(grid)
    with patch.object(limits, "BLOCK_ROWS", block_rows):
        examples = tables.read(text.getvalue(), "kind", use=["x"])
        once = tables.rewrite(text.getvalue(), "kind", name="once.csv")
        twice = tables.rewrite(once, "kind", name="twice.csv")
    assert examples.X["x"].tolist() == [row[0] for row in rows]
    written = list(csv.reader(io.StringIO(once.read_bytes().decode(), ""), delimiter=separator))
    assert [row[:-3] for row in written] == grid
    assert {tuple(row[-3:]) for row in written[1:]} == {("a", "0.5", "false")}
    assert twice.read_bytes() == once.read_bytes()


odd = [
    "",
    " ",
    "NA",
    "inf",
    "1_2",
    "1.234",
    "2,5",
    "0x1",
    " 7",
    "7 ",
    "#",
    "Total",
    "x",
    "1d2",
    "\uff17",
]


@given(
    rows=st.lists(
        st.lists(st.sampled_from(["1.5", "-2e3", "4"] * 20 + odd), min_size=8, max_size=8),
        max_size=8,
    ),
    comma=st.booleans(),
    end=st.sampled_from(["\n", "\r\n", "\r"]),
)
def test_the_quick_path_for_plain_lines_agrees_with_the_parser(tables, rows, comma, end):
    lines = ["x;b;c;d;e;f;g;kind", *[f"{i}.5;" * 7 + "a" for i in range(3)], *map(";".join, rows)]
    text = end.join(lines).replace(".5", ",5" if comma else ".5")
    path = tables.save(text)

    def read_all():
        with patch.object(limits, "BLOCK_ROWS", 2):
            blocks = list(open_table(path).blocks())
        cells = [[column.tolist() for column in block.columns] for block in blocks]
        return blocks, cells

    blocks, cells = read_all()
    with patch.object(PlainLines, "of", return_value=None):
        assert cells == read_all()[1]
    plain = [block.columns for block in blocks if isinstance(block.columns, PlainLines)]
    assert plain
    mark, chosen = "," if comma else ".", np.array([0, 1, 3])
    for columns in plain:
        if (numbers := columns.numbers(chosen, mark)) is not None:
            assert numbers.T.tolist() == [read_numbers(columns[i], mark).tolist() for i in chosen]


@given(
    usual=st.sampled_from(["\n", "\r\n", "\r"]),
    ends=st.lists(st.sampled_from([None] * 6 + ["\n", "\r\n", "\r"]), min_size=8, max_size=8),
    last_line_ends=st.booleans(),
)
def test_plain_lines_keep_their_own_line_ends(tables, usual, ends, last_line_ends):
    ends = [usual, *(end or usual for end in ends), usual * last_line_ends]
    lines = ["x,y,kind", *(f"{i}.5,{i % 4}.25,{'ab'[i % 2]}" for i in range(9))]
    tails = [",kind_predicted,kind_confidence,kind_unfamiliar", *[",a,0.5,false"] * 9]
    with patch.object(limits, "BLOCK_ROWS", 3):
        written = tables.rewrite("".join(map(str.__add__, lines, ends)), "kind", name="out.csv")
    expected = "".join(map("".join, zip(lines, tails, ends, strict=True)))
    assert written.read_bytes().decode() == expected


@given(st.lists(st.tuples(st.integers(0, 200), st.text('",;\n\r\0 1a', max_size=3)), max_size=4))
def test_a_damaged_file_is_refused_or_loses_nothing(tables, edits):
    text = CLEAN
    for place, insert in edits:
        text = text[: place % len(text)] + insert + text[place % len(text) + 1 :]
    try:
        output = tables.rewrite(text, "3", name="out.csv").read_bytes().decode()
    except ValueError as error:
        assert "in.csv" in str(error)
    else:
        remaining = iter(output)
        assert all(character in remaining for character in text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("x,y,kind\n", "no rows"),
        (CLEAN.replace("4.9,", "4,9,1,"), "Row 3 .* has 5 cells where the table has 3"),
        (CLEAN.replace("4.9,980.25,", "4.9"), "3 .* has 1 cells? where the table has 3"),
        (CLEAN.replace("4.9,", "4,9,"), "Row 3 .* has 4 cells"),
        (CLEAN.replace("6.3,1500.75", "6.3"), "4 .* has 2 cells"),
        (CLEAN.replace(",a", ',"a'), "Line 2 .* opens a quote"),
        (CLEAN + '1.5,2.5,"a', "Line 6 .* opens a quote"),
        ('x,y,z,kind\n1,2,3,"\n4,5,6,"\n7,8,9,a\n', "Line 2 .* opens a quote"),
        (CLEAN + "mass,len,kind\n1.5,2.5,a\n", "Row 6 .* another order"),
        ('x,kind\n"1,234",a\n999,b\n12,\n', "row 2 is '1,234'.*--decimal"),
        ('"' + CLEAN, "Line 1 .* opens a quote"),
        ("id,x,kind\nS1,1.5,2.5,a\nS2,2.5,1.5,b\n", "Row 2 .* name every column"),
        (bytes(range(256)) * 4, "--encoding"),
    ],
)
def test_a_broken_file_gets_its_line_and_its_cure(tables, content, message):
    with pytest.raises(ValueError, match=message):
        tables.read(content, "kind")


def test_hints_override_what_the_file_suggests(tables):
    text = 'x:kind\n"1,234":кот\n999:пёс\n'.encode("cp1251")
    for mark, value in [(",", 1.234), (".", 1234)]:
        examples = tables.read(
            text, "kind", {"encoding": "cp1251", "separator": ":", "decimal": mark}
        )
        assert examples.X["x"].tolist() == [value, 999]
        assert examples.y.tolist() == ["кот", "пёс"]
    assert list(tables.read("7,3,9\n1.5,2.5,a\n", "9", {"header": 1}).X) == ["7", "3"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("400,402,404,406,kind\n3,1,4,1,a\n5,9,2,6,b\n", ["400", "402", "404", "406", "kind"]),
        ("2019,2021,kind\n" + "0.5,0.7,\n0.6,0.2,a\n" * 3, ["2019", "2021", "kind"]),
        (",0,1,y\n0,0.5,0.7,a\n1,0.6,0.2,b\n", ["column_1", "0", "1", "y"]),
        ("0,1,class\n3,1,1\n5,9,2\n2,6,\n", ["0", "1", "class"]),
        ("5.1,3.5,1.4,0.2,a\n4.9,3.0,1.4,0.2,b\n", [f"column_{i}" for i in range(1, 6)]),
        ("?,3.5,1.4,a\n4.9,3.0,1.4,b\n4.8,3.1,1.5,b\n", [f"column_{i}" for i in range(1, 5)]),
        ("red,big,a\nred,small,b\nblue,big,a\n", ["column_1", "column_2", "column_3"]),
        ("hue,size,kind\nred,small,b\nblue,big,a\n", ["hue", "size", "kind"]),
        ('"x" "kind"\n"r1" 1.5 "a"\n"r2" 2.5 "b"\n', ["column_1", "x", "kind"]),
        ("x,x, x\n1.5,2.5,a\n2.5,3.5,b\n", ["x", "x (2)", "x (3)"]),
        ("x,kind\n1.5,a\n", ["x", "kind"]),
        ("x\n1.5\n2.5\n", ["x"]),
    ],
)
def test_headers(tables, text, names):
    assert open_table(tables.save(text)).names == names


def test_a_file_without_a_header_gains_one(tables):
    output = tables.rewrite("1.5\t2.5\t\ta\n2.5\t1.5\tb\n3.5\t1.0\t\n", "3")
    lines = output.read_text().splitlines()
    assert lines[0].split("\t")[2:4] == ["column_3", "column_3_predicted"]
    assert lines[1] == "1.5\t2.5\t\ta\ta\t0.5\tfalse"
    assert tables.read(output).y.tolist() == ["a", "b", None]


def test_rows_that_only_look_like_comments_or_totals_are_data(tables):
    examples = tables.read("kind,x,y\n#1,1.5,2\naverage,2.5,1\ntotal,#DIV/0!,7\n,0.5,3\n", "kind")
    assert examples.y.tolist() == ["#1", "average", "total", None]


def test_cells_after_a_missing_separator_are_not_used(tables):
    examples = tables.read(
        "x,y,z,kind\n1.5,2.5,3.5,a\n1.1 2.1,3.1,,\n1.2,2.2,3.2,b\n" + "1,2,3,\n" * 9
    )
    assert np.isnan(examples.X.iloc[1]).all()
    assert "missing on row 3" in examples.problems[-1]


def test_a_late_change_of_encoding_is_not_garbled(tables):
    text = "x,kind\n" + f"1.5,{'a' * 100}\n" * 42_000 + "2.5,é\n"
    with pytest.raises(ValueError, match="--encoding"):
        tables.read(text.encode("cp1252"), "kind")


def test_a_cell_may_have_lines_and_rows_are_numbered_as_in_a_spreadsheet(files, tmp_path):
    text = 'x,y,kind,note\n1.5,2.5,a,"Smith\n1 High St, Town, County, UK"\n\n2.5,1.5,b,\n'
    table, block = files.read(files.save(tmp_path, text))
    assert (table.place, block.lines.tolist()) == ("row", [2, 4])
    assert block.columns[3][0] == "Smith\n1 High St, Town, County, UK"


def test_doubled_tabs_do_not_hide_an_empty_cell_of_ours(files, tmp_path):
    table = open_table(files.save(tmp_path, "x\ty\n1.5\t\t2.5\n2.5\t1.5\n3.5\t1\n"))
    added = {"kind": pd.Categorical([None] * 3), "kind_suggested": np.array([1, np.nan, 2])}
    table.write(output := tmp_path / "out.tsv", [(table.head, added)], [])
    assert files.columns(output)["y"] == ["2.5", "1.5", "1"]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ('tools,score,kind\n"1,2",1.5,a\n"1,2,3",8.5,b\n', ",0.921"),
        ('tools,score,kind\n"1,2",1,a\n"1,2,3",8,b\n', ",0.921"),
        ('size,count,kind\n"1,25",1,a\n"2,5",8,b\n', ',"0,921"'),
        ("size;count;kind\n1;1;a\n2;8;b\n", ";0,921"),
        ("size;count;kind\n1.5;1;a\n2.5;8;b\n", ";0.921"),
    ],
)
def test_our_numbers_have_the_mark_of_the_files_numbers(files, tmp_path, text, written):
    table = open_table(files.save(tmp_path, text))
    table.write(output := tmp_path / "out.csv", [(table.head, {"p": np.full(2, 0.921)})], [])
    assert output.read_text().splitlines()[1] == text.splitlines()[1] + written


@pytest.mark.parametrize("n_words", [2, 3, 6])
def test_texts_that_all_have_as_many_words_are_one_column(tables, n_words):
    texts = [" ".join(f"w{row}{'x' * word}" for word in range(n_words)) for row in range(12)]
    table = open_table(tables.save("\n".join(["shop", *texts])))
    assert table.names == ["shop"] and table.head.columns[0].tolist() == texts


def test_spaces_still_separate_columns_of_words_that_the_header_names(tables):
    rows = [f"{colour} {size}" for colour in ("red", "blue") for size in ("big", "small", "tiny")]
    assert open_table(tables.save("\n".join(["colour size", *rows]))).names == ["colour", "size"]


def test_the_line_that_names_the_separator_is_no_header_of_a_single_column(tables):
    table = open_table(tables.save("sep=,\nmessage\nIt came late\nThe lid is cracked\n"))
    assert table.names == ["message"] and len(table.head) == 2
