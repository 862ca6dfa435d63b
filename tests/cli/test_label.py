import io
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import neurochaos
from neurochaos._utils import limits

OURS = ["species_predicted", "species_confidence", "species_unfamiliar"]


@pytest.mark.parametrize("option", ["--help", "--version", "label --help"])
def test_help_imports_nothing_heavy(option):
    command = [sys.executable, "-X", "importtime", "-m", "neurochaos", *option.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "neurochaos" in done.stdout
    assert not [name for name in ("sklearn", "numpy", "pandas") if name in done.stderr]


def test_the_papers_model_answers_as_the_library_does(run):
    run("label iris.csv --model paper")
    original, written = pd.read_csv("iris.csv"), pd.read_csv("iris.labelled.csv")
    known = original.dropna()
    model = neurochaos.ChaosNetClassifier().fit(known.iloc[:, :4], known["species"])
    assert list(written) == [*original, "species_predicted"]
    assert written["species_predicted"].tolist() == model.predict(original.iloc[:, :4]).tolist()
    run("label iris.labelled.csv --model paper")
    assert Path("iris.labelled.2.csv").read_bytes() == Path("iris.labelled.csv").read_bytes()


def test_label_keeps_every_line_and_says_what_it_did(run, iris):
    before = Path("iris.csv").read_text()
    result = run("label iris.csv")
    lines = Path("iris.labelled.csv").read_text().splitlines()
    assert [line.rsplit(",", 3)[0] for line in lines] == before.splitlines()
    assert Path("iris.csv").read_text() == before
    written = pd.read_csv("iris.labelled.csv")
    assert (written["species_predicted"] == iris["species"]).mean() > 0.8
    doubtful = (written["species_confidence"][written["species"].isna()] < 0.7).sum()
    for said in ["150 rows", "4 columns", "setosa (2)", "Expect", f"{doubtful} doubtful"]:
        assert said in result.err
    assert result.out == ""
    assert run("label iris.csv -o -").out.splitlines() == lines


def test_a_second_round_replaces_our_columns(run, iris):
    run("label iris.csv -o first.csv")
    first = pd.read_csv("first.csv")
    first.loc[::7, "species"] = iris["species"]
    first.to_csv("first.csv", index=False)
    first.drop(columns=OURS).to_csv("plain.csv", index=False)
    assert run("label first.csv -o -").out == run("label plain.csv -o -").out
    paper = pd.read_csv(io.StringIO(run("label first.csv --model paper -o -").out))
    assert list(paper)[5:] == ["species_predicted"]


def test_ids_in_a_sorted_file_are_kept_named_and_not_used(run):
    plain = pd.read_csv(io.StringIO(run("label iris.csv -o -").out))
    extra = pd.read_csv("iris.csv").assign(n=range(150), batch=[0.5, 9.5] * 75, tube=[*"abc"] * 50)
    extra.to_csv("ids.csv", index=False)
    result = run("label ids.csv --ignore batch --ignore tube -o -")
    written = pd.read_csv(io.StringIO(result.out))
    assert written[OURS].equals(plain[OURS])
    assert written["n"].tolist() == list(range(150))
    assert "batch, tube (--ignore); n (row numbers)" in result.err


def test_replicates_do_not_narrow_the_interval(run, iris):
    copies = pd.concat(
        [
            iris[::25].assign(sepal_width=lambda f, k=k: f["sepal_width"] + k / 1000)
            for k in range(6)
        ]
    )
    copies.assign(plant=[*"abcdef"] * 6).to_csv("copies.csv", index=False)
    lows = [
        int(run(f"label copies.csv {option} plant").err.split("Expect ")[1].split("%")[0])
        for option in ("--group", "--ignore")
    ]
    assert lows[0] <= lows[1] and lows[0] < 75


def test_a_mistaken_label_is_named(run, iris):
    iris.loc[7, "species"] = "virginica"
    iris.to_csv("full.csv", index=False)
    assert "Check the labels of row 9" in run("label full.csv").err


def test_a_large_file_is_sampled_and_streamed(run, iris, monkeypatch):
    monkeypatch.setattr(limits, "BLOCK_ROWS", 32)
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 40)
    assert "46 rows in all" in run("label iris.csv --label species").err
    assert (pd.read_csv("iris.labelled.csv")["species_predicted"] == iris["species"]).mean() > 0.8


def test_images(run, shapes):
    run("label shapes --save shapes.model")
    written = pd.read_csv("shapes.labelled.csv")
    assert list(written) == ["path", "label", *(name.replace("species", "label") for name in OURS)]
    assert all(row.label_predicted in row.path for row in written.itertuples())
    assert run("predict shapes.model shapes -o -").out == Path("shapes.labelled.csv").read_text()
    assert b"across0" not in Path("shapes.model").read_bytes()
    written.loc[written["path"] == "upright5.png", "label"] = "Upright"
    written.to_csv("more.csv", index=False)
    assert "across (2), upright (3)" in run("label shapes --labels more.csv").err
    assert "lacks 'path'" in run("predict shapes.model iris.csv", 1).err


@pytest.mark.parametrize("option", ["-o", "--save", "--report"])
def test_files_are_replaced_only_with_force_and_inputs_never(run, option):
    Path("taken").write_text("mine")
    Path("link").hardlink_to("iris.csv")
    assert "--force" in run(f"label iris.csv {option} taken", 1).err
    assert "is an input" in run(f"label iris.csv {option} link --force", 1).err
    assert sorted(path.name for path in Path().iterdir()) == ["iris.csv", "link", "taken"]
    assert Path("taken").read_text() == "mine"
    run(f"label iris.csv {option} taken --force")
    assert Path("taken").read_bytes() != b"mine"


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("label absent.csv", 1, "absent.csv: No such file"),
        ("label iris.csv --label specie", 1, "no column 'specie'"),
        ("label iris.csv -o out.xlsx", 1, "format of the input"),
        ("label iris.csv -o nowhere/out.csv", 1, "nowhere does not exist"),
        ("label iris.csv -o same --save same", 1, "two outputs"),
        ("label iris.csv --unlabelled setosa --unlabelled virginica", 1, "two classes are needed"),
        ("label iris.csv --ignore 1 --ignore 2 --ignore 3 --ignore 4", 1, "no column to learn"),
        ("label gap.csv --model paper", 1, "'x' on row 3 is not a number"),
        ("label cut.csv.gz", 1, "damaged or cut short"),
        ("label .", 1, "two classes are needed"),
        ("label iris.csv --encoding klingon", 2, "not a known text encoding"),
        ("predict iris.csv iris.csv", 1, "iris.csv"),
        ("evaluate iris.csv", 1, "needs fully labelled data"),
        ("suggest iris.csv -n 0", 2, "whole number"),
    ],
)
def test_bad_input_gets_one_sentence(run, command, status, message):
    Path("gap.csv").write_text("x,y,label\n1.5,2,a\nn/a,3,b\n")
    Path("cut.csv.gz").write_bytes(b"\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b")
    assert message in run(command, status).err
    assert len(list(Path().iterdir())) == 3
