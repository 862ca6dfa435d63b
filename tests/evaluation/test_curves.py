import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_digits, load_iris

from neurochaos.evaluation.curves import learning_curves, score_draws, summarise
from neurochaos.evaluation.draws import draw
from neurochaos.evaluation.peers import PAPER, peers

X, y = load_iris(return_X_y=True)


def test_the_draws_and_peers_give_the_reference_scores():
    expected = {PAPER: 0.666, "SVM": 0.7882, "logistic regression": 0.7611}
    entrants = {name: peers(X)[name] for name in expected}
    curves = summarise(score_draws(entrants, y, [(2, *draw(y, 2, seed)) for seed in range(10)]))
    assert dict(zip(curves["model"], curves["mean"].round(4), strict=True)) == expected


@pytest.mark.parametrize("library", [pd, pl])
def test_curves_of_a_table_with_gaps_categories_and_tiny_classes(library):
    sizes = np.where(X[:, 3] > 1, "wide", "narrow").tolist()
    frame = library.DataFrame({"petal": [None, *X[1:, 2].tolist()], "size": sizes})
    labels = ["lone", "pair", "pair", *map(str, y[3:])]
    seen = []

    def progress(items, description):
        seen.extend(items)
        return items

    curves = learning_curves(frame, labels, shots=[5], draws=2, progress=progress)
    assert list(curves) == ["model", "shots", "mean", "sd", "draws"]
    assert curves["model"].tolist()[:3] == ["neurochaos", "no-chaos control", PAPER]
    assert (curves["draws"] == 2).all() and len(seen) == 2
    assert curves["mean"][0] > 0.5


def test_curves_of_images():
    digits = load_digits(n_class=3)
    curves = learning_curves(digits.images[:90], digits.target[:90], shots=[1, 5], draws=1)
    means = curves.set_index(["model", "shots"])["mean"]
    assert min(means["neurochaos", 5], means["pixels + SVM", 5]) > 0.8


@pytest.mark.parametrize(
    ("labels", "message"),
    [(y[1:], "inconsistent"), (y * 0, "two classes"), ([None, *y[1:]], "label for every row")],
)
def test_labels_that_give_no_curve_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        learning_curves(X, labels)
