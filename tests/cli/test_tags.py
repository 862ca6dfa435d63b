"""Tags in files: every form goes in, comes back the same, and obeys the ledger's one rule."""

import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import neurochaos

TAGS = ["red", "big", "old"]
HAS = np.random.default_rng(0).random((200, 3)) < 0.4
DATA = pd.DataFrame(6 * HAS + np.random.default_rng(1).normal(size=HAS.shape)).round(3)
DATA.columns = ["u", "v", "w"]
LISTS = [[tag for tag, has in zip(TAGS, row, strict=True) if has] for row in HAS]
KNOWN = 30


def read(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def listed(join="; ".join, none="none"):
    cells = [join(tags) if tags else none for tags in LISTS[:KNOWN]]
    DATA.assign(codes=cells + [""] * (200 - KNOWN)).rename(columns={"codes": "kind"}).to_csv(
        "a.csv", index=False
    )


def marked(yes="1", no="0"):
    marks = pd.DataFrame(np.where(HAS, yes, no), columns=TAGS)
    if not no:
        marks.loc[~HAS.any(axis=1), "red"] = "-"
    marks[KNOWN:] = ""
    return DATA.join(marks)


def change(path, row, **cells):
    frame = read(path)
    frame.loc[row, list(cells)] = list(cells.values())
    frame.to_csv(path, index=False)


def share_right(answers):
    return np.mean([set(got) == set(true) for got, true in zip(answers, LISTS, strict=True)])


@pytest.mark.parametrize(
    ("join", "none"),
    [(";".join, "none"), (" | ".join, "-"), (", ".join, "None"), (json.dumps, "[]"), (str, "[]")],
)
def test_a_list_comes_back_as_it_was_written(run, join, none):
    listed(join, none)
    assert "'kind' lists tags" in run("label a.csv -o out.csv --save m").err
    right = [join(sorted(tags)) if tags else none for tags in LISTS]
    assert np.mean(read("out.csv").kind_predicted == right) > 0.9
    DATA.to_csv("new.csv", index=False)
    run("predict m new.csv -o p.csv")
    assert read("p.csv").kind_predicted.equals(read("out.csv").kind_predicted)


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("Yes", "No"), ("TRUE", "FALSE"), ("x", "")])
def test_columns_are_found_and_come_back_in_their_words(run, yes, no):
    marked(yes, no).to_csv("a.csv", index=False)
    assert "red, big, old is a tag" in run("label a.csv -o out.csv --save m").err
    names = [f"{tag}_predicted" for tag in TAGS]
    assert list(read("out.csv"))[6:] == [*names, "tags_confidence", "tags_unfamiliar"]
    assert np.mean(read("out.csv")[names] == np.where(HAS, yes, no)) > 0.95
    DATA.to_csv("new.csv", index=False)
    run("predict m new.csv -o p.csv")
    assert list(read("p.csv"))[3:6] == names
    assert read("p.csv")[names].equals(read("out.csv")[names])
    change("p.csv", 50, old_predicted=no if HAS[50, 2] else yes)
    assert "Took 1 corrected answer" in run("teach m p.csv").err
    assert "Took" not in run("label out.csv -o again.csv").err
    assert read("again.csv").equals(read("out.csv"))


def test_a_survey_ticks_an_option_with_its_name(run):
    frame = marked("x", "").drop(columns=["v", "w"])
    frame.assign(**{tag: frame[tag].replace({"x": tag, "-": ""}) for tag in TAGS}).to_csv(
        "a.csv", index=False
    )
    run("label a.csv -o out.csv")
    assert set(read("out.csv").red_predicted) == {"red", ""}


def test_order_and_spacing_are_no_edit_and_no_conflict(run):
    listed()
    run("label a.csv -o out.csv")
    frame = read("out.csv")
    for name in ("kind", "kind_predicted"):
        frame[name] = [";".join(cell.split("; ")[::-1]) for cell in frame[name]]
    frame.to_csv("out.csv", index=False)
    assert "Took" not in run("label a.csv -o out.csv").err
    change("a.csv", 99, kind="red;big")
    change("out.csv", 99, kind="Big | red")
    assert "Found 31 labels" in run("label a.csv -o out.csv").err
    change("a.csv", 98, kind="red")
    change("out.csv", 98, kind="red; big")
    assert "different ways" in run("label a.csv -o out.csv", 1).err


def test_find_and_replace_of_a_tag_makes_no_labels_of_the_answers(run):
    listed()
    run("label a.csv -o out.csv")
    read("out.csv").replace("big", "large", regex=True).to_csv("out.csv", index=False)
    said = run("label a.csv -o out.csv").err
    assert "Found 30 labels" in said and "large (" in said and "big (" not in said


