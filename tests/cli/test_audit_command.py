"""`neurochaos audit`, `--shares`, `--probabilities`, and what the summary says of trust."""

import re
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos.io.formats.opening import open_table
from neurochaos.io.table import Block, Hints
from neurochaos.project.ledger import Ledger

FORMATS = {
    "csv": (pd.read_csv, pd.DataFrame.to_csv),
    "xlsx": (partial(pd.read_excel, engine="openpyxl"), pd.DataFrame.to_excel),
    "parquet": (pd.read_parquet, pd.DataFrame.to_parquet),
}


@pytest.fixture
def truth(run):
    """The class of each id in data.csv, in which 40 of 600 are sick and 10 have a label."""
    rng = np.random.default_rng(0)
    states = pd.Series(np.where(np.arange(600) % 15, "well", "sick"))
    frame = pd.DataFrame(rng.normal(size=(600, 3)).round(3), columns=["a", "b", "c"])
    frame[states == "sick"] += 3
    frame.insert(0, "id", [f"P{number:03}" for number in rng.permutation(600)])
    frame["state"] = states.where(states.groupby(states).cumcount() < 5)
    frame.to_csv("data.csv", index=False)
    return states.set_axis(frame["id"])


def filled(frame, truth):
    """The audit's labels typed in, and the rows sorted in another order."""
    labels = frame["id"].map(truth).where(frame["state_audit"].notna(), frame["state"])
    return frame.assign(state=labels).sort_values("a")


@pytest.fixture
def drawn(run, truth):
    run("label data.csv -o answers.csv")
    run("audit answers.csv -o drawn.csv --precision 90% --accept-commonest")
    frame = filled(pd.read_csv("drawn.csv"), truth)
    frame.to_csv("drawn.csv", index=False)
    return frame


@pytest.mark.parametrize("ending", FORMATS)
def test_an_audit_survives_sorting_and_keeps_what_was_typed(run, truth, ending):
    read, write = FORMATS[ending]
    write(pd.read_csv("data.csv"), f"table.{ending}", index=False)
    run(f"label table.{ending} -o answers.{ending}")
    assert "Drew 100 of 590 answers" in run(f"audit answers.{ending} --accept-commonest").err
    typed = filled(read(f"answers.audit.{ending}"), truth)
    write(typed, f"typed.{ending}", index=False)
    said = run(f"audit typed.{ending} -o done.{ending}").err
    done = read(f"done.{ending}")
    accepted = done[done["state_accepted"].astype("boolean").fillna(False)]
    assert f"Accepted {len(accepted)} rows" in said and "at least 95%" in said
    assert len(accepted) > 300
    assert np.mean(accepted["state_predicted"].astype(str) == accepted["id"].map(truth)) >= 0.95
    assert done["state"].astype(object).dropna().tolist() == typed["state"].dropna().tolist()


def test_an_arff_file_is_audited(run, truth):
    rows = pd.read_csv("data.csv")[["a", "b", "c", "state"]]
    header = "".join(f"@attribute {name} numeric\n" for name in "abc")
    header = f"@relation r\n{header}@attribute state {{sick,well}}\n@data\n"
    Path("t.arff").write_text(header + rows.to_csv(index=False, header=False, na_rep="?"))
    run("label t.arff -o answers.arff")
    run("audit answers.arff -o drawn.arff")
    table = open_table(Path("drawn.arff"), Hints())
    marks = pd.to_numeric(Block.join([*table.blocks()]).columns[-2], errors="coerce")
    lines = Path("drawn.arff").read_text().splitlines()
    for row in np.flatnonzero(marks > 0):
        lines[row - 600] = lines[row - 600].replace("?", truth.iloc[row], 1)
    Path("drawn.arff").write_text("\n".join(lines))
    assert "Accepted" in run("audit drawn.arff --accept-commonest").err


def test_the_answers_for_a_folder_are_audited(run, shapes):
    run("label shapes -o answers.csv")
    assert "audit the CSV" in run("audit shapes", 1).err
    run("audit answers.csv -n 12 --precision 0.5 --accept-commonest -o drawn.csv")
    frame = pd.read_csv("drawn.csv")
    frame.loc[frame["label_audit"].notna(), "label"] = frame["path"].str.extract("([a-z]+)")[0]
    frame.to_csv("drawn.csv", index=False)
    assert "Accepted 20 rows" in run("audit drawn.csv -o done.csv").err
    assert "Found 16 labels" in run("label shapes --labels done.csv").err


def test_the_output_of_predict_gains_a_label_column(run, truth):
    run("label data.csv --save m.model")
    pd.read_csv("data.csv").drop(columns="state").to_csv("new.csv", index=False)
    run("predict m.model new.csv -o answers.csv --probabilities")
    run("audit answers.csv -o drawn.csv")
    filled(pd.read_csv("drawn.csv"), truth).to_csv("drawn.csv", index=False)
    assert "of the 600 answers are right" in run("audit drawn.csv").err


