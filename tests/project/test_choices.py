import re

import numpy as np
import pandas as pd
import pytest

from neurochaos._utils import limits
from neurochaos.data.numbers import read_numbers
from neurochaos.data.spelling import defuse, tidy

N = 40
RNG = np.random.default_rng(0)
BASE = pd.DataFrame({"x": RNG.normal(size=N).round(2), "kind": ["a", *[""] * (N - 2), "b"]})


def with_column(name, values, place=0):
    frame = BASE.copy()
    frame.insert(place, name, values)
    return frame.to_csv(index=False)


@pytest.mark.parametrize(
    ("name", "values", "place"),
    [
        ("n", range(1, N + 1), 0),
        ("n", range(N, 0, -1), 2),
        ("n", RNG.permutation(N), 1),
        ("n", [*range(101, 121), *range(201, 221)], 1),
        ("n", np.cumsum(RNG.integers(1, 900, N)), 0),
        ("", RNG.integers(1, 10**6, N), 0),
        ("PatientID", RNG.integers(1, 9, N), 1),
        ("Sample no.", RNG.integers(1, 10**6, N), 1),
        ("tube", [f"S{i:03}" for i in range(N)], 1),
        ("tube", [f"{i // 8}_{i % 8}" for i in range(N)], 1),
        ("tube", [f"{number:05}" for number in RNG.permutation(9999)[:N]], 1),
        ("specimen", [i // 4 for i in range(N)], 1),
        ("Sample", [f"S{i // 4}" for i in range(N)], 1),
        ("seen", ["2024-01-05", "2024-02-06"] * (N // 2), 1),
        ("Notes", ["redo", "", "", "ok"] * (N // 4), 1),
    ],
)
def test_row_numbers_ids_dates_and_sparse_notes_are_no_inputs(tables, name, values, place):
    text = with_column(name, values, place)
    examples = tables.read(text)
    assert list(examples.X) == ["x"]
    assert f"Left out: {name or 'column_1'} (" in examples.notes[2]
    assert len(tables.read(text, use=[name or "1"]).X.columns) == 2


@pytest.mark.parametrize(
    ("name", "values", "is_numeric"),
    [
        ("area", RNG.integers(40_000, 90_000, N), True),
        ("day", [*range(1, 21)] * 2, True),
        ("ID", RNG.random(N), True),
        ("dose", ["n/a", "#DIV/0!", "oops", *range(3), *[1] * (N - 6)], True),
        ("level", ["<LOD"] * 25 + [*RNG.random(15)], True),
        ("doors", ["2", "3", "4", "5more"] * (N // 4), False),
        ("test", ["+", "-"] * (N // 2), False),
        ("grade", ["1-", "2+", "2", "2-"] * (N // 4), False),
    ],
)
def test_measurements_and_categories_are_inputs(tables, name, values, is_numeric):
    column = tables.read(with_column(name, values), "kind").X[name]
    assert (column.dtype == float) == is_numeric
    assert is_numeric or column.tolist() == values


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1,234", ".", 1234),
        ("1,234", ",", 1.234),
        ("1.234", ",", 1234),
        ("0.234", ",", 0.234),
        ("1 234,5", None, 1234.5),
        ("1,5E-3", None, 0.0015),
        ("\u22123.5", None, -3.5),
        ("TRUE", None, 1),
        ("12.5%", None, 0.125),
        ("$1,200.50", None, 1200.5),
        ("\uff15\uff0e\uff11", None, 5.1),
        *[(cell, ".", np.nan) for cell in ["1_2", "inf", "1e999", "1.2.3", "10²", "14.6 9", "5,"]],
    ],
)
def test_numbers(cell, mark, value):
    np.testing.assert_equal(read_numbers(np.array([cell], dtype=object), mark), [value])


@pytest.mark.parametrize(("form", "mark"), [("{:.2f}-", "."), ("{:.2f} -", ","), ("${:.2f}-", ".")])
def test_a_minus_sign_may_come_last(tables, form, mark):
    values = np.random.default_rng(0).normal(-1, size=(N, 3)).round(2)
    values[0] = -abs(values[0])  # a first row of no plain number could pass for units
    cells = [[form.format(-x) if x < 0 else f"{x:.2f}" for x in row] for row in values]
    rows = [";".join([*row, kind]) for row, kind in zip(cells, BASE["kind"], strict=True)]
    text = "\n".join(["p;q;r;kind", *rows]).replace(".", mark)
    np.testing.assert_allclose(tables.read(text, "kind").X, values)


def test_all_spellings_of_missing_are_alike(tables):
    text = "x,hue,kind\n1.5,red,a\n2.5,Red ,b\n3.5,blue,\n4.5,blue,\n{0},{0},b\n0.5,red,\n"
    frames = [tables.read(text.format(cell), "kind").X for cell in ["", "NA", "NaN", "<NA>", "?"]]
    assert all(frame.equals(frames[0]) for frame in frames)
    assert frames[0]["hue"].cat.codes.tolist() == [1, 1, 0, 0, -1, 1]


@pytest.mark.parametrize(
    ("cells", "classes"),
    [
        (["None", "NA", "01", "1", ""], ["None", "NA", "01", "1", None]),
        (["Setosa", "setosa ", "Setosa", "Yes", "yes"], ["Setosa"] * 3 + ["Yes"] * 2),
        (["AA", "Aa", "aa", "AaBb", "AABB"], ["AA", "Aa", "aa", "AaBb", "AABB"]),
        (["+", "-", "-1", "'=A1", "=A1"], ["+", "-", "-1", "=A1", "=A1"]),
    ],
)
def test_labels_are_literal_text(tables, cells, classes):
    text = "x,kind\n" + "".join(f"{i}.5,{cell}\n" for i, cell in enumerate(cells))
    examples = tables.read(text, "kind")
    assert examples.y.tolist() == classes
    assert any("as one class" in note for note in examples.notes) == (len({*classes}) < 5)


@pytest.mark.parametrize("blank", ["NA", "Unknown"])
def test_a_text_can_be_said_to_mean_no_label(tables, blank):
    text = f"x,kind\n1.5,a\n2.5,{blank}\n3.5,b\n"
    assert f"--unlabelled {blank!r}" in tables.read(text, "kind").notes[-1]
    assert tables.read(text, "kind", unlabelled=[blank]).y.tolist() == ["a", None, "b"]


@pytest.mark.parametrize("text", ["=1+1", "@SUM(A1)", "+cmd", "-2+3", "+/-", "-1+A1"])
def test_formulas_are_defused_and_read_back(text):
    assert defuse(text) == f"'{text}"
    assert tidy(defuse(text)) == text


def test_the_label_column_is_taken_only_when_plain(tables):
    assert tables.read(with_column("site", ["n", "s"] * (N // 2))).label == "kind"
    with pytest.raises(ValueError, match=r"--label \(candidates: sex, kind\)"):
        tables.read(with_column("sex", ["f", "m", *[""] * (N - 2)]))
    with pytest.raises(ValueError, match=r"candidates: kind, site"):
        tables.read(BASE.assign(kind="", site=["n", "s"] * (N // 2)).to_csv(index=False))
    with pytest.raises(ValueError, match=r"no column 'knd'; its columns are x, kind"):
        tables.read(BASE.to_csv(index=False), "knd")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("kind_confidence", RNG.random(N).round(2)),
        ("kind_predicted", ["by eye", "unsure"] * (N // 2)),
        ("kind_unfamiliar", ["true", "false"] * (N // 2)),
        ("mass_predicted", RNG.random(N).round(2)),
    ],
)
def test_only_our_own_columns_are_replaced(tables, name, values):
    text = with_column(name, values, 2)
    once = tables.rewrite(text)
    twice = pd.read_csv(tables.rewrite(once, answer="b"), dtype=str)
    assert twice.shape == (N, 6)
    assert twice[name].tolist() == list(map(str, values))
    assert set(twice.iloc[:, 3]) == {"b"}
    assert tables.read(once).X.equals(tables.read(text).X)


def test_a_large_file_gives_all_its_labels_and_an_even_sample(tables, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 64)
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 100)
    rows = [f"{i},{i}.5,{'ab'[i % 2] if i % 333 == 332 else ''}\n" for i in range(2000)]
    examples = tables.read("n,x,kind\n" + "".join(rows), "kind")
    assert examples.rows[examples.labelled].tolist() == list(range(332, 2000, 333))
    assert examples.X.to_numpy().tolist() == [[row + 0.5] for row in examples.rows]
    assert len(examples.rows) == 106
    assert np.histogram(examples.rows, 4, (0, 2000))[0].min() > 15
    assert "random sample" in examples.notes[1]


def test_real_files_match_their_index(tables, shared):
    folder = shared / "data" / "files"
    for file in pd.read_csv(folder / "INDEX.tsv", sep="\t").itertuples():
        index = re.search(r"index (\d+)", file.label_column)
        label = str(int(index[1]) + 1) if index else file.label_column
        examples = tables.read(folder / file.file, label)
        classes = len(set(examples.y[examples.labelled]))
        constant = sum("the same in every row" in note for note in examples.notes)
        found = len(examples.X), len(examples.X.columns) + constant, classes
        assert found == (file.rows, file.feature_columns, file.classes)
        again = tables.read(
            tables.rewrite(tables.save((folder / file.file).read_bytes(), file.file), label)
        )
        assert again.X.equals(examples.X), file.file
        assert again.y.tolist() == examples.y.tolist()