def test_each_cell_of_the_columns_is_an_edit_of_its_own(run):
    marked().to_csv("a.csv", index=False)
    run("label a.csv --label red --label big -o out.csv")
    flipped = (~HAS).astype(int).astype(str)
    change("out.csv", 3, red=flipped[3, 0])
    change("out.csv", 60, big_predicted="1" if read("out.csv").big_predicted[60] == "0" else "0")
    typed = read("out.csv").big_predicted[60]
    change("a.csv", 3, big=flipped[3, 1])
    run("label a.csv --label red --label big --label old -o out.csv")
    run("label a.csv --label old -o one.csv")
    assert "red_predicted" not in read("one.csv")
    for path in ("out.csv", "one.csv"):
        assert read(path).loc[3, TAGS].tolist() == [*flipped[3, :2], str(int(HAS[3, 2]))]
        assert read(path).loc[60, TAGS].tolist() == ["", typed, ""]
    change("a.csv", 70, red="1")
    change("out.csv", 70, red="0")
    assert "has 'not red'" in run("label a.csv -o out.csv", 1).err


def test_a_word_that_is_no_mark_is_named(run):
    marked().to_csv("a.csv", index=False)
    change("a.csv", 40, big="maybe")
    assert "'big' on row 42" in run("label a.csv --label red --label big", 1).err
    assert (
        "cannot mean no label" in run("label a.csv --label red --label old --unlabelled 0", 1).err
    )


def test_new_columns_take_the_words_that_are_typed_in_them(run):
    DATA.to_csv("a.csv", index=False)
    run("suggest a.csv --label red --label big --label old -o s.csv")
    read("s.csv").assign(**marked("x", "")[TAGS]).to_csv("s.csv", index=False)
    run("label a.csv -o out.csv")
    assert read("out.csv")[TAGS].equals(read("s.csv")[TAGS])
    assert set(read("out.csv").red_predicted) == {"x", ""}


@pytest.mark.parametrize("ending", ["jsonl", "parquet"])
def test_real_lists(run, ending):
    pytest.importorskip("pyarrow")
    frame = DATA.assign(tags=LISTS[:KNOWN] + [None] * (200 - KNOWN))
    lines = {"lines": True, "orient": "records"}
    save = (lambda f, p: f.to_json(p, **lines)) if ending == "jsonl" else pd.DataFrame.to_parquet
    load = (lambda path: pd.read_json(path, **lines)) if ending == "jsonl" else pd.read_parquet
    save(frame, f"a.{ending}")
    assert "Found 30 labels" in run(f"label a.{ending} -o out.{ending} --save m").err
    out = load(f"out.{ending}")
    assert share_right(out.tags_predicted) > 0.9
    out.at[100, "tags_predicted"], out.at[101, "tags"] = ["new", "red"], []
    save(out, f"out.{ending}")
    assert "Found 32 labels" in run(f"label a.{ending} -o out.{ending}").err
    assert list(map(list, load(f"out.{ending}").tags[100:102])) == [["new", "red"], []]
    save(DATA, f"new.{ending}")
    run(f"predict m new.{ending} -o p.{ending}")
    assert share_right(load(f"p.{ending}").tags_predicted) > 0.9


def test_empty_lists_are_no_labels_where_nothing_else_marks_the_unseen(run):
    frame = DATA.assign(label=LISTS[:KNOWN] + [[]] * (200 - KNOWN))
    frame.to_json("a.jsonl", lines=True, orient="records")
    assert f"Found {HAS[:KNOWN].any(axis=1).sum()} labels" in run("label a.jsonl").err


def test_lists_of_keywords_leave_the_labels_to_a_column_of_classes(run):
    kinds = np.where(HAS[:, 0], "hot", "cold").tolist()
    for n_kinds, n_lists in ((200, 200), (KNOWN, 60)):
        frame = DATA.assign(sort=pd.Series(kinds[:n_kinds]), keywords=pd.Series(LISTS[:n_lists]))
        frame.to_json("a.jsonl", lines=True, orient="records")
        assert f"{n_kinds} labels in 'sort'" in run("label a.jsonl -o -").err


def test_a_workbook_keeps_the_type_of_its_marks(run):
    frame = DATA.join(pd.DataFrame(HAS[:KNOWN].astype(object), columns=TAGS))
    frame.to_excel("a.xlsx", index=False)
    run("label a.xlsx -o out.xlsx")
    run("label out.xlsx -o again.xlsx")
    rows = list(openpyxl.load_workbook("again.xlsx").active.values)
    assert rows[0][6:9] == tuple(f"{tag}_predicted" for tag in TAGS)
    assert {type(row[6]) for row in rows[1:]} == {bool}


def test_repeated_fields_of_ris(run):
    def record(number, tags):
        keywords = "".join(f"KW  - {tag}\n" for tag in tags if number < KNOWN)
        title = f"A study of {' and '.join(tags)} things, {number}"
        return f"TY  - JOUR\nTI  - {title}\n{keywords}ER  - \n"

    Path("a.ris").write_text("".join(map(record, range(200), LISTS)))
    assert "lists tags" in run("label a.ris --label KW --no-pretrained -o out.ris").err
    text = Path("out.ris").read_text()
    start = text.index("KW_predicted=", text.index("things, 150")) + len("KW_predicted=")
    Path("out.ris").write_text(text[:start] + "new%3B rare" + text[text.index("]", start) :])
    run("label a.ris --label KW --no-pretrained -o out.ris")
    assert "KW  - new\nKW  - rare\n" in Path("out.ris").read_text()


