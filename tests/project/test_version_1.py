"""What release 0.2.0 stored opens whole."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

STORED = Path(__file__).parents[1] / "files" / "ledger_1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


def by_row(labels):
    return {int(row): label for row, label in labels.items()}


@pytest.fixture
def restore(run):
    return lambda name: shutil.copytree(STORED / name, ".", dirs_exist_ok=True)


@pytest.mark.parametrize(("name", "data"), [("table", "flowers.csv"), ("folder", "bars")])
@pytest.mark.parametrize("first", ["open", "label"])
def test_a_journal_keeps_its_labels_classes_and_half_done_audit(
    restore, run, visit, name, data, first
):
    restore(name)
    if first == "label":
        run(f"label {data}")
    visitor, expected = visit(data), EXPECTED[name]
    assert visitor.labels == by_row(expected["labels"])
    assert visitor.state()["classes"] == expected["classes"]
    assert visitor.session.labelling.waiting() == expected["waiting"]
    assert np.flatnonzero(visitor.session.project.examples.audited).tolist() == expected["audited"]


def test_a_journal_keeps_its_choices_and_its_other_column(restore, run):
    restore("table")
    assert "Using 3 columns" in run("label flowers.csv -o out.csv").err
    assert pd.read_csv("out.csv")["size"].dropna().to_dict() == {3: "small", 120: "large"}


def test_a_journals_label_waits_for_its_row(restore, run):
    restore("table")
    frame = pd.read_csv("flowers.csv")
    frame.drop(index=5)[::-1].to_csv("flowers.csv", index=False)
    said = run("label flowers.csv").err
    assert "Left out 1 label" in said and "audit must be drawn again" in said
    frame.to_csv("flowers.csv", index=False)
    run("label flowers.csv -o out.csv")
    assert pd.read_csv("out.csv")["species"].dropna().to_dict() == by_row(
        EXPECTED["table"]["labels"]
    )


def test_a_filled_in_audit_file_is_judged_as_before(restore, run):
    restore("audit")
    run("audit filled.csv -o judged.csv")
    judged = pd.read_csv("judged.csv").query("species_accepted == True")
    assert sorted(judged["sample_id"]) == EXPECTED["audit"]["accepted"]


@pytest.mark.parametrize("option", ["", "-o flowers.labelled.csv"])
def test_an_output_gives_its_typed_labels(restore, run, option):
    restore("output")
    assert "Took 3 labels from flowers.labelled.csv" in run(f"label flowers.csv {option}").err
    output = pd.read_csv("flowers.labelled.csv" if option else "flowers.labelled.2.csv")
    assert output["species"].dropna().to_dict() == by_row(EXPECTED["output"]["labels"])
