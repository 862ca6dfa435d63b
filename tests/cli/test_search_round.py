import shutil
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos._utils import limits

OUT = "rare.labelled.csv"
ROUND = f"suggest rare.csv --find rare -o {OUT}"


def picks(frame=None):
    frame = pd.read_csv(OUT) if frame is None else frame
    return frame.dropna(subset="label_suggested").sort_values("label_suggested")["id"].tolist()


def answer(truth, ids=None):
    frame = pd.read_csv(OUT, dtype=str)
    is_picked = frame["id"].isin(picks() if ids is None else ids)
    frame.loc[is_picked, "label"] = frame["id"].map(truth)
    frame.to_csv(OUT, index=False)


def test_rounds_go_on_with_the_printed_command_until_one_can_stop(run, rare):
    said = run("suggest rare.csv --find rare -n 30").err
    assert "no evidence yet" in said and "Type 'rare' or 'not rare'" in said
    read = []
    while "You can stop." not in said:
        assert "You cannot stop yet." in said
        read += picks()
        answer(rare)
        said = run(said.rpartition("run: neurochaos ")[2]).err
    frame = pd.read_csv(OUT)
    n_rare = int(np.sum(rare == "rare"))
    assert f"Found {n_rare} 'rare' in {len(read)} read, of 300 rows. With 90% confidence" in said
    assert len(read) < 300 and f"We read {len(read)} of 300 rows" in said
    assert frame.sort_values("label_search_order")["id"].tolist()[: len(read)] == read
    n_random = np.sum((frame["label_search_drawn"] == "random") & frame["label"].notna())
    assert n_random and f" {n_random} came from random draws" in said
    assert sorted(frame["label_search_rank"].dropna()) == list(range(1, 301 - len(read)))
    assert frame["label_search_rank"].notna().equals(frame["label"].isna())
    assert [path.name for path in Path().glob("rare.l*")] == [OUT]


def test_rows_come_again_until_they_have_a_label(run, rare):
    run(ROUND)
    first, written = picks(), Path(OUT).read_bytes()
    run(ROUND)
    assert Path(OUT).read_bytes() == written
    answer(rare, first[:5])
    assert "No label yet for 7 rows" in run(ROUND).err
    assert picks()[:7] == first[5:] and len(set(picks()) - set(first)) == 5


@pytest.mark.parametrize("slip", ["rrae", "yes", "1"])
def test_a_find_that_was_typed_in_another_way_is_not_counted_as_a_miss(run, rare, slip):
    run(ROUND)
    answer(rare.replace("rare", slip))
    assert f"The label {slip!r} looks like 'rare'" in run(ROUND, status=1).err
    answer(rare)
    assert "in 12 read" in run(ROUND).err


def test_standard_output_keeps_nothing_and_gains_no_evidence(run, rare):
    frame = pd.read_csv("rare.csv").assign(label=None)
    for _ in range(4):
        result = run("suggest rare.csv --find rare -n 50 -o -")
        written = pd.read_csv(StringIO(result.out))
        assert "no evidence yet" in result.err and "You cannot stop" in result.err
        assert set(written["label_search_drawn"].dropna()) <= {"given"}
        is_picked = frame["id"].isin(picks(written))
        assert is_picked.sum() == 50 and frame["label"][is_picked].isna().all()
        frame.loc[is_picked, "label"] = frame["id"].map(rare)
        frame.to_csv("rare.csv", index=False)
    assert not list(Path().glob("*.db"))


def test_a_sort_keeps_the_evidence_and_a_removed_row_restarts_it(run, rare):
    said = run(f"{ROUND} -n 40").err
    while "With 90%" not in said:
        answer(rare)
        said = run(f"{ROUND} -n 40").err
    standing = next(line for line in said.splitlines() if "With 90%" in line)
    data = pd.read_csv("rare.csv").sort_values("x0")
    data.to_csv("rare.csv", index=False)
    assert standing in run(ROUND).err
    data[1:].to_csv("rare.csv", index=False)
    said = run(ROUND).err
    assert "starts again" in said and "no evidence yet" in said
    assert "starts again" not in run(ROUND).err


def test_every_row_is_searched_where_learning_takes_a_sample(run, rare, monkeypatch):
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 40)
    said = run(f"{ROUND} -n 300").err
    assert "sample" not in said and len(picks()) == 300


def test_too_many_rows_are_refused(run, rare, monkeypatch):
    monkeypatch.setattr(limits, "LABELLED_CELLS", 1000)
    assert "cells to search" in run(ROUND, status=1).err