def test_a_folders_sheet(run, shapes):
    run("suggest shapes -o s.csv")
    change("s.csv", 10, label="across; upright")
    assert "lists tags" in run("label shapes --labels s.csv -o out.csv").err
    assert read("out.csv").label_predicted[10] == "across; upright"


def test_no_tags_settles_it_for_later_commands(run):
    listed()
    run("label a.csv --no-tags")
    assert "red; big (" in run("label a.csv").err
    assert "with the tags" in run("label a.csv --tags").err


@pytest.mark.parametrize(
    "options",
    ["suggest --find red", "label --other red", "label --shares equal", "label --model paper"],
)
def test_what_makes_no_sense_for_tags_is_refused(run, options):
    listed()
    assert "tags" in run(f"{options} a.csv", 1).err
    assert not list(Path().glob("a.*.*"))


@pytest.mark.parametrize("form", ["list", "columns", "ticks"])
def test_an_audit_measures_each_tag_also_far_from_its_ledger(run, form):
    words = ("x", "") if form == "ticks" else ("1", "0")
    listed() if form == "list" else marked(*words).to_csv("a.csv", index=False)
    run("label a.csv -o out.csv")
    run("audit out.csv -n 60 --precision 0.8 -o audit.csv")
    frame = read("audit.csv")
    rows = frame.index[frame.filter(like="_audit").iloc[:, 0] != ""]
    if form == "list":
        frame.loc[rows, "kind"] = ["|".join(LISTS[row][::-1]) or "-" for row in rows]
    else:
        frame.loc[rows, TAGS] = np.where(HAS[rows], words[0], words[1] or "-")
    frame.to_csv("audit.csv", index=False)
    Path("far").mkdir()
    frame.to_csv("far/audit.csv", index=False)
    near, far = (run(f"audit {path} -o {path}.csv").err for path in ("audit.csv", "far/audit.csv"))
    for said in (near, far):
        counts = said.split("(90% ranges): ")[1].split(".")[0].split(", ")
        ranges = {name: (int(low), int(high)) for name, low, _, high in map(str.split, counts)}
        for tag, true in zip(TAGS, HAS[KNOWN:].sum(axis=0), strict=True):
            assert ranges[tag][0] <= true <= ranges[tag][1] < ranges[tag][0] + 20
        assert "wrongly given" in said and "Accepted 1" in said
    if form == "columns":
        change("audit.csv", rows[0], old="")
        assert "lacks 1 label" in run("audit audit.csv", 1).err


def test_teach_forget_and_info(run):
    listed()
    run("label a.csv --save m")
    DATA[100:104].assign(kind=["red; shiny", "shiny", "none", "bigg"]).to_csv("b.csv", index=False)
    assert "nearly the model's tag 'big'" in run("teach m b.csv", 1).err
    change("b.csv", 3, kind="BIG")
    run("teach m b.csv --forget old")
    assert neurochaos.load("m").classes_.tolist() == ["big", "red", "shiny"]
    assert "Tags and examples: big (" in run("info m").out


def test_a_cluster_writes_what_a_local_run_does(run, cluster):
    marked("yes", "no").to_csv("a.csv", index=False)
    run("label a.csv --save m")
    Path("set").mkdir()
    for part in range(2):
        marked("yes", "no")[part::2].to_parquet(f"set/{part}.parquet", index=False)
    local = run("predict m set -o local").err
    far = run(f"predict m set -o far --scheduler {cluster.scheduler.address}").err
    assert pd.read_parquet("far").equals(pd.read_parquet("local"))
    assert "old_predicted" in pd.read_parquet("far")
    assert far.split("Labelled")[1].split(".")[0] == local.split("Labelled")[1].split(".")[0]


def test_evaluate(run):
    DATA.assign(tags=["; ".join(tags) or "none" for tags in LISTS]).to_csv("a.csv", index=False)
    run("evaluate a.csv --shots 5 --draws 2 -o curves.csv")
    curves = pd.read_csv("curves.csv").set_index(["measure", "model"])["mean"]
    assert len(curves) == 6 and curves["micro F1", "neurochaos"] > 0.9


def test_the_page_can_spell_tags_and_add_one(run, project):
    marked().to_csv("a.csv", index=False)
    opened = project("a.csv", is_page=True)
    with opened.changing() as ledger:
        ledger.set_labels(opened.label, {99: opened.spell_tags(["red", "new"])})
    assert (
        set(opened.examples.labels.by_row()[99])
        == set(opened.tags_in(opened.labels[99]))
        == {"red", "new"}
    )
    with pytest.raises(ValueError, match="Another column"):
        opened.spell_tags(["u"])
    run("label a.csv -o out.csv")
    assert read("out.csv").loc[[0, 99], "new"].tolist() == ["", "1"]
