import os
import sqlite3
import stat
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from neurochaos.project import ledger

LEDGER = "iris.csv.labels.db"


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("command", ["label", "suggest"])
def test_standard_output_makes_no_ledger(run, command):
    run(f"{command} iris.csv -o -")
    assert names() == ["iris.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="has no modes")
@pytest.mark.parametrize("mode", [0o600, 0o640])
def test_no_file_is_more_open_than_the_data(run, mode):
    usual = os.umask(0o022)
    run("label iris.csv -o old.csv")
    Path("iris.csv").chmod(mode)
    run("label iris.csv -o old.csv")
    run("label iris.csv --save m --report r.html")
    assert os.umask(usual) == 0o022
    assert {stat.S_IMODE(path.stat().st_mode) for path in Path().iterdir()} == {mode}


def test_a_locked_ledger_is_waited_for_and_then_named(run, monkeypatch):
    run("label iris.csv")
    with closing(sqlite3.connect(LEDGER, isolation_level=None, check_same_thread=False)) as other:
        other.execute("begin exclusive")
        with monkeypatch.context() as patch:
            patch.setattr(ledger, "WAIT_SECONDS", 0.05)
            said = run("label iris.csv", 1).err
        assert "another program still holds it" in said and "away" not in said
        threading.Timer(0.2, other.rollback).start()
        run("label iris.csv")


def test_a_ledger_of_a_newer_release_is_refused_and_left_alone(run):
    run("label iris.csv")
    with closing(sqlite3.connect(LEDGER)) as database:
        database.execute(f"pragma user_version = {ledger.VERSION + 1}")
    before = Path(LEDGER).read_bytes()
    assert "newer neurochaos" in run("label iris.csv", 1).err
    assert Path(LEDGER).read_bytes() == before


def test_the_records_of_replaced_outputs_do_not_pile_up(run):
    sizes = []
    for _ in range(3):
        for _ in range(22):
            run("label iris.csv -o out.csv --model paper")
        sizes.append(Path(LEDGER).stat().st_size)
    assert sizes[2] < 1.2 * sizes[1]  # with no pruning, it would be 1.4


def test_a_moved_folder_keeps_its_project(run, tmp_path_factory, monkeypatch):
    run("label iris.csv -o out.csv")
    text = Path("out.csv").read_text()
    Path("out.csv").write_text(text.replace(",,setosa,", ",,virginica,", 1))
    monkeypatch.chdir(Path.cwd().rename(tmp_path_factory.mktemp("moved") / "here"))
    assert "Took 1 corrected answer" in run("label iris.csv").err
