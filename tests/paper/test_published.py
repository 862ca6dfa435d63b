"""The table of Sethi, Nagaraj and Harikrishnan (github: deeksha-sethi03/nl-imbalanced-learning)."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split

from neurochaos import ChaosNetClassifier

FOUR = ("rate", "energy", "time", "entropy")


def in_own_range(X):
    span = np.ptp(X, axis=0)
    return (X - X.min(axis=0)) / np.where(span > 0, span, 1)


@pytest.mark.parametrize(
    ("table", "q", "b", "epsilon", "as_published", "training_range"),
    [
        ("iris", 0.141, 0.499, 0.147, 1.0000, 0.9666),
        ("ionosphere", 0.68, 0.969, 0.164, 0.8598, 0.8598),
        ("wine", 0.79, 0.499, 0.262, 0.9762, 0.9762),
        ("banknote", 0.08, 0.25, 0.233, 0.8448, 0.8503),
        ("haberman", 0.81, 0.14, 0.003, 0.5603, 0.5664),
        ("breast_cancer", 0.93, 0.49, 0.159, 0.9271, 0.9526),
        ("statlog_heart", 0.08, 0.06, 0.162, 0.7375, 0.7315),
        ("seeds", 0.02, 0.07, 0.238, 0.8452, 0.8226),
    ],
)
def test_macro_f1_to_four_decimals(shared, table, q, b, epsilon, as_published, training_range):
    frame = pd.read_csv(shared / "data" / "tables" / f"{table}.csv.gz")
    y, X = frame.pop("class"), frame.to_numpy(float)
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, random_state=42)
    model = ChaosNetClassifier(q, b, epsilon, features=FOUR, scaling="column")
    honest = model.fit(X, y).predict(X_test)
    # The authors scale the test rows by their own range.
    leaky = model.set_params(scaling=(0, 1)).fit(in_own_range(X), y).predict(in_own_range(X_test))
    scores = [round(f1_score(y_test, called, average="macro"), 4) for called in (leaky, honest)]
    assert scores == [as_published, training_range]
