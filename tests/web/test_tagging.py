import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from neurochaos.cli import main
from neurochaos.web.class_keys import likely_keys

TAGS = {"setosa": ("small",), "versicolor": (), "virginica": ("long", "wide")}
FEW = [0, 1, 2, 50, 51, 52, 100, 101, 102]


def sets_of(visitor):
    return {row: set(tags) for row, tags in visitor.labels.items()}


@pytest.fixture(params=["list", "columns", "ticks"])
def tagged(request, flowers, visit):
    """A visit to a file in which a few rows have tags, in each of the three forms."""
    frame = pd.read_csv("flowers.csv")
    for row in FEW:
        tags = TAGS[flowers[row]]
        if request.param == "list":
            frame.loc[row, "tags"] = ";".join(tags) or "none"
            continue
        yes, no = ("yes", "no") if request.param == "columns" else ("x", "" if tags else "-")
        for tag in ("small", "long", "wide"):
            frame.loc[row, tag] = yes if tag in tags else no
    frame.to_csv("tagged.csv", index=False)
    visitor = visit("tagged.csv")
    visitor.state()
    return visitor


def test_what_the_page_saves_is_in_the_output_and_reads_back(tagged, visit):
    given = sets_of(tagged) | {5: {"small", "odd, but fine"}, 60: set(), 110: {"long"}}
    tagged.label({5: ["SMALL", "odd, but fine"], 60: [], 110: ["long"], 0: ""})
    del given[0]
    assert sets_of(tagged) == given
    tagged.send("write", report=True, model=True)
    Path("far").mkdir()
    shutil.copy("tagged.labelled.csv", "far/copy.csv")
    assert sets_of(visit("far/copy.csv")) == given
    report = Path("tagged.report.html").read_text("utf-8")
    assert "<h2>Tags</h2>" in report and "unknown until an audit" in report
    assert main(["label", "tagged.csv", "--report", "again.html"]) == 0
    assert "<b>139</b>" in Path("again.html").read_text("utf-8")


def test_tags_are_renamed_merged_and_removed_and_all_can_be_undone(tagged, visit):
    before = sets_of(tagged)
    tagged.send("describe-class", name="small", text="Short petals")
    tagged.send("rename-class", old="small", new="tiny")
    tagged.send("rename-class", old="wide", new="tiny")
    state = tagged.state()
    assert dict(zip(state["classes"], state["counts"], strict=True)) == {"tiny": 6, "long": 3}
    assert "Short petals" in state["buttons"]
    tagged.send("rename-class", old="long", new="")
    assert sets_of(tagged) == {row: {"tiny"} if tags else set() for row, tags in before.items()}
    for _ in range(4):
        tagged.send("undo")
    assert sets_of(tagged) == before and set(tagged.state()["classes"]) == {"small", "long", "wide"}
    tagged.send("rename-class", old="small", new="")
    assert set(visit("tagged.csv").state()["classes"]) == {"long", "wide"}


def test_answers_are_filtered_by_tag_and_an_audit_hides_the_guesses(tagged, flowers):
    def rows(name):
        return tagged.get("matches", show="all", **{"class": name}).json

    assert rows("small") == list(range(50)) and {50, 51} < set(rows("none"))
    assert not set(rows("none")) & {*rows("small"), *rows("long"), *rows("wide")}
    tagged.send("start-audit", n=40, precision=0.8)
    drawn = tagged.session.labelling.waiting()
    for mode in ("audit", "label"):
        card = tagged.get("cards", mode=mode, current=drawn[0]).text.split("</article>")[0]
        assert 'data-guess=""' in card and "data-give" not in card and "neighbours" not in card
    tagged.label({row: TAGS[flowers[row]] for row in drawn})
    state = tagged.state()
    assert "Wrongly given" in state["audit"] and "<td>wide</td>" in state["audit"]
    assert "had all their tags right" in state["side"]
    assert len(tagged.get("matches", show="accepted").json) > 30


def test_a_tag_that_looks_mistaken_is_named(flowers, visit):
    visitor = visit("flowers.csv --tags")
    visitor.label({row: TAGS[flowers[row]] for row in range(150)} | {3: ["small", "long"]})
    assert "may be mistaken" in visitor.state()["side"]
    assert "May not have <bdi>long" in visitor.get("cards", current=3).text


@pytest.mark.parametrize("label", [["none"], ["a", " "], "a"])
def test_a_bad_tag_is_refused(flowers, visit, label):
    visitor = visit("flowers.csv --tags")
    visitor.send("label", 400, labels=[[0, label]])
    assert not visitor.labels


def test_a_rename_keeps_a_tag_that_is_not_known_so(flowers, visit):
    frame = pd.read_csv("flowers.csv")
    frame.loc[0, ["a", "b"]], frame.loc[1, "a"], frame.loc[2, "b"] = ["1", "0"], "1", "1"
    frame.to_csv("flowers.csv", index=False)
    visitor = visit("flowers.csv --label a --label b")
    visitor.send("rename-class", old="a", new="c")
    visitor.send("write", report=False, model=False)
    output = pd.read_csv("flowers.labelled.csv")[:3].fillna(-1)
    assert output["b"].tolist() == [0, -1, 1] and output["c"].tolist() == [1, 1, -1]


def test_among_many_tags_the_digits_go_to_the_likeliest(flowers, visit):
    assert likely_keys(["a"], list("abcdefghij")) is None
    assert likely_keys(["b", "1st"], [*"abcdefghij", "1st"]) == {"b": "2", "1st": "3"}
    visitor = visit("flowers.csv --tags")
    visitor.label({row: [f"t{row}"] for row in range(50, 70)} | {n: ["small"] for n in range(5)})
    visitor.state()
    card = visitor.get("cards", current=7).text.split("</article>")[0]
    keys = re.findall(r'data-class="(\w+)" data-key="(\d)"', card)
    assert keys[0] == ("small", "1") and len(keys) == 10


def test_a_folder_takes_tags_and_two_rows_are_enough(media_folder, visit):
    for path in list(Path(media_folder("signals")).glob("[lh]*/*")):
        path.rename(Path("signals/unlabelled", path.name))
    Path("two.csv").write_text("x,y\n1.5,2.5\n3.5,0.5\n")
    for data in ("signals", "two.csv"):
        visitor = visit(data)
        visitor.send("tags")
        visitor.label({0: ["a", "b"]})
        assert "could not learn" not in visitor.state()["side"] and visitor.rows()
        visitor.send("write", report=True, model=False)
        assert visit(data).labels == {0: ("a", "b")}
