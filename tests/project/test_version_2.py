"""Ledgers of format version 2 open whole, and their keys still find their rows."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

STORED = Path(__file__).parents[1] / "files" / "ledger_2"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.fixture
def restore(run):
    return lambda name: shutil.copytree(STORED / name, ".", dirs_exist_ok=True)


def turn_and_respell(path):
    """Save the rows backwards, and as a spreadsheet spells them."""
    frame = pd.read_csv(path)[::-1]
    if "seen" in frame:
        frame["seen"] = pd.to_datetime(frame["seen"]).dt.strftime("%m/%d/%y")
    frame.to_csv(path, index=False, float_format="%.9g")


@pytest.mark.parametrize("is_turned", [False, True])
def test_a_table_keeps_its_labels_choices_and_audits(restore, visit, is_turned):
    restore("table")  # out.csv has three edits that the ledger has not taken yet
    expected, positions = EXPECTED["table"], list(range(150))
    if is_turned:
        turn_and_respell("flowers.csv")
        positions.reverse()
    visitor = visit("flowers.csv")
    project = visitor.session.project
    assert visitor.labels == {positions[int(row)]: c for row, c in expected["labels"].items()}
    assert visitor.state()["classes"] == expected["classes"]
    assert visitor.session.labelling.waiting() == [positions[row] for row in expected["waiting"]]
    assert project.audits.spent == expected["spent"]
    assert project.audit.verdict.result.accepted.sum() == expected["n_passed"]
    assert project.changed_cells("size") == {positions[3]: "small", positions[120]: "large"}
    assert "sepal_width" not in project.examples.schema.inputs


def test_a_folders_label_follows_its_file(restore, run):
    restore("folder")
    Path("out.csv").unlink()
    Path("bars/4.png").rename("bars/renamed.png")
    run("label bars -o new.csv")
    labels = pd.read_csv("new.csv", index_col="path")["label"].dropna().to_dict()
    assert labels == {"across/0.png": "across", "upright/1.png": "upright", "renamed.png": "across"}


def test_a_search_keeps_its_order_and_its_evidence(restore, visit):
    restore("search")
    expected = EXPECTED["search"]
    standing = visit("flowers.csv --find setosa").session.ranker.search.standing()
    assert standing.log.rows.tolist() == expected["rows"]
    assert standing.log.ways.tolist() == expected["ways"]
    for name in ("found", "read", "random_read"):
        assert getattr(standing.bound, name) == expected[name] > 0