def test_answers_stay_frozen_when_the_model_learns_again(run, drawn):
    first = run("audit drawn.csv -o done.csv").err
    assert "at least 90%" in first
    run("label done.csv -o again.csv --shares sick=1000,well=1")
    done, again = pd.read_csv("done.csv"), pd.read_csv("again.csv")
    is_same = done["state_predicted"] == again["state_predicted"]
    assert again["state_accepted"].eq(True).equals(done["state_accepted"].eq(True) & is_same)
    second = run("audit again.csv -o last.csv").err
    assert second.splitlines()[0] in first.splitlines() and "have changed since" in second
    last = pd.read_csv("last.csv").query("state_accepted == True")
    assert (last["state_frozen"].str[-4:] == last["state_predicted"]).all()


def test_audited_labels_narrow_the_counts_of_the_next_run(run, truth):
    def width(name):
        low, high = re.search(r"sick (\d+) to (\d+)", run(f"label {name}").err).groups()
        return int(high) - int(low)

    # So few labels tell of the shares only if they are known to be a random sample.
    run("label data.csv -o answers.csv")
    run("audit answers.csv -n 40 -o drawn.csv --precision 90% --accept-commonest")
    drawn = filled(pd.read_csv("drawn.csv"), truth)
    drawn.to_csv("drawn.csv", index=False)
    drawn.iloc[:, :5].to_csv("plain.csv", index=False)
    assert width("drawn.csv") < 0.9 * width("plain.csv")


def test_a_new_audit_keeps_the_marks_of_the_last(run, drawn):
    run("audit drawn.csv --new -n 50 -o second.csv")
    second = pd.read_csv("second.csv")
    assert second["state_audit"].count() == 150 and second["state_frozen"].count() == 490
    assert "lacks 50 labels" in run("audit second.csv", 1).err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: f.dropna(subset="state_audit"), "drawn from 590 rows, and has 100"),
        (lambda f: f.assign(state_audit=f["state_audit"].to_numpy()[::-1]), "changed or moved"),
        (lambda f: f.replace({"state_frozen": {f["state_frozen"].iloc[-9]: "x"}}), "been changed"),
        (lambda f: f.assign(state=f["state"].mask(f["state_audit"] == 7)), "lacks 1 label:"),
        (lambda f: f[["a", "b", "state"]], "holds no answers"),
    ],
)
def test_a_spoilt_audit_is_refused_if_there_is_no_ledger(run, drawn, spoil, message):
    Path("data.csv.labels.db").unlink()
    spoil(drawn).to_csv("spoilt.csv", index=False)
    assert message in run("audit spoilt.csv", 1).err


def test_an_audit_is_judged_by_the_ledger_whatever_became_of_its_columns(run, drawn):
    drawn.assign(state_frozen="", state_confidence="sure").to_csv("drawn.csv", index=False)
    assert "By the 100 rows that you checked" in run("audit drawn.csv").err


def fill(name, truth):
    filled(pd.read_csv(name), truth).to_csv(name, index=False)


def spent():
    with closing(Ledger(Path("data.csv.labels.db"))) as ledger:
        return sorted(set(ledger.setting("risk spent on state").values()), reverse=True)


def test_the_readmes_answers_pass_the_default_audit(run, iris):
    run("label iris.csv -o answers.csv")
    assert "cannot show" not in run("audit answers.csv -o drawn.csv").err
    frame = pd.read_csv("drawn.csv")
    frame["species"] = frame["species"].mask(frame["species_audit"] > 0, frame["species_predicted"])
    frame.to_csv("drawn.csv", index=False)
    said = run("audit drawn.csv").err
    assert "By the 100 rows" in said and "Accepted 144 rows" in said
    assert re.search(r"hidden under other answers: setosa 0 to \d", said)
    assert re.search(r"are right: setosa 4\d of 48", said)


def test_the_confident_part_of_the_readmes_answers_passes_with_the_true_labels(run, iris):
    run("label iris.csv -o answers.csv")
    run("audit answers.csv -o drawn.csv")
    frame = pd.read_csv("drawn.csv")
    frame["species"] = frame["species"].mask(frame["species_audit"] > 0, iris["species"])
    frame.to_csv("drawn.csv", index=False)
    assert int(re.search(r"Accepted (\d+) rows", run("audit drawn.csv").err)[1]) > 70


def test_the_commonest_class_is_accepted_only_on_request(run, truth):
    run("label data.csv -o answers.csv")
    said = run("audit answers.csv -o drawn.csv --precision 0.9").err
    assert "Expect no row answered 'well'" in said and "--find sick" in said
    fill("drawn.csv", truth)
    said = run("audit drawn.csv -o done.csv").err
    assert "No row answered 'well' is accepted" in said and "--find sick" in said
    assert set(pd.read_csv("done.csv").query("state_accepted == True")["state_predicted"]) == {
        "sick"
    }
    run("audit done.csv --accept-commonest -o anyway.csv")
    run("label anyway.csv -o again.csv")
    assert pd.read_csv("again.csv")["state_accepted"].eq(True).sum() > 400
    assert spent() == [0.085]


