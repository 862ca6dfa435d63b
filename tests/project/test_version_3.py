"""Ledgers of format version 3 open whole, and older ones become that."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "files"


@pytest.mark.parametrize("name", ["list", "ticks"])
def test_tags_keep_their_labels_codebook_and_audit(run, project, name):
    shutil.copytree(STORED / "ledger_3" / name, ".", dirs_exist_ok=True)
    expected = json.loads(Path("expected.json").read_text())  # out.csv has an edit to take yet
    opened = project("a.csv")
    rows = enumerate(opened.examples.labels.by_row())
    assert {str(row): sorted(tags) for row, tags in rows if tags is not None} == expected["labels"]
    assert opened.codebook.described == {"red": "Of that colour", "big": "", "old": ""}
    assert opened.audit.verdict.result.accepted.sum() == expected["n_passed"] > 0


def test_a_ledger_of_version_2_says_that_it_may_now_hold_tags(run):
    shutil.copytree(STORED / "ledger_2" / "folder", ".", dirs_exist_ok=True)
    run("label bars")
    with closing(sqlite3.connect("bars.labels.db")) as ledger:
        assert ledger.execute("pragma user_version").fetchone() == (3,)
