import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine

from neurochaos import NeurochaosClassifier
from neurochaos.evaluation.draws import draw


@pytest.mark.parametrize("load_set", [load_iris, load_wine])
def test_one_wrong_label_is_named_with_its_class_and_clean_labels_are_not(load_set, fit):
    X, y = load_set(return_X_y=True)
    named, false_alarms = [], []
    for seed in range(15):
        labelled, slipped = draw(y, 5, seed)[0], y.copy()
        row = labelled[seed]
        slipped[row] = (y[row] + 1 + seed % 2) % 3
        named.append(fit(X, slipped, labelled).suspects_.get(row) == y[row])
        false_alarms.append(len(fit(X, y, labelled).suspects_))
    assert np.mean(named) >= 0.7 and np.median(false_alarms) == 0


def test_a_label_that_most_rows_have_is_seldom_suspected(clouds):
    X, y = clouds([150, 8], gap=1.2)
    assert sum(y[row] == 0 for row in NeurochaosClassifier().fit(X, y).suspects_) <= 4