def test_no_exclusion_is_accepted_in_a_review_with_few_relevant_papers(run, shared):
    frame = pd.read_csv(shared / "data" / "find" / "adhd.csv.gz")
    truth = frame.pop("class")
    answers = {"class": "", "class_predicted": "irrelevant", "class_confidence": 0.9}
    frame.assign(**answers, class_unfamiliar=False).to_csv("papers.csv", index=False)
    assert "Expect no row answered 'irrelevant'" in run("audit papers.csv -o drawn.csv").err
    frame = pd.read_csv("drawn.csv")
    frame.assign(**{"class": truth.where(frame["class_audit"] > 0)}).to_csv(
        "drawn.csv", index=False
    )
    said = run("audit drawn.csv -o done.csv").err
    assert "--find" in said and not pd.read_csv("done.csv")["class_accepted"].any()
    low, high = re.search(r"other answers: .* relevant (\d+) to (\d+)", said).groups()
    assert int(low) <= 20 <= int(high)


def test_repeats_share_the_risk_until_the_answers_change(run, drawn, truth):
    assert "Repeats share the risk" in run("audit drawn.csv --new -n 20 -o unused.csv").err
    assert "Drew 200 of 490" in run("audit drawn.csv --new --accept-commonest -o second.csv").err
    fill("second.csv", truth)
    assert "Accepted" in run("audit second.csv -o done.csv").err
    assert spent() == [0.085, 0.0075]
    run("label done.csv -o same.csv")
    assert "Repeats share" in run("audit same.csv --new -o third.csv").err
    assert spent() == [0.085, 0.0075, 0.00375]
    run("label done.csv -o other.csv --shares sick=1e30,well=1")
    assert "Repeats share" not in run("audit other.csv --new -o fourth.csv").err


def test_draws_that_are_made_ahead_share_the_risk_once_they_are_labelled(run, truth):
    run("label data.csv -o answers.csv")
    for n in (60, 70):
        assert "Repeats" not in run(f"audit answers.csv -n {n} -o drawn{n}.csv").err
    for n in (70, 60, 70, 60):
        fill(f"drawn{n}.csv", truth)
        run(f"audit drawn{n}.csv -o done.csv --force")
    assert spent() == [0.085, 0.0075]


def test_a_file_carries_its_risk_far_from_its_ledger(run, drawn, truth):
    run("audit drawn.csv --new --accept-commonest -o second.csv")
    fill("second.csv", truth)
    near = run("audit second.csv -o done.csv").err
    Path("far").mkdir()
    Path("far/second.csv").write_bytes(Path("second.csv").read_bytes())
    far = run("audit far/second.csv -o far/done.csv").err
    assert re.findall("Accepted.*", far) == re.findall("Accepted.*", near) != []
    run("audit far/done.csv --new -o far/third.csv")
    assert pd.read_csv("far/third.csv")["state_frozen"].dropna().str.contains("0.00375").all()


def test_a_judged_file_says_the_precision_that_was_shown(run, drawn):
    assert "at least 60%" in run("audit drawn.csv --precision 0.6 -o done.csv").err
    assert pd.read_csv("done.csv")["state_frozen"].dropna().str.contains(" at 60% ").all()
    assert "at least 60%" in run("audit done.csv").err and spent() == [0.085]


def test_drawing_again_never_loses_typed_labels(run, drawn):
    assert "exists" in run("audit answers.csv -o drawn.csv", 1).err
    run("audit answers.csv -o drawn.csv --force")
    assert pd.read_csv("drawn.csv")["state"].count() == 110


def test_probabilities_find_a_rare_class_and_are_never_inputs(run, truth):
    said = run("label data.csv --probabilities --shares sick=1,well=9999 -o answers.csv").err
    assert "the option --find CLASS" in said
    top = pd.read_csv("answers.csv").nlargest(30, "state_probability_sick")
    assert (top["id"].map(truth) == "sick").mean() > 0.9
    assert "Using 3 columns" in run("label answers.csv -o again.csv").err
    assert "state_probability_sick" not in pd.read_csv("again.csv")
    assert "lack 'sick'" in run("label data.csv --shares well=1", 1).err


def test_the_summary_names_a_slip_by_its_row_and_id(run, iris):
    frame = iris.assign(species=iris["species"].where(iris.index % 10 == 0))
    frame.loc[10, "species"] = "virginica"
    frame.insert(0, "plant_id", [f"P{7 * row % 150:03}" for row in range(150)])
    frame.to_csv("slip.csv", index=False)
    expected = "row 12 (plant_id P070), which is virginica but looks like setosa"
    assert expected in run("label slip.csv").err


def test_the_summary_says_what_it_cannot_know(run, truth):
    frame = pd.read_csv("data.csv")
    frame.assign(state=frame["state"][:2]).to_csv("one.csv", index=False)
    assert "No label could be checked" in run("label one.csv").err
    frame.assign(state=frame["state"][:6]).to_csv("lone.csv", index=False)
    said = run("label lone.csv").err
    assert "no better than guessing" in said and "could not be tested on sick" in said
