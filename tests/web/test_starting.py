"""With no labels: the first question, descriptions, the catch-all, and groups of alike rows."""

import re
import shutil
import threading
from pathlib import Path

import pandas as pd
import pytest

from neurochaos.web.class_keys import class_keys
from neurochaos.web.server import Doorway


def is_asked(visitor):
    return "What do you want to do" in visitor.client.get("http://127.0.0.1:8000/secret/").text


@pytest.fixture
def tickets(run):
    shutil.copy(Path(__file__).parents[2] / "examples" / "tickets.csv", ".")
    pd.read_csv("tickets.csv").drop(columns="topic").to_csv("tickets.csv", index=False)
    return "tickets.csv --no-pretrained"


def test_the_question_is_asked_only_while_nothing_answers_it(flowers, visit):
    for options in ("--tags", "--no-tags", "--classes a,b", "--other rest", "--label x --find a"):
        assert not is_asked(visit(f"flowers.csv {options}"))
    visitor = visit("flowers.csv")
    assert is_asked(visitor)
    visitor.send("tags")
    visitor = visit("flowers.csv")
    assert not is_asked(visitor) and visitor.session.project.has_tags


def test_a_wrong_choice_is_changed_and_no_label_is_lost(flowers, visit):
    visitor = visit("flowers.csv")
    visitor.send("classes")
    visitor.label({0: "a", 1: "b"})
    visitor.send("tags")
    visitor.label({2: ["a", "b"], 3: []})
    tags = {0: ("a",), 1: ("b",), 2: ("a", "b"), 3: ()}
    visitor.send("classes")
    assert visitor.labels == {0: "a", 1: "b", 2: "a; b", 3: "none"}
    visitor.label({4: "a"})
    visitor.send("undo")
    visitor.send("tags")
    assert visitor.labels == tags and visitor.state()["classes"] == ["a", "b"]

    assert "has none" in visitor.send("find", 400, name="big", like="large petals")
    assert visitor.labels == tags
    visitor.send("find", name="big")
    visitor.label(found := {visitor.rows()[0]: "big"})
    again = visit("flowers.csv")
    assert again.labels == found and again.session.project.request.find == "big"
    again.send("tags")
    assert again.labels == tags == visit("flowers.csv").labels


def test_a_search_is_refused_if_the_command_asks_for_a_model(flowers, visit):
    assert "only ranks" in visit("flowers.csv --save m").send("find", 400, name="a")


def test_a_class_that_is_typed_like_a_list_stays_a_class(flowers, visit):
    visitor = visit("flowers.csv")
    visitor.label(labels := {0: "a", 1: "b", 2: "a; b", 3: "b; c"})
    assert visitor.labels == labels == visit("flowers.csv").labels


def test_descriptions_give_answers_before_any_label(tickets, visit):
    visitor = visit(tickets)
    visitor.send("add-class", name="delivery", text="parcel")
    visitor.send("add-class", name="access")
    visitor.send("describe-class", name="access", text="password")
    visitor = visit(tickets)
    state = visitor.state()
    assert "unknown until an audit" in state["side"] and "password" in state["buttons"]
    rows = visitor.get("matches", show="all", text="password").json
    assert rows == visitor.get("matches", show="all", text="password", **{"class": "access"}).json
    visitor.send("write", report=True, model=False)
    assert "names and descriptions" in Path("tickets.report.html").read_text("utf-8")


def test_without_text_a_codebook_is_offered_and_nothing_is_guessed(flowers, visit):
    visitor = visit("flowers.csv --classes small,large")
    assert visitor.state()["classes"] == ["small", "large"]
    assert 'data-do="confirm"' not in visitor.get("cards").text


def test_the_catch_all_is_taken_by_its_name_chosen_renamed_and_switched_off(flowers, visit):
    def other():
        state, labelling = visitor.state(), visitor.session.labelling
        code, names = labelling.follower.learned.model.other, labelling.follower.learned.names
        keyed = re.findall(r'data-class="(\w+)" data-key="-"', state["buttons"])
        assert keyed == ([] if code is None else [names[code]])
        return *keyed, "was taken for the catch-all" in state["side"]

    visitor = visit("flowers.csv")
    visitor.send("label", labels=[[100, "other"]], isKnown=True)
    visitor.label({0: "setosa", 50: "rest"})
    assert other() == ("other", True)
    visitor.send("choose-other", other=False)
    assert other() == (False,)
    visitor.send("choose-other", other="rest")
    visitor.send("rename-class", old="rest", new="misc")
    assert other() == ("misc", False)
    visitor.send("rename-class", old="misc", new="")
    visitor.send("undo")
    visitor = visit("flowers.csv")
    assert other() == ("misc", False)
    assert class_keys({"-": 0, "other": 1}, "other") == {"-": "1", "other": "2"}


def test_groups_have_their_words_and_go_once_they_have_a_label(tickets, visit):
    visitor = visit(tickets)
    state = visitor.state()
    while "uncovered" not in state["side"]:
        state = visitor.get("state", version=state["version"]).json
    number, cluster = next(
        pair for pair in visitor.session.labelling.follower.uncovered().items() if pair[1].words
    )
    assert ", ".join(cluster.words) in visitor.get("clusters").text.replace("&#39;", "'")
    rows = visitor.get("matches", show="all", order="typical", cluster=number).json
    assert rows == cluster.rows.tolist()
    visitor.label({rows[-1]: "seen"})
    assert f'data-cluster="{number}"' not in visitor.get("clusters").text

    halves = [visitor.get("matches", show="all", area=f"{x} 0 0.5 1").json for x in (0, 1)]
    assert all(halves) and sorted(halves[0] + halves[1]) == list(range(80))


def test_a_server_that_stops_finishes_its_requests_and_takes_no_more():
    has_begun, may_finish, events = threading.Event(), threading.Event(), []

    def app(environ, respond):
        has_begun.set()
        events.append(may_finish.wait(60) and "finished")

    doorway = Doorway(app)
    request = threading.Thread(target=doorway, args=[{}, None])
    request.start()
    has_begun.wait(60)

    def wake():
        doorway({"REQUEST_METHOD": "GET"}, lambda status, headers: events.append(status[:3]))
        threading.Timer(0.05, may_finish.set).start()

    doorway.close(wake)
    assert events == ["503", "finished"]
