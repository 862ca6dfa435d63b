from dataclasses import replace
from pathlib import Path
from shutil import copy

import pandas as pd
import pytest

import neurochaos
from neurochaos.networks.catalogue import ENGLISH
from neurochaos.project.codebook_file import read_classes

EXAMPLES = Path(__file__).parents[2] / "examples"
BOOK = {"billing": "Charges, invoices", "late delivery": "Slow parcels", "login": ""}


@pytest.fixture
def tickets(run, needs):
    needs(ENGLISH)
    pd.read_csv(EXAMPLES / "tickets.csv").drop(columns="topic").to_csv("t.csv", index=False)
    copy(EXAMPLES / "tickets.classes.csv", "book.csv")


@pytest.mark.parametrize(
    "text",
    [
        'class,description\nbilling,"Charges, invoices"\nlate delivery,Slow parcels\nlogin,\n',
        "billing,Charges, invoices\nlate delivery,Slow parcels\nlogin\n",
        "Our codes;;\n\nNo;Code name;Definition\n1;billing;Charges, invoices\n"
        "2;late delivery;Slow parcels\n3;login;\n",
        "Description\tLabel\nCharges, invoices\tbilling\nSlow parcels\tlate delivery\n\tlogin\n",
        "billing: Charges, invoices\nlate delivery: Slow parcels\nlogin\n",
    ],
)
def test_a_codebook_as_people_save_it(tmp_path, text):
    (tmp_path / "book.csv").write_text(text)
    assert read_classes(str(tmp_path / "book.csv")) == BOOK


def test_a_list_of_names(tmp_path):
    (tmp_path / "book.txt").write_text("late delivery\nfaulty product\n")
    for text in (str(tmp_path / "book.txt"), "late delivery, faulty product,Late delivery"):
        assert list(read_classes(text)) == ["late delivery", "faulty product"]
    with pytest.raises(FileNotFoundError):
        read_classes("missing.csv")


def test_answers_with_no_labels_and_a_codebook_that_is_remembered(run, tickets):
    said = run("label t.csv --classes book.csv -o out.csv").err
    assert "unknown until an audit" in said and "true counts" not in said
    out = pd.read_csv("out.csv")
    assert (out.label_predicted == pd.read_csv(EXAMPLES / "tickets.csv").topic).sum() >= 8
    out.loc[4, "label_predicted"] = "Login"
    out.to_csv("out.csv", index=False)
    run("label t.csv -o out.csv --save m --other misc")
    model = neurochaos.load("m")
    assert len(model.classes_) == 6 and model.other == "misc" and "Login" in model.descriptions
    assert "Catch-all: misc" in run("info m").out
    run("teach m --classes praise --forget misc")
    assert "praise" in neurochaos.load("m").classes_ and "misc" not in run("info m").out
    assert "two classes are needed" in run("label t.csv --no-classes --no-other", 1).err
    assert "is an input" in run("label t.csv --classes book.csv -o book.csv --force", 1).err


def test_data_with_no_text_needs_examples(run, iris):
    iris.drop(columns="species").to_csv("bare.csv", index=False)
    assert "label at least one row" in run("label bare.csv --classes setosa,virginica", 1).err
    said = run("label iris.csv --classes setosa,versicolour,virginica").err
    assert "'versicolor' (is it 'versicolour'?)" in said and "No row can get versicolour" in said


@pytest.mark.parametrize("slip", ["setosa.", "setsoa"])
def test_a_likely_slip_is_named_without_a_codebook(run, iris, slip):
    assert "slip" not in run("label iris.csv").err
    iris.loc[1, "species"] = slip
    iris.to_csv("a.csv", index=False)
    assert f"'setosa' and {slip!r} are taken as different" in run("label a.csv").err


def test_the_summary_names_a_catch_all_and_evaluate_scores_the_rest(run, iris):
    iris.replace("virginica", "Other").to_csv("a.csv", index=False)
    result = run("evaluate a.csv --shots 3 --draws 1")
    assert "'Other' is the catch-all" in result.err and "F1 of the named" in result.out
    assert "catch-all" not in run("label a.csv --no-other").err + run("label a.csv").err


def test_a_class_that_the_page_added_is_guessed_only_once_it_is_described(run, tickets, project):
    opened = project(
        "t.csv", is_page=True, choices=replace(project("iris.csv").request.choices, may_be_new=True)
    )

    def keep(**classes):
        with opened.changing():
            opened.set_codebook(replace(opened.codebook, classes=classes))

    keep(billing="", login="", returns="")
    assert not opened.can_learn and list(opened.codebook.classes) == ["billing", "login", "returns"]
    pool = opened.learner.pool
    keep(billing="Charges", login="Passwords", returns="")
    assert opened.learn().model.classes.tolist() == ["billing", "login"]
    assert opened.learner.pool is pool
    run("label t.csv --classes billing,login,returns --save m")
    assert neurochaos.load("m").descriptions == {
        "billing": "Charges",
        "login": "Passwords",
        "returns": "",
    }
