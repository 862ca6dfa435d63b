"""What every format must do alike."""

from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos._utils import limits
from neurochaos.cli import main
from neurochaos.data.numbers import read_numbers
from neurochaos.io.formats.opening import open_table
from neurochaos.io.table import Hints

FORMS = ["csv", "semicolons", "title", "xlsx", "parquet", "arff", "jsonl"]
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
    files, tmp_path_factory, form, values, edits
):
    labels = ["oak", "pine tree", "oak", *[None] * (len(values) - 3)]
    rows = [[f"S{i}", *pair, labels[i]] for i, pair in enumerate(values)]
    path = files.save_as(form, tmp_path_factory.mktemp("form"), [["id", "x", "y", "kind"], *rows])
    with patch.object(limits, "BLOCK_ROWS", 4):
        output = files.rewrite(files.rewrite(path, edits=edits))
    table, block = files.read(output, label="kind")
    assert table.names == ["id", "x", "y", "kind", "kind_predicted"]
    numbers = [read_numbers(block.columns[i], table.marks[i]).tolist() for i in (1, 2)]
    assert list(zip(*numbers, strict=True)) == values
    assert block.columns[3].tolist() == [edits.get(i, old or "") for i, old in enumerate(labels)]
    assert block.columns[4].tolist() == ["a"] * len(values)


@pytest.mark.parametrize("seed", range(2))
def test_a_table_saved_another_way_gets_the_same_answers(files, tmp_path, seed):
    rng = np.random.default_rng(seed)
    values = (rng.normal(3, 1, (20, 2)) + np.arange(20)[:, None] % 2).round(3).tolist()
    labels = ["oak", "pine tree"] * 2 + [None] * 16
    rows = [["id", "x", "y", "kind"], *([f"S{i}", *values[i], labels[i]] for i in range(20))]
    answers = []
    for form in FORMS:
        (folder := tmp_path / form).mkdir()
        path = files.save_as(form, folder, rows)
        output = path.with_stem("out")
        assert main(["label", str(path), "--label", "kind", "-o", str(output)]) == 0
        table, block = files.read(output, label="kind")
        confidence = read_numbers(block.columns[5], table.marks[5])
        answers.append((block.columns[4].tolist(), confidence.tolist()))
    assert answers == [answers[0]] * len(FORMS)
    assert set(answers[0][0]) == {"oak", "pine tree"}


@pytest.mark.parametrize("form", ["xlsx", "across"])
def test_answers_go_to_the_rows_that_were_read_even_if_the_file_changes(files, tmp_path, form):
    rows = [["id", "x", "y", "kind"], *([f"S{i}", i + 0.5, 2, "ab"[i % 2]] for i in range(5))]
    table = open_table(path := files.save_as(form, tmp_path, rows), Hints(label="kind"))
    files.save_as(form, tmp_path, [rows[0], *rows[:0:-1]])
    answers = [(block, {"copy": pd.Categorical(block.columns[0])}) for block in table.blocks()]
    table.write(output := path.with_stem("out"), answers, [])
    assert (written := files.columns(output, label="kind"))["copy"] == written["id"]
