"""The files in version_3/ are never rewritten, and must always open whole."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import neurochaos as nc
from neurochaos.cli import main

FILES = Path(__file__).parents[1] / "files" / "version_3"
X, CODES = (array[::3] for array in load_iris(return_X_y=True))

pytestmark = pytest.mark.filterwarnings("ignore::neurochaos.RelearnedWarning")


def test_a_tagger_keeps_its_form_and_its_gaps():
    model = nc.load(FILES / "tagger.model")
    truth = pd.DataFrame({"long": X[:, 0] > 5.8, "broad": X[:, 1] > 3})
    assert (model.predict(X) == truth).mean().min() > 0.85
    assert (model.model_.examples.labels.codes >= 0).sum(axis=0).tolist() == [25, 24]


def test_a_catch_all_with_no_example_stays():
    model = nc.load(FILES / "catch_all.model")
    assert (model.other_, model.class_count_.tolist()) == ("rest", [0, 5])
    assert model.predict(X[[1, -1]]).tolist() == ["setosa", "rest"]


def test_autochaosnet_gives_its_answers():
    expected = nc.AutoChaosNetClassifier().fit(X, CODES).decision_function(X)
    np.testing.assert_allclose(nc.load(FILES / "autochaos.model").decision_function(X), expected)


def test_a_codebook_stays():
    model = nc.load(FILES / "command_codebook.model")
    assert model.other_ == "misc"
    assert len(model.descriptions) == 5 and all(model.descriptions.values())


@pytest.mark.parametrize(
    ("name", "column", "answer"),
    [("tags", "tags_predicted", "food; service"), ("columns", "service_predicted", "yes")],
)
def test_tags_are_answered_in_the_form_that_was_learned(name, column, answer, tmp_path):
    text = "The soup was rich and warming, and our waiter never left us waiting."
    pd.DataFrame({"text": [text]}).to_csv(new := tmp_path / "new.csv", index=False)
    assert main(["predict", str(FILES / f"command_{name}.model"), str(new)]) == 0
    assert pd.read_csv(tmp_path / "new.labelled.csv")[column].tolist() == [answer]
