import re
import shlex
import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos import load
from neurochaos._utils import limits
from neurochaos.cli import main
from neurochaos.web import follower
from neurochaos.web.class_keys import class_keys, search_keys

FEW = [0, 1, 50, 51, 100, 101]


@pytest.fixture
def started(flowers, visit):
    visitor = visit("flowers.csv")
    visitor.label({row: flowers[row] for row in FEW})
    visitor.state()
    return visitor


def card_rows(visitor, **query):
    return list(
        map(int, re.findall(r'article data-row="(\d+)', visitor.get("cards", **query).text))
    )


def test_looking_at_a_file_leaves_nothing_beside_it(flowers, visit):
    visitor = visit("flowers.csv")
    assert visitor.state()["classes"] == [] and len(card_rows(visitor)) == 4
    visitor.send("skip", row=3)
    assert "two classes" in visitor.send("write", 400, report=False, model=False)
    assert not visitor.session.needs_writing
    assert [path.name for path in Path().iterdir()] == ["flowers.csv"]


def test_a_file_with_all_its_labels_opens_with_them(flowers, visit):
    pd.read_csv("flowers.csv").assign(species=flowers).to_csv("full.csv", index=False)
    visitor = visit("full.csv")
    assert visitor.state()["counts"] == [50, 50, 50] and card_rows(visitor) == []


def test_the_page_writes_what_label_writes(started, flowers):
    started.send("write", report=True, model=True)
    assert not started.session.needs_writing
    typed = [name if row in FEW else "" for row, name in enumerate(flowers)]
    pd.read_csv("flowers.csv").assign(label=typed).to_csv("typed.csv", index=False)
    assert main(["label", "typed.csv", "--report", "typed.html"]) == 0
    assert Path("flowers.labelled.csv").read_text() == Path("typed.labelled.csv").read_text()
    assert main(["predict", "flowers.labelled.model", "flowers.csv", "-o", "again.csv"]) == 0
    answers = [pd.read_csv(name)["label_predicted"] for name in ("again.csv", "typed.labelled.csv")]
    assert answers[0].equals(answers[1])
    assert "What to label next" in Path("flowers.report.html").read_text("utf-8")


def test_the_next_rows_have_no_label_and_a_skipped_one_goes_last(started):
    first, *others = card_rows(started)
    assert not {first, *others} & set(FEW)
    started.send("skip", row=first)
    assert first not in card_rows(started)
    assert started.session.labelling.follower.upcoming()[-1] == first
    assert started.send("undo")["rows"] == [first]


def test_classes_are_renamed_merged_and_removed_and_all_can_be_undone(started, flowers):
    before = started.labels
    started.send("add-class", name=" rare  one")
    started.send("rename-class", old="setosa", new="Setosa")
    started.send("rename-class", old="virginica", new="VERSICOLOR")
    state = started.state()
    assert (state["classes"], state["counts"]) == (["Setosa", "versicolor", "rare one"], [2, 4, 0])
    started.send("rename-class", old="Setosa", new="")
    assert started.state()["counts"] == [4, 0]
    for _ in range(4):
        started.send("undo")
    assert started.labels == before and len(started.state()["classes"]) == 3


def test_a_class_of_the_file_can_change_its_case(flowers, visit):
    shutil.copy(Path(__file__).parents[2] / "examples" / "iris.csv", ".")
    visitor = visit("iris.csv")
    visitor.send("rename-class", old="setosa", new="Setosa")
    assert visitor.state()["classes"][0] == "Setosa"
    assert visit("iris.csv").state()["classes"][0] == "Setosa"


@pytest.mark.parametrize("labels", [[[150, "a"]], [[-1, "a"]], [[3, " \u200b"]], [[3, "a" * 201]]])
def test_a_bad_label_is_refused_and_changes_nothing(started, labels):
    started.send("label", 400, labels=labels)
    assert list(started.labels) == FEW


def test_a_change_that_is_sent_twice_counts_once(started):
    started.label({5: "setosa"})
    undone = {"what": "labelling row 7 (sample_id S5) “setosa”", "rows": [5]}
    assert started.send("undo", id="same") == started.send("undo", id="same") == undone
    assert list(started.labels) == FEW


def test_a_digit_that_may_be_a_name_gives_no_other_class():
    assert class_keys({"cat": 0, "1": 1, "12": 2}) == {"1": "1"}
    assert class_keys({"cat": 0, "2fa": 1, "404": 2, "dog": 3}) == {
        "cat": "1",
        "2fa": "2",
        "dog": "4",
    }
    assert len(class_keys({f"c{slot}": slot for slot in range(50)})) == 10
    assert search_keys(["2fa", "not 2fa"]) == {"2fa": "1", "not 2fa": "3"}
    assert search_keys(["2", "not 2"]) == {"2": "2", "not 2": "1"}


