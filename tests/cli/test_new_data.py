"""Next month's file gives the same answers, or is refused by the name of its column."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import neurochaos

FAULTS = Path(__file__).with_name("faults")
N = 60
RNG = np.random.default_rng(0)
SICK = np.arange(N) % 2 == 1
BASE = pd.DataFrame({"a": RNG.normal(size=N).round(2), "b": RNG.normal(size=N).round(2)})
LEVEL = (5 + 3 * SICK + RNG.normal(0, 0.3, N)).round(3)
CLASS = np.where(np.arange(N) < 20, np.where(SICK, "sick", "well"), "")


def predicted(run, command):
    return pd.read_csv(io.StringIO(run(f"{command} -o -").out)).filter(like="_predicted").iloc[:, 0]


def learn(run, column):
    BASE.assign(k=column, **{"class": CLASS}).to_csv("learn.csv", index=False)
    run("label learn.csv --save m")


def written(form, values=LEVEL):
    return [form.format(value) for value in values]


@pytest.mark.parametrize(
    ("learned", "new"),
    [
        (np.where(SICK, "M", "F"), np.where(SICK, "m", "f")),
        (np.where(SICK, "yes", "no"), np.where(SICK, "TRUE", "FALSE")),
        (np.where(SICK, "true", "false"), np.where(SICK, "Yes", "No")),
        (np.where(SICK, "Y", "N"), SICK * 1.0),
        (np.where(SICK, "North East", "South"), np.where(SICK, "north_east", " SOUTH")),
        (LEVEL, written("{}%")),
        (written("{}%"), LEVEL),
        (written("{}%"), LEVEL / 100),
        (LEVEL, [text.replace(".", ",") for text in written("{:.3f}")]),
        (written("{} mg"), written("{:.6f} g", LEVEL / 1000)),
        (written("{} h"), written("{:.2f} min", LEVEL * 60)),
        (written("{} mg"), LEVEL),
        (LEVEL, written("{} mg")),
    ],
)
def test_the_same_value_in_another_spelling_or_unit_matches(run, learned, new):
    learn(run, learned)
    BASE.assign(k=new).to_csv("new.csv", index=False)
    assert (predicted(run, "predict m new.csv") == "sick").tolist() == SICK.tolist()
    frame = pd.read_csv("new.csv")[["k", "b", "a"]]
    assert (neurochaos.load("m").predict(frame) == "sick").tolist() == SICK.tolist()


@pytest.mark.parametrize(
    ("learned", "new", "said"),
    [
        (np.where(SICK, "M", "F"), "", "mostly empty"),
        (np.where(SICK, "M", "F"), np.where(SICK, "man", "woman"), "never had"),
        (LEVEL, np.nan, "mostly empty"),
        (LEVEL, np.where(SICK, "high", "low"), "mostly empty"),
        *[(LEVEL, LEVEL * factor, "off the scale") for factor in (10, 1000, 0.1, 0.001)],
        (LEVEL, LEVEL + 273.15, "off the scale"),
    ],
)
def test_a_column_that_matters_and_has_changed_is_refused(run, learned, new, said):
    learn(run, learned)
    changed = BASE.assign(k=new, **{"class": CLASS})
    changed.to_csv("new.csv", index=False)
    model = Path("m").read_bytes()
    for command in ("predict m new.csv -o out.csv", "predict m new.csv -o -", "teach m new.csv"):
        result = run(command, 1)
        assert "'k' is" in result.err and said in result.err and result.out == ""
    assert not Path("out.csv").exists() and Path("m").read_bytes() == model
    run("predict m new.csv --anyway")
    with pytest.warns(UserWarning) as caught:
        neurochaos.load("m").predict(changed)
    mismatches = [w.message for w in caught if w.category is neurochaos.MismatchWarning]
    assert [warning.column for warning in mismatches] == ["k"]


def test_a_few_rows_one_class_or_a_column_that_does_not_matter_pass(run):
    learn(run, LEVEL)
    new = BASE.assign(k=LEVEL)
    for rows in (new.nlargest(3, "k"), new[SICK], new.assign(a=np.nan), new.assign(k=LEVEL + 3)):
        rows.to_csv("new.csv", index=False)
        run("predict m new.csv")


def test_a_comma_in_a_workbooks_text_is_read_as_the_model_learned(run):
    run(f"label {FAULTS}/scale/learn.csv -o - --save m")
    shutil.copy(FAULTS / "scale" / "comma_text.xlsx", ".")
    run("predict m comma_text.xlsx -o out.xlsx")
    answers = pd.read_excel("out.xlsx", engine="openpyxl", dtype=str)
    assert ((answers["k"].str[0] >= "6") == (answers["class_predicted"] == "sick")).all()


def test_numbers_in_a_header_match_in_any_spelling(run, iris):
    iris.set_axis(["81.0", "810.0", "820.5", "830.0", "species"], axis=1).to_csv(
        "a.csv", index=False
    )
    iris.set_axis(["81", "810.00", "820.50", "830", "species"], axis=1).to_csv("b.csv", index=False)
    assert predicted(run, "label a.csv --save m").equals(predicted(run, "predict m b.csv"))


@pytest.mark.parametrize(("old", "new"), [("0.0", "0"), ("versicolor", "versicolour"), ("M", "m")])
def test_a_near_twin_of_a_class_is_refused_until_confirmed(run, iris, old, new):
    for name, label in (("old", old), ("new", new)):
        iris[:100:7].replace("versicolor", label).to_csv(f"{name}.csv", index=False)
    run("label old.csv --save m")
    assert (
        f"{new!r} in new.csv is nearly the model's class {old!r}" in run("teach m new.csv", 1).err
    )
    run("teach m new.csv --anyway")
    assert new in neurochaos.load("m").classes_
