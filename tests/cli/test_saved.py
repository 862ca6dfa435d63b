import io
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import neurochaos


def answers(run, command):
    return pd.read_csv(io.StringIO(run(f"{command} -o -").out)).filter(regex="_(pred|conf|unf)")


def test_predict_matches_columns_by_name_in_any_dialect(run, iris):
    expected = answers(run, "label iris.csv --save m")
    new = iris.iloc[:, 3::-1].rename(columns=lambda name: name.replace("_", " ").title())
    new.assign(extra="x").to_csv("new.csv", index=False, sep=";", decimal=",")
    run("predict m new.csv")
    assert pd.read_csv("new.labelled.csv", sep=";", decimal=",").iloc[:, 5:].equals(expected)
    new.iloc[:, 1:].to_csv("short.csv", index=False)
    assert "lacks 'petal_width'" in run("predict m short.csv", 1).err
    assert "is an input" in run("predict m iris.csv -o m --force", 1).err


def test_columns_without_names_must_keep_their_places(run, iris):
    iris.iloc[:, [4, 0, 1, 2, 3]].to_csv("bare.csv", index=False, header=False)
    iris.iloc[:, [0, 1, 2, 3, 3, 3]].to_csv("other.csv", index=False, header=False)
    run("label bare.csv --save m")
    run("predict m bare.csv")
    assert "same columns in the same order" in run("predict m other.csv", 1).err


@pytest.mark.parametrize("model", ["default", "paper"])
def test_teaching_adds_a_class_once_and_forgetting_removes_it(run, iris, model):
    iris[iris["species"] != "versicolor"][::10].to_csv("two.csv", index=False)
    iris[50:55].to_csv("third.csv", index=False)
    run(f"label two.csv --save m --model {model}")
    Path("two.csv").unlink()
    run("teach m third.csv")
    first = answers(run, "predict m iris.csv")
    run("teach m third.csv")
    assert answers(run, "predict m iris.csv").equals(first)
    assert "setosa (5), versicolor (5), virginica (5)" in run("info m").out
    run("teach m --forget Setosa -o less")
    assert "examples: versicolor (5), virginica (5)." in run("info less").out
    assert "setosa" in run("info m").out
    assert "no class 'rose'" in run("teach m --forget rose", 1).err


def test_a_corrected_label_replaces_the_old_one(run, iris):
    some = iris[::10].copy()
    some.to_csv("right.csv", index=False)
    some.iloc[0, 4] = "Virginica"
    some.to_csv("wrong.csv", index=False)
    run("label wrong.csv --save m")
    assert "setosa (4), versicolor (5), virginica (6)" in run("info m").out
    run("teach m right.csv")
    assert "setosa (5), versicolor (5), virginica (5)" in run("info m").out
    run("label wrong.csv --save paper --model paper")
    assert "cannot unlearn" in run("teach paper right.csv", 1).err


def test_a_model_keeps_no_ids_paths_or_unused_columns(run):
    ids = [f"secret{i}" for i in range(150)]
    pd.read_csv("iris.csv").assign(secret_id=ids, secret_group=ids).to_csv(
        "secret.csv", index=False
    )
    assert "keeps the rows" in run("label secret.csv --group secret_group --save m").err
    with zipfile.ZipFile("m") as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"sepal_length" in content
    assert not any("secret".encode(code) in content for code in ("utf-8", "utf-32-le"))


def test_a_model_saved_from_python_works_too(run, iris):
    X = iris.iloc[:, :4].assign(site=["North", "south"] * 75, wild=[True, False, False] * 50)
    model = neurochaos.NeurochaosClassifier().fit(X[::7], iris.index[::7] // 50)
    neurochaos.save(model, "m")
    X.to_csv("new.csv", index=False)
    written = answers(run, "predict m new.csv")
    assert written["label_predicted"].tolist() == model.predict(X).tolist()
    assert written["label_confidence"].tolist() == pytest.approx(
        model.predict_proba(X).max(1), abs=1e-3
    )
    X[:3].assign(label=7).to_csv("more.csv", index=False)
    run("teach m more.csv")
    assert neurochaos.load("m").classes_.tolist() == [0, 1, 2, 7]