def test_keys_and_colours_outlast_the_removal_of_a_class_and_a_restart(started, visit):
    started.send("rename-class", old="setosa", new="")
    assert "no class 'setosa' any more" in started.send(
        "label", 400, labels=[[5, "setosa"]], isKnown=True
    )
    again = visit("flowers.csv")
    assert again.session.labelling.slots == {"versicolor": 1, "virginica": 2}
    assert "colour-0" not in again.state()["side"] and "colour-2" in again.state()["side"]
    again.label({5: "new"})
    assert again.session.labelling.slots == {"new": 0, "versicolor": 1, "virginica": 2}


def test_a_label_is_taken_back_only_if_it_is_the_last_change(started):
    started.label({5: "setosa"})
    started.label({6: "setosa"})
    started.send("take-back", labels=[[5, "setosa"]])
    assert {5, 6} <= set(started.labels)
    started.send("take-back", labels=[[6, "setosa"]])
    assert set(started.labels) == {*FEW, 5}


def test_a_label_that_looks_mistaken_is_counted_and_its_card_says_so(started, flowers):
    started.label({row: flowers[row] for row in range(0, 150, 5)} | {3: "virginica"})
    assert re.search(r"\d labels? may be mistaken", started.state()["side"])
    card = started.get("cards", current=3).text.split("</article>")[0]
    assert "chance of a slip" in card and 'data-give="setosa"' in card
    assert 'data-guess=""' in card and "confirm" not in card
    started.label({3: "setosa"})
    assert 3 not in started.get("matches", show="suspect").json


def test_the_view_of_the_data_speaks_of_its_own_controls(started, monkeypatch):
    monkeypatch.setattr("neurochaos.web.views._SHOWN_COLUMNS", 3)
    inputs = started.session.project.examples.schema.inputs
    roles = dict.fromkeys(inputs, "leave out")
    refusal = started.send("columns", 400, label="label", group=None, roles=roles)
    assert "--" not in refusal and "Read as" in refusal
    assert "no column 'x'" in started.send(
        "columns", 400, label="a", group=None, roles={"x": "use"}
    )
    started.send("columns", label="label", group="sample_id", roles={inputs[0]: "leave out"})
    page = started.client.get("http://127.0.0.1:8000/secret/").text.split("The same with no")[0]
    assert "(your choice)" in page and 'name="other"' in page and not re.search(r"--\w", page)


def test_labels_from_a_sorted_list_do_not_bias_the_shares(flowers, visit):
    rng = np.random.default_rng(0)
    is_rare = np.arange(800) % 8 == 0
    truth = np.where(is_rare, "rare", "common")
    frame = pd.DataFrame(rng.normal(size=(800, 4)) + 1.6 * is_rare[:, None]).add_prefix("x")
    frame.assign(label=np.where(np.arange(800) < 40, truth, "")).to_csv("rare.csv", index=False)
    visitor = visit("rare.csv")

    def rare_share():
        visitor.state()
        return visitor.session.labelling.follower.learned.model.trust.shares.logs[1]

    top = visitor.get("matches", show="unlabelled", order="probability of rare").json[:60]
    labels, true_share = [[row, truth[row]] for row in top], np.log(1 / 7) / 2
    visitor.send("label", labels=labels)
    biased = rare_share()
    visitor.send("undo")
    visitor.send("label", labels=labels, isFromList=True)
    visitor.send("rename-class", old="rare", new="scarce")
    visitor.send("undo")
    fair = rare_share()
    assert biased + 0.2 < fair < true_share + 0.2
    visitor = visit("rare.csv")
    assert rare_share() == fair
    visitor.send("write", report=False, model=True)
    kept = load("rare.labelled.model").model_.examples
    assert kept.listed.sum() == 60


def test_answers_are_searched_filtered_and_sorted(started):
    learned = started.session.labelling.follower.learned

    def rows(**query):
        return started.get("matches", **{"show": "all", **query}).json

    assert rows(text="s149") == [149] and rows(text="s149 nothing") == []
    assert rows(show="labelled") == FEW
    doubtful = rows(show="unlabelled", order="doubt")
    assert len(doubtful) == 144 and np.all(np.diff(learned.confidence[doubtful]) >= 0)
    likely = rows(show="unlabelled", order="probability of virginica")
    assert np.all(np.diff(learned.probabilities[likely, 2]) <= 0)
    assert rows(**{"class": "setosa"}) == list(range(50))


