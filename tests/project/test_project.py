"""One project does the job, and one parser serves files and frames."""

import io
import shutil
import tempfile
import threading
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris

import neurochaos as nc
from neurochaos.cli import main
from neurochaos.encoders.number.encoder import NumberEncoder
from neurochaos.project.export import export_answers
from neurochaos.readout import pool

IRIS = Path(__file__).parents[2] / "examples" / "iris.csv"
X, CODES = load_iris(return_X_y=True)


def test_a_new_label_repeats_no_reading_encoding_or_search_for_neighbours(tmp_path, project):
    data, output = Path(shutil.copy(IRIS, tmp_path)), tmp_path / "out.csv"
    work = project(data, output=output, writes="labelled", is_page=True)
    with patch.object(pool, "neighbours", wraps=pool.neighbours) as search:
        work.learn()
        assert search.called
        search.reset_mock()
        (tmp_path / "iris.csv").unlink()
        with patch.object(NumberEncoder, "encode", side_effect=AssertionError):
            with work.changing() as ledger:
                ledger.set_labels("species", {20: "Setosa", 120: "hybrid", 0: ""})
            result = work.learn()
            work.suggest(3)
            export_answers(work)
        assert not search.called

    written = pd.read_csv(tmp_path / "out.csv")
    assert written["species"][[0, 20, 120]].fillna("").tolist() == ["", "Setosa", "hybrid"]
    afresh = project(shutil.copy(output, tempfile.mkdtemp(dir=tmp_path))).learn()
    np.testing.assert_allclose(result.answers.probabilities, afresh.answers.probabilities)


def mixed_table(seed):
    rng, n = np.random.default_rng(seed), 80
    sick = rng.random(n) < 0.5
    return pd.DataFrame(
        {
            "site": np.where(sick ^ (rng.random(n) < 0.1), "North", "South"),
            "mass": np.where(
                rng.random(n) < 0.1, np.nan, (rng.normal(70, 5, n) + 9 * sick).round(1)
            ),
            "blood": rng.choice(["A", "AB", "O", None], n),
            "smoker": rng.random(n) < 0.3 + 0.4 * sick,
            "ripe": pd.Categorical(rng.random(n) < 0.2 + 0.6 * sick),
            "seen": pd.Timestamp("2024-01-01")
            + pd.to_timedelta(rng.integers(0, 99, n) + 50 * sick, "D"),
            "wait": pd.to_timedelta(rng.integers(1, 2000, n) + 900 * sick, "min"),
            "outcome": np.where(np.arange(n) < 14, np.where(sick, "Ill", "Well"), None),
        }
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("saver", ["command", "python"])
@pytest.mark.filterwarnings("error")
def test_a_model_answers_alike_in_both_whichever_saved_it(
    saver, seed, tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    frame = mixed_table(seed)
    frame.to_csv("in.csv", index=False)
    if saver == "command":
        assert main(["label", "in.csv", "--label", "outcome", "--use", "seen", "--save", "m"]) == 0
    else:
        nc.save(nc.NeurochaosClassifier().fit(frame.iloc[:, :-1], frame["outcome"]), "m")
    assert main(["predict", "m", "in.csv", "-o", "-"]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    model = nc.load("m")
    assert "seen" in model.feature_names_in_
    for rows in (
        frame,
        frame.iloc[:, ::-1],
        pd.read_csv("in.csv"),
        pd.read_csv("in.csv", dtype=str),
    ):
        assert model.predict(rows).tolist() == written.iloc[:, -3].tolist()
        np.testing.assert_allclose(model.predict_proba(rows).max(1), written.iloc[:, -2], atol=6e-4)
    with pytest.raises(ValueError, match="lacks 'mass'"):
        model.predict(frame.drop(columns="mass"))


def test_kinds_are_named_for_all_columns_or_for_some():
    frame = pd.DataFrame({"zip": [10, 20, 30] * 4, "size": np.arange(12) % 2 + 0.5})

    def kinds_found(kinds, rows=frame):
        model = nc.NeurochaosClassifier(kinds=kinds).fit(rows, ["a", "b", "a"] * 4)
        return {part.columns: part.kind for part in model.model_.schema.parts}

    assert kinds_found(None) == {("zip", "size"): "number"}
    assert kinds_found("category") == {("zip", "size"): "category"}
    assert kinds_found({"zip": "category"}) == {("size",): "number", ("zip",): "category"}
    assert kinds_found({0: "category"}, frame.to_numpy()) == {("1",): "number", ("0",): "category"}
    for kinds, message in [
        ("colour", "no kind"),
        ({"zap": "number"}, "no column"),
        ("image", "not images"),
    ]:
        with pytest.raises(ValueError, match=message):
            kinds_found(kinds)


@pytest.mark.parametrize("estimator", [nc.NeurochaosClassifier, nc.ChaosNetClassifier])
def test_an_answer_comes_from_one_model_while_another_thread_swaps_it(estimator):
    names = np.array(["b", "c", "d"])[CODES]
    model = estimator().fit(X[::5], names[::5])
    without = model.predict(X).tolist()
    with_a = model.partial_fit(X[101:104], ["a"] * 3).predict(X).tolist()
    assert with_a != without

    class SwapsWhenRead:
        def __array__(self, dtype=None, copy=None):
            if "a" in model.classes_:
                forgetting = threading.Thread(target=model.forget, args=["a"])
                forgetting.start()
                forgetting.join()
            return X

    assert model.predict(SwapsWhenRead()).tolist() == with_a
    assert model.predict(X).tolist() == without


def test_unlabelled_rows_have_no_class_and_no_say_in_a_score():
    y = np.where(np.arange(150) % 10 == 0, np.array(["a", "b", "c"])[CODES], "")
    model = nc.NeurochaosClassifier().fit(X, y)
    assert model.classes_.tolist() == ["a", "b", "c"]
    assert model.score(X, y) == model.score(X[::10], y[::10]) > 0.9


def test_an_irrelevant_text_does_not_outweigh_many_columns_at_one_label_a_class():
    rows, truth = load_breast_cancer(return_X_y=True, as_frame=True)
    tickets = pd.read_csv(IRIS.with_name("tickets.csv")).iloc[:, 1]
    noisy = rows.assign(remark=tickets.sample(len(rows), replace=True, random_state=0).to_numpy())
    y = truth.where(truth.index.isin([0, 20]))
    model = nc.NeurochaosClassifier(pretrained=False, kinds={"remark": "text"}).fit(noisy, y)
    assert model.score(noisy, truth) > 0.85