@pytest.mark.parametrize("dropped", [[], ["label_search_drawn", "label_suggested"]])
def test_the_columns_never_become_inputs_even_with_no_ledger(run, rare, dropped):
    for _ in range(2):
        run(f"{ROUND} -n 30")
        answer(rare)
    Path("elsewhere").mkdir()
    pd.read_csv(OUT).drop(columns=dropped).to_csv("elsewhere/sent.csv", index=False)
    assert "Using 3 columns: x0, x1, x2 " in run("label elsewhere/sent.csv").err
    said = run("suggest elsewhere/sent.csv --find rare -o again.csv").err
    assert "Using 3 columns" in said and "no evidence yet" in said
    assert sum("search" in name for name in pd.read_csv("again.csv")) == 3


def test_other_commands_do_not_learn_a_class_that_only_says_what_a_row_is_not(run, iris):
    command = "suggest iris.csv --find setosa -n 60 -o out.csv"
    run(command)
    frame = pd.read_csv("out.csv")
    truth = iris["species"].where(iris["species"] == "setosa", "not setosa")
    frame.loc[frame["species_suggested"].notna(), "species"] = truth
    frame.to_csv("out.csv", index=False)
    said = run("label iris.csv -o answers.csv").err
    assert "--find setosa" in said and "'not setosa' names no one class" in said
    assert set(pd.read_csv("answers.csv")["species_predicted"]) == set(iris["species"])
    assert "Picked 12 rows" in run("suggest iris.csv").err
    assert "in 66 read" in run(command).err
    assert "a column of its own" in run("suggest iris.csv --find virginica", status=1).err


def test_a_full_column_without_the_class_is_no_reason_to_stop(run, iris):
    iris.to_csv("iris.csv", index=False)
    assert "none is 'hybrid'" in run("suggest iris.csv --find hybrid", status=1).err
    assert "Every row has been read" in run("suggest iris.csv --find setosa").err


def test_a_description_starts_a_search_and_is_remembered(run):
    shutil.copy(Path(__file__).parents[2] / "examples" / "tickets.csv", ".")
    command = "suggest tickets.csv --label late --find late --no-pretrained -n 2 -o out.csv"
    run(f"{command} --like parcel")
    frame = pd.read_csv("out.csv", dtype=str)
    assert frame["message"][frame["late_suggested"].notna()].str.contains("parcel").all()
    frame.assign(late=np.where(frame["late_suggested"].notna(), "late", "")).to_csv(
        "out.csv", index=False
    )
    assert "the description 'parcel'" in run(command).err


@pytest.mark.parametrize("ending", ["xlsx", "parquet", "jsonl"])
def test_other_formats_go_round_with_numbers_for_classes(run, rare, ending):
    save, load = {
        "xlsx": (
            partial(pd.DataFrame.to_excel, index=False),
            partial(pd.read_excel, engine="openpyxl"),
        ),
        "parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
        "jsonl": (
            partial(pd.DataFrame.to_json, orient="records", lines=True),
            partial(pd.read_json, lines=True),
        ),
    }[ending]
    truth = pd.Series((rare == "rare").to_numpy(), dtype="Int64")
    frame = pd.read_csv("rare.csv").assign(label=truth.where(truth.index == truth.idxmax()))
    save(frame, f"data.{ending}")
    command = f"suggest data.{ending} --find 1 -n 5 -o out.{ending}"
    assert "Type '1' or '0'" in run(command).err
    frame = load(f"out.{ending}")
    frame.loc[frame["label_suggested"].notna(), "label"] = truth
    save(frame, f"out.{ending}")
    assert "Found 6 '1' in 6 read" in run(command).err
    assert load(f"out.{ending}")["label_search_drawn"].value_counts()["ranked"] == 10


def test_a_folder_goes_round_too(run, shapes):
    command = "suggest shapes --find upright --no-pretrained -n 4 -o out.csv"
    run(command)
    frame = pd.read_csv("out.csv")
    is_picked = frame["label_suggested"].notna()
    assert frame["path"][is_picked].str.contains("upright").all()
    frame.loc[is_picked, "label"] = "upright"
    frame.to_csv("out.csv", index=False)
    assert "Found 6 'upright' in 8 read, of 24 images" in run(command).err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("suggest iris.csv --find setossa", "'setosa' looks like it"),
        ("suggest iris.csv --like small", "name that class with --find"),
        ("suggest iris.csv --find setosa --like small", "this data has none"),
        ("suggest iris.csv --find NA --unlabelled NA", "drop it from --unlabelled"),
        ("open iris.csv --find setosa --save m.model", "takes no --save"),
    ],
)
def test_refusals_leave_no_file(run, command, cause):
    assert cause in run(command, status=1).err
    assert [path.name for path in Path().iterdir()] == ["iris.csv"]
