from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos._utils import limits
from neurochaos.project.kept_searches import LogStore

OPEN = "rare.csv --find rare"


def read(page, truth, n):
    rows = []
    for _ in range(n):
        rows.append(page.rows()[0])
        page.label({rows[-1]: truth.iloc[rows[-1]]})
        page.state()
    return rows


def test_from_nothing_to_you_can_stop_on_more_rows_than_a_sample(rare, visit, monkeypatch):
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 100)
    page, rows = visit(OPEN), []
    assert "no evidence yet" in page.state()["side"]
    while "You can stop" not in page.state()["side"]:
        rows += read(page, rare, 1)
    assert len(set(rows)) == len(rows) < 300
    assert set(np.flatnonzero(rare == "rare")) <= set(rows)
    page.send("write", report=True, model=False)
    frame = pd.read_csv("rare.labelled.csv")
    assert frame.sort_values("label_search_order").index[: len(rows)].tolist() == rows
    methods = page.state()["methods"]
    assert "confidence sequence" in methods
    assert methods.replace("'", "&#39;") in Path("rare.report.html").read_text()


def test_a_kill_loses_neither_a_label_nor_a_row_that_was_shown(rare, visit):
    page = visit(OPEN)
    read(page, rare, 5)
    shown, side = page.rows(), page.state()["side"]
    page = visit(OPEN)
    assert page.session.ranker.search.waiting().tolist() == shown == page.rows()
    assert page.state()["side"] == side


def test_no_row_is_shown_unless_the_log_has_been_saved(rare, visit, monkeypatch):
    def fail(store, log):
        raise OSError("The disk is full.")

    page = visit(OPEN)
    monkeypatch.setattr(LogStore, "save", fail)
    assert page.get("cards").status_code == 507
    assert not len(page.session.ranker.search.log)


def test_only_rows_that_were_offered_take_only_the_two_labels(rare, visit):
    page = visit(OPEN)
    shown = page.rows()
    unseen = min(set(range(3)) - set(shown))
    assert "not offered" in page.send("label", 400, labels=[[unseen, "rare"]])
    assert "neither" in page.send("label", 400, labels=[[shown[0], "odd"]])
    page.send("rename-class", 404, old="rare", new="odd")
    assert page.labels == {}


def test_undo_brings_a_row_back_and_a_skipped_one_comes_last(rare, visit):
    pd.read_csv("rare.csv")[:8].to_csv("rare.csv", index=False)
    page = visit(OPEN)
    (first,) = read(page, rare, 1)
    assert page.send("undo")["rows"] == [first] and page.rows()[0] == first
    page.send("skip", row=first)
    assert "You skipped 1 row" in page.state()["side"]
    assert read(page, rare, 8)[-1] == first
    assert page.rows() == [] and "Every row has been read" in page.state()["side"]


def test_export_needs_only_one_class(rare, visit):
    page = visit(OPEN)
    page.label({(row := page.rows()[0]): "rare"})
    assert page.session.needs_writing
    page.send("write", report=True, model=False)
    assert pd.read_csv("rare.labelled.csv")["label"].dropna().to_dict() == {row: "rare"}
    assert not page.session.needs_writing


def test_a_round_that_is_drawn_while_the_page_is_open_is_shared(rare, visit, run):
    page = visit(OPEN)
    shown = page.rows()
    run("suggest rare.csv --find rare -n 6 -o round.csv")
    picks = pd.read_csv("round.csv").sort_values("label_suggested").index[:6].tolist()
    assert picks[:2] == shown and read(page, rare, 6) == picks


def test_export_reads_changed_data_again_and_says_what_that_costs(rare, visit):
    page = visit(OPEN)
    read(page, rare, 3)
    pd.read_csv("rare.csv")[:-1].to_csv("rare.csv", index=False)
    page.send("write", report=False, model=False)
    side = page.state()["side"]
    assert "of 299 rows" in side and "starts again" in side


def test_the_page_for_classes_keeps_what_a_search_said(iris, visit):
    page = visit("iris.csv --find setosa")
    page.label({(row := page.rows()[0]): "not setosa"})
    page = visit("iris.csv")
    assert page.state()["classes"] == ["setosa", "versicolor", "virginica"]
    page.label({row: "virginica"})
    page.send("undo")
    assert visit("iris.csv --find setosa").labels[row] == "not setosa"


@pytest.mark.parametrize("kind", ["images", "sounds", "signals"])
def test_every_kind_is_searched_and_shown(media_folder, visit, kind):
    page = visit(f"{media_folder(kind)} --find high --no-pretrained")
    row = page.rows()[0]
    assert int(Path(page.session.project.place(row)).stem) % 2
    assert kind == "signals" or page.get(f"picture/{row}/0/100").status_code == 200
    page.label({row: "low"})
    assert "2 found in 5 read" in page.state()["side"]
    page.send("write", report=True, model=False)