def test_an_audit_hides_its_guesses_survives_a_restart_and_marks_the_output(
    started, flowers, visit, capsys
):
    assert "cannot show 99%" in started.send("start-audit", 400, n=5, precision=0.99)
    started.send("start-audit", n=40, precision=0.8)
    drawn = started.session.labelling.waiting()
    for mode in ("audit", "label"):
        card = started.get("cards", mode=mode, current=drawn[0]).text.split("</article>")[0]
        assert not re.search("setosa|versicolor|virginica", card)
    assert not set(drawn) & {*started.get("matches", show="all").json, *card_rows(started)}
    started.label({row: flowers[row] for row in drawn[:30]})

    again = visit("flowers.csv")
    assert again.session.labelling.waiting() == drawn[30:]
    again.send("rename-class", old="setosa", new="small")
    truth = [name.replace("setosa", "small") for name in flowers]
    again.label({row: truth[row] for row in drawn[30:]})
    assert "You can" in again.state()["audit"]
    assert set(np.flatnonzero(again.session.project.examples.audited)) == set(drawn)
    again.send("write", report=False, model=False)
    output = pd.read_csv("flowers.labelled.csv")
    accepted = output.index[output["label_accepted"].eq(True) & output["label"].isna()].tolist()
    assert accepted == again.get("matches", show="accepted").json and len(accepted) > 50
    assert np.mean(output["label_predicted"][accepted] == np.array(truth)[accepted]) >= 0.8
    assert main(["audit", "flowers.labelled.csv"]) == 0
    assert "By the 40 rows that you checked" in capsys.readouterr().err
    assert pd.read_csv("flowers.labelled.audit.csv").equals(output)
    assert output["label_accepted"][drawn].eq(True).sum() > 30


def test_columns_can_be_changed_and_each_label_column_keeps_its_labels(started, visit):
    def inputs(visitor):
        return visitor.session.project.examples.schema.inputs

    first, *others = inputs(started)
    everything = dict.fromkeys(inputs(started), "leave out")
    assert "no column" in started.send("columns", 400, label="label", group=None, roles=everything)
    assert started.session.reading == 0 and list(started.labels) == FEW

    started.send("columns", label="size", group="sample_id", roles={first: "leave out"})
    assert started.client.get("http://127.0.0.1:8000/secret/0/cards").status_code == 409
    started.label({7: "big"})
    again = visit("flowers.csv")
    assert again.labels == {7: "big"} and inputs(again) == others
    assert again.session.project.choices.group == "sample_id"
    again.send("columns", label="label", group=None, roles={first: "use"})
    assert list(again.labels) == FEW and inputs(again) == [first, *others]


def finish_an_audit(visitor, flowers):
    visitor.send("start-audit", n=40, precision=0.8)
    visitor.label({row: flowers[row] for row in visitor.session.labelling.waiting()})
    visitor.state()
    return visitor.get("matches", show="accepted").json


def test_a_finished_audit_stays_until_another_is_finished(started, flowers, visit):
    accepted = finish_an_audit(started, flowers)
    assert len(accepted) > 50 and "Audit again" in started.state()["audit"]
    started.send("start-audit", n=60, precision=0.8)
    started.send("end-audit")
    started.send("undo")
    assert len(started.session.labelling.waiting()) == 60
    started.send("end-audit")
    assert started.get("matches", show="accepted").json == accepted

    pd.read_csv("flowers.csv")[::-1].to_csv("flowers.csv", index=False)
    visit("flowers.csv").send("write", report=False, model=False)
    output = pd.read_csv("flowers.labelled.csv").query("label.isna() and label_accepted == True")
    assert len({f"S{row}" for row in accepted} ^ set(output["sample_id"])) <= 2


@pytest.mark.parametrize("way_out", [["end-audit"], ["undo", "undo"]])
def test_an_audit_that_is_left_after_a_label_has_spent_its_risk(started, flowers, way_out):
    def start():
        started.send("start-audit", n=80, precision=0.8)
        return started.session.project.audit.latest

    untouched = start()
    started.send(way_out[0])
    assert "audited before" not in started.state()["audit"]
    first = start()
    assert first.drawn == untouched.drawn and first.audit.risk == 0.085
    row = started.session.labelling.waiting()[0]
    started.label({row: flowers[row]})
    for action in way_out:
        started.send(action)
    assert "audited before" in started.state()["audit"]
    second = start()
    assert second.audit.risk == 0.0075 and len(set(second.drawn) & set(first.drawn)) < 65


