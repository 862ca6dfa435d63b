"""What a person typed survives every command."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import neurochaos
from neurochaos._utils import limits
from neurochaos.io.outputs import Outputs
from neurochaos.model.learning import Learner

FAULTS = Path(__file__).parents[1] / "cli" / "faults"


def type_into(path, column, labels, shuffle=False):
    """Edit a file as a spreadsheet does, which also respells 3.0 as 3."""
    sheet = pd.read_csv(path).astype({column: object})
    sheet.loc[list(labels), column] = list(labels.values())
    sheet = sheet.sample(frac=1, random_state=0) if shuffle else sheet
    sheet.to_csv(path, index=False, float_format="%g")


def labels_in(path):
    return pd.read_csv(path)["species"].dropna().to_dict()


@pytest.mark.parametrize("force", ["", "--force"])
@pytest.mark.parametrize("shuffle", [False, True])
def test_the_same_command_again_takes_the_labels_typed_into_its_output(run, force, shuffle):
    command = f"label iris.csv -o answers.csv --save m --report r.html {force}"
    run(command)
    typed = {7: "setosa", 70: "versicolor", 0: "virginica"}
    type_into("answers.csv", "species", typed, shuffle)
    assert "Took 3 labels from answers.csv" in run(command).err
    run(command)
    assert labels_in("answers.csv") == labels_in("iris.csv") | typed
    assert neurochaos.load("m").class_count_.sum() == 8
    assert sorted(path.name for path in Path().iterdir()) == [
        "answers.csv",
        "iris.csv",
        "iris.csv.labels.db",
        "m",
        "r.html",
    ]


def test_the_default_name_takes_them_too_and_a_label_taken_from_the_input_stays_away(run):
    run("label iris.csv")
    type_into("iris.labelled.csv", "species", {7: "setosa"})
    run("label iris.csv")
    assert labels_in("iris.labelled.2.csv")[7] == "setosa"
    run("label iris.csv -o out.csv")
    type_into("iris.csv", "species", {0: None})
    run("label iris.csv -o out.csv")
    assert 0 not in labels_in("out.csv")


def test_work_that_cannot_be_carried_over_is_kept_beside_the_new_file(run, iris):
    run("label iris.csv -o out.csv")
    pd.read_csv("out.csv").assign(remark="seen by JB").to_csv("out.csv", index=False)
    typed = Path("out.csv").read_bytes()
    assert "kept as out.before.csv" in run("label iris.csv -o out.csv").err
    assert Path("out.before.csv").read_bytes() == typed

    iris[::7].assign(sepal_width=9.5).to_csv("other.csv", index=False)
    assert "--force" in run("label other.csv -o out.csv", 1).err
    assert "kept as" not in run("label other.csv -o out.csv --force").err
    assert "kept as other.before.csv" in run("label iris.csv -o other.csv --force").err


def test_examples_that_only_a_model_holds_are_kept(run, iris):
    iris[::7].to_csv("more.csv", index=False)
    run("label iris.csv --save m")
    run("teach m more.csv")
    assert "--force" in run("label iris.csv --save m", 1).err
    run("label iris.csv --save m --force")
    assert neurochaos.load("m.before").class_count_.sum() > 20


@pytest.mark.parametrize("more_labels", [{}, {20: "setosa", 90: "versicolor", 140: "virginica"}])
def test_a_correction_typed_over_an_answer_becomes_a_label(run, more_labels):
    run("label iris.csv -o answers.csv")
    type_into("answers.csv", "species", more_labels)
    type_into("answers.csv", "species_predicted", {7: "virginica", 9: "hybrid"})
    run("label answers.csv -o next.csv")
    corrections = {7: "virginica", 9: "hybrid"}
    assert labels_in("next.csv") == labels_in("iris.csv") | more_labels | corrections


def test_a_file_with_no_record_gives_its_label_column_and_says_so(run):
    shutil.copy(FAULTS / "edited_answers.csv", "old.csv")
    assert "no record of how old.csv was written" in run("label old.csv -o out.csv").err
    assert labels_in("out.csv") == labels_in("old.csv")
    type_into("old.csv", "species_predicted", {30: "virginica"})
    assert "1 corrected answer" in run("label old.csv -o out.csv").err


@pytest.mark.parametrize("command", ["label out.csv -o -", "teach m out.csv", "label iris.csv"])
def test_with_no_record_the_model_that_wrote_a_file_checks_its_own_answers(run, command):
    run("label iris.csv --save m -o out.csv")
    Path("iris.csv.labels.db").unlink()
    type_into("out.csv", "species_predicted", {7: "virginica"}, shuffle="teach" in command)
    command += " -o out.csv" * (command == "label iris.csv")
    assert "Took 1 corrected answer" in run(command).err


@pytest.mark.parametrize("is_large", [False, True])
def test_the_corrected_output_of_predict_can_be_taught(run, iris, is_large, monkeypatch):
    run("label iris.csv --save m")
    if is_large:
        monkeypatch.setattr(limits, "UNLABELLED_ROWS", 40)
        monkeypatch.setattr(limits, "RECORDED_BYTES", 0)
    iris.drop(columns="species").to_csv("new.csv", index=False)
    run("predict m new.csv -o out.csv")
    assert "no corrected answers" in run("teach m out.csv", 1).err
    type_into("out.csv", "species_predicted", {7: "virginica", 30: "virginica"})
    assert "now: setosa (2), versicolor (2), virginica (4)" in run("teach m out.csv").err


def test_two_commands_at_once_both_keep_their_work(run, iris):
    run("label iris.csv --save m -o first.csv")
    iris[10:14].to_csv("a.csv", index=False)
    iris[60:65].to_csv("b.csv", index=False)
    commands = ["teach m a.csv", "teach m b.csv", "label iris.csv", "label iris.csv --ignore 1"]
    started = [subprocess.Popen([sys.executable, "-m", "neurochaos", *c.split()]) for c in commands]
    assert [process.wait() for process in started] == [0] * 4
    assert neurochaos.load("m").class_count_.tolist() == [6, 7, 2]
    assert len({path.read_bytes() for path in Path().glob("iris.labelled*")}) == 2


def test_a_file_that_another_command_is_writing_is_refused(run):
    with Outputs([]) as other:
        other.claim(Path("out.csv"))
        assert "Another neurochaos command" in run("label iris.csv -o out.csv", 1).err


def test_mending_a_mistyped_label_ends_its_class(run):
    type_into("iris.csv", "species", {60: "sveen"})
    run("label iris.csv -o out.csv")
    assert (pd.read_csv("out.csv")["species_predicted"] == "sveen").sum() > 3
    type_into("out.csv", "species", {60: "versicolor"})
    said = run("label iris.csv -o out.csv").err
    assert "Took 1 label from out.csv, of which 1 changed" in said and "corrected" not in said
    assert "sveen" not in Path("out.csv").read_text()
    assert "Took" not in run("label iris.csv -o out.csv").err


def test_find_and_replace_renames_a_class_and_corrects_no_answer(run):
    run("label iris.csv -o out.csv")
    Path("out.csv").write_text(Path("out.csv").read_text().replace("setosa", "small"))
    assert "Found 6 labels in 'species': small (2)" in run("label iris.csv -o out.csv").err


@pytest.mark.parametrize(
    ("classes", "respelled"),
    [
        (["01", "02", "03"], ["1", "2", "3"]),
        (["1-2", "10-19", "true"], ["2-Jan", "Oct-19", "TRUE"]),
    ],
)
def test_classes_that_a_spreadsheet_respells_are_no_edits(run, classes, respelled):
    def replace_all(path, old, new):
        frame = pd.read_csv(path, dtype=str)
        for name in frame.filter(regex="^species(_predicted)?$"):
            frame[name] = frame[name].replace(old, new)
        frame.to_csv(path, index=False)

    replace_all("iris.csv", ["setosa", "versicolor", "virginica"], classes)
    run("label iris.csv -o out.csv")
    written = Path("out.csv").read_text()
    replace_all("out.csv", classes, respelled)
    assert "Took" not in run("label iris.csv -o out.csv").err
    assert Path("out.csv").read_text() == written


def test_a_conflict_is_named_and_nothing_is_written(run):
    run("label iris.csv -o out.csv")
    type_into("iris.csv", "species", {7: "setosa"})
    type_into("out.csv", "species_predicted", {7: "virginica"})
    before = {path: path.read_bytes() for path in Path().iterdir()}
    said = run("label iris.csv -o out.csv", 1).err
    assert "row 9 of iris.csv has 'setosa', but row 9 of out.csv has the answer 'virginica'" in said
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@pytest.mark.parametrize("folder", [".", "elsewhere"])
def test_an_output_leads_back_to_its_ledger_also_as_a_copy(run, folder):
    Path(folder).mkdir(exist_ok=True)
    run(f"label iris.csv -o {folder}/out.csv")
    shutil.copy(f"{folder}/out.csv", f"{folder}/bob.csv")
    type_into(f"{folder}/out.csv", "species", {7: "setosa"})
    run("label iris.csv -o -")
    type_into(f"{folder}/bob.csv", "species", {8: "setosa"})
    type_into(f"{folder}/bob.csv", "species_predicted", {9: "virginica"})
    run(f"label {folder}/bob.csv -o next.csv")
    assert labels_in("next.csv") == labels_in("iris.csv") | {
        7: "setosa",
        8: "setosa",
        9: "virginica",
    }


def test_a_copy_of_the_data_is_another_project(run):
    run("label iris.csv -o out.csv")
    type_into("out.csv", "species", {7: "setosa"})
    run("label iris.csv -o out.csv")
    shutil.copy("iris.csv", "copy.csv")
    type_into("copy.csv", "species", {9: "setosa"})
    run("label copy.csv -o out.csv")
    assert labels_in("out.csv") == labels_in("copy.csv")
    run("label iris.csv -o again.csv")
    assert labels_in("again.csv") == labels_in("iris.csv") | {7: "setosa"}


def test_our_columns_are_still_ours_when_moved_or_typed_in(run):
    run("label iris.csv -o out.csv")
    frame = pd.read_csv("out.csv", dtype=str)
    frame.loc[3, ["species_confidence", "species_unfamiliar"]] = "sure"
    frame[["species_confidence", *frame.columns.drop("species_confidence")]].to_csv(
        "out.csv", index=False
    )
    assert "Using 4 columns" in run("label out.csv -o next.csv").err
    assert list(pd.read_csv("next.csv")) == list(frame)
    assert "Drew" in run("audit out.csv").err


def test_a_respelled_header_hides_no_edit_and_an_emptied_column_clears_nothing(run):
    run("label iris.csv -o out.csv")
    type_into("out.csv", "species_predicted", {7: "virginica"})
    frame = pd.read_csv("out.csv").assign(species="")
    frame.rename(columns=lambda name: name.replace("_", " ").title()).to_csv("out.csv", index=False)
    run("label iris.csv -o out.csv")
    assert labels_in("out.csv") == labels_in("iris.csv") | {7: "virginica"}


def test_an_output_that_is_saved_as_a_workbook_is_still_known(run):
    run("label iris.csv -o out.csv")
    type_into("out.csv", "species_predicted", {7: "virginica"})
    pd.read_csv("out.csv")[::-1].to_excel("mine.xlsx", index=False)
    Path("out.csv").unlink()
    assert "Took 1 corrected answer" in run("label mine.xlsx").err


def test_a_text_for_no_label_holds_for_its_own_run(run):
    frame = pd.read_csv("iris.csv")
    frame.fillna("todo").to_csv("iris.csv", index=False)
    run("label iris.csv -o out.csv --unlabelled todo")
    type_into("out.csv", "species", {7: "setosa"})
    assert "setosa (3)" in run("label iris.csv -o out.csv --unlabelled todo").err
    assert "setosa (3), todo (143)" in run("label iris.csv -o out.csv").err
    assert "Found 7 labels" in run("label iris.csv -o out.csv --unlabelled todo").err


def test_an_output_that_is_saved_during_a_run_is_kept_and_its_edits_count(run, monkeypatch):
    run("label iris.csv -o out.csv")
    with monkeypatch.context() as patch:
        learn = Learner.learn
        patch.setattr(
            Learner, "learn", lambda *a: type_into("out.csv", "species", {7: "setosa"}) or learn(*a)
        )
        assert "kept as out.before.csv" in run("label iris.csv -o out.csv").err
    assert "Took 1 label from out.before.csv" in run("label iris.csv -o out.csv").err


def test_the_report_numbers_its_picks_in_the_output_and_prints_the_own_command(run):
    pd.read_csv("iris.csv").to_csv("bare.csv", index=False, header=False)
    command = "label bare.csv --probabilities --save m --report r.html -o out.csv"
    run(command)
    page, output = Path("r.html").read_text("utf-8"), pd.read_csv("out.csv")
    assert f"neurochaos {command}<" in page
    picks = page.partition('id="picks"')[2]
    rows = list(map(int, re.findall(r'data-row="(\d+)', picks)))
    assert output["column_5_suggested"].dropna().sort_values().index.tolist() == rows
    assert "pick 12" in picks and not re.search(r"row \d", picks.partition("</section>")[0])
