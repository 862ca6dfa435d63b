import json
import os
import signal
import sys
from functools import partial
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pandas as pd
import pytest

from neurochaos.cli import main

LABELS = {0: "setosa", 1: "setosa", 50: "versicolor", 51: "versicolor"}


def labels_by_id(path):
    return pd.read_csv(path, index_col="sample_id")["label"].dropna().to_dict()


def post(server, action, **body):
    origin = server.address.rsplit("/", 2)[0]
    data = json.dumps({"id": os.urandom(8).hex(), **body}).encode()
    headers = {"Content-Type": "application/json", "Origin": origin}
    with build_opener(ProxyHandler({})).open(Request(f"{server.address}0/{action}", data, headers)):
        pass


def test_label_takes_the_pages_labels_and_the_page_takes_typed_ones(flowers, visit):
    visitor = visit("flowers.csv")
    visitor.label(LABELS)
    visitor.stop()
    assert main(["label", "flowers.csv"]) == 0
    output = pd.read_csv("flowers.labelled.csv")
    assert output["label"].dropna().to_dict() == LABELS
    output.loc[[1, 100], "label"] = "virginica"
    output.to_csv("flowers.labelled.csv", index=False)
    assert visit("flowers.csv").labels == LABELS | {1: "virginica", 100: "virginica"}


def test_a_change_in_the_page_beats_the_output_that_it_wrote_before(flowers, visit):
    visitor = visit("flowers.csv -o out.csv")
    visitor.label(LABELS | {2: "versicolor"})
    visitor.send("write", report=False, model=False)
    visitor.label({1: "", 2: "setosa"})
    wanted = visitor.labels
    again = visit("flowers.csv -o out.csv")
    assert again.labels == wanted and 1 not in wanted and again.session.needs_writing

    # From this export on, even a label that the row once had must have been typed.
    again.send("write", report=False, model=False)
    output = pd.read_csv("out.csv")
    output.loc[2, "label"] = "versicolor"
    output.to_csv("out.csv", index=False)
    again.send("write", report=False, model=False)
    assert labels_by_id("out.csv")["S2"] == "versicolor"


def test_an_older_output_does_not_take_back_a_correction(flowers, visit):
    for labels in (LABELS, {1: "virginica"}):
        visitor = visit("flowers.csv")
        visitor.label(labels)
        visitor.send("write", report=False, model=False)
    Path("flowers.labelled.2.csv").rename("sent.csv")
    assert visit("flowers.csv").labels == LABELS | {1: "virginica"}


@pytest.mark.parametrize("name", ["data.csv", "data.xlsx"])
def test_an_input_that_changes_while_the_page_is_open_is_read_again(flowers, visit, name):
    def save(frame):
        (frame.to_csv if name.endswith("csv") else frame.to_excel)(name, index=False)

    frame = pd.read_csv("flowers.csv")
    save(frame)
    visitor = visit(name)
    visitor.label({0: "setosa", 50: "versicolor"})
    save(frame[:0:-1])
    changed = Path(name).read_bytes()
    visitor.label({1: "setosa"})
    notes = visitor.send("write", report=False, model=False)
    read = pd.read_csv if name.endswith("csv") else partial(pd.read_excel, engine="openpyxl")
    output = read(visitor.session.project.target, index_col="sample_id")
    assert output["label"].dropna().to_dict() == {"S50": "versicolor", "S1": "setosa"}
    assert "Left out 1 label" in " ".join(notes) and Path(name).read_bytes() == changed


def test_a_label_does_not_pass_to_another_file_of_the_same_name(media_folder, visit):
    visitor = visit(media_folder("pictures"))
    rows = [visitor.get("matches", show="all", text=f"/{n}.tif").json[0] for n in (4, 5)]
    visitor.label(dict.fromkeys(rows, "mine"))
    Path("pictures/unlabelled/4.tif").write_bytes(Path("pictures/unlabelled/6.tif").read_bytes())
    assert [row for row, name in visit("pictures").labels.items() if name == "mine"] == rows[1:]


def test_a_damaged_journal_is_refused_and_left_alone(flowers, capsys):
    Path("flowers.csv.labels.db").write_text("Not a database, but perhaps someone's work.")
    assert main(["open", "flowers.csv"]) == 1
    assert "flowers.csv.labels.db cannot be read" in capsys.readouterr().err
    assert Path("flowers.csv.labels.db").read_text().startswith("Not a")


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_nothing_acknowledged_is_lost_to_a_full_disk_or_a_kill(flowers, serve, capsys, stop):
    import resource

    server = serve("flowers.csv --no-browser")
    assert main(["open", "flowers.csv"]) == 1 and "open already" in capsys.readouterr().err
    post(server, "label", labels=list(LABELS.items()))
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1000, limits[1]))
    with pytest.raises(HTTPError, match="507"):
        post(server, "label", labels=[[100, "refused"]])
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
    post(server, "label", labels=[[101, "virginica"]])
    server.kill()
    server.wait()

    server = serve("flowers.csv --no-browser")
    server.send_signal(stop)
    assert server.wait(20) == 0 and "Wrote flowers.labelled.csv" in server.stderr.read()
    wanted = {f"S{row}": name for row, name in (LABELS | {101: "virginica"}).items()}
    assert labels_by_id("flowers.labelled.csv") == wanted