def test_the_page_withholds_the_commonest_class_until_it_is_asked_not_to(flowers, visit):
    frame = pd.read_csv("flowers.csv")
    frame = frame.iloc[[*range(53)]].assign(label=["setosa"] * 2 + [""] * 49 + ["versicolor"] * 2)
    frame.to_csv("flowers.csv", index=False)
    visitor = visit("flowers.csv")
    visitor.send("start-audit", n=40, precision=0.8)
    assert "Expect no answer “setosa”" in visitor.state()["audit"]
    visitor.label({row: flowers[row] for row in visitor.session.labelling.waiting()})
    said = visitor.state()["audit"]
    assert "No answer “setosa” is accepted" in said and "--find" in said and "Hidden" in said
    assert visitor.get("matches", show="accepted").json == []
    visitor.send("accept-commonest")
    visitor.state()
    assert len(visitor.get("matches", show="accepted").json) == 9
    visitor.send("undo")
    assert "No answer “setosa” is accepted" in visitor.state()["audit"]


@pytest.mark.parametrize("name", ["size", "3", "2024"])
def test_labels_are_moved_to_another_column_or_both_columns_stay(started, visit, name):
    first = started.labels
    started.send("columns", label=name, group=None, roles={}, move=True)
    assert started.labels == first
    started.send("columns", label="label", group=None, roles={})
    started.label({7: "big", 70: "small"})
    page = started.client.get("http://127.0.0.1:8000/secret/").text
    assert f'<option value="{name}"' in page and "Labels: <bdi>label</bdi>" in page
    started.send("write", report=False, model=False)
    output = pd.read_csv("flowers.labelled.csv")
    assert output[name].dropna().to_dict() == first
    assert output["label"].dropna().to_dict() == {7: "big", 70: "small"}
    started.send("columns", label=name, group=None, roles={})
    assert visit("flowers.csv").labels == first


def test_choices_and_labels_hold_for_every_command(started, capsys):
    started.send("columns", label="label", group=None, roles={"sepal_width": "leave out"})
    assert main(["label", "flowers.csv", "--save", "m"]) == 0
    assert "Using 3 columns" in capsys.readouterr().err
    assert main(["label", "flowers.csv", "--use", "sepal_width"]) == 0
    assert "Using 4 columns" in capsys.readouterr().err
    started.label({5: "setosa"})
    assert main(["teach", "m", "flowers.csv"]) == 0
    assert "now: setosa (3)" in capsys.readouterr().err


def test_the_command_that_the_page_shows_gives_the_same_answers(started):
    first = started.session.project.examples.schema.inputs[0]
    started.send("columns", label="label", group=None, roles={first: "category"})
    started.send("write", report=False, model=False)
    assert main([*shlex.split(started.session.command())[1:], "-o", "the same.csv"]) == 0
    assert Path("the same.csv").read_text() == Path("flowers.labelled.csv").read_text()


def test_a_large_file_is_sampled_and_answered_in_full(flowers, visit, monkeypatch):
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 40)
    visitor = visit("flowers.csv")
    positions = visitor.session.project.reading.rows
    visitor.label({row: flowers[positions[row]] for row in (0, 20, 39)})
    assert "sample of 40" in visitor.state()["side"]
    visit("flowers.csv").send("write", report=False, model=False)
    output = pd.read_csv("flowers.labelled.csv")
    assert output["label"].dropna().to_dict() == {at: flowers[at] for at in positions[[0, 20, 39]]}
    assert output["label_predicted"].notna().sum() == 150


def test_a_slow_model_gives_fresh_answers_before_their_accuracy(flowers, visit, monkeypatch):
    monkeypatch.setattr(follower, "_SLOW_SECONDS", 0)
    visitor, may_finish = visit("flowers.csv"), threading.Event()
    visitor.label({row: flowers[row] for row in FEW})
    state, labelling = visitor.state(), visitor.session.labelling
    learn = labelling.project.learn
    monkeypatch.setattr(labelling.project, "learn", lambda: may_finish.wait(20) and learn())
    visitor.label(dict.fromkeys(range(20, 50), "virginica"))
    while state["nLearned"] == len(FEW):
        state = visitor.get("state", version=state["version"]).json
    assert state["isLearning"] and len(card_rows(visitor)) == 4
    assert np.mean(labelling.follower.learned.by_row[20:50] == "virginica") > 0.5
    may_finish.set()
    assert visitor.state()["nLearned"] == 36


def test_a_model_that_fails_does_not_stop_the_labelling(started, monkeypatch):
    def fail(examples):
        raise MemoryError

    monkeypatch.setattr(started.session.project, "learn_from", fail)
    started.label({5: "setosa"})
    assert "could not learn: MemoryError" in started.state()["side"]
    assert 5 in started.labels and len(card_rows(started)) == 4
