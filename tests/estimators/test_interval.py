"""The 90% interval for accuracy holds at about its stated rate, and not by being wide."""

import numpy as np
import pytest
from sklearn.datasets import make_classification

from neurochaos import NeurochaosClassifier
from neurochaos.evaluation.draws import balanced_accuracy, draw


@pytest.mark.parametrize(("shots", "widest"), [(3, 0.55), (10, 0.35)])
def test_the_interval_holds_on_problems_from_hard_to_easy(shots, widest):
    held, widths = [], []
    for seed in range(150):
        X, y = make_classification(
            n_samples=450,
            n_features=8,
            n_informative=4,
            n_classes=2 + seed % 3,
            n_clusters_per_class=1,
            class_sep=0.6 + seed % 5 * 0.3,
            random_state=seed,
        )
        labelled, test = draw(y, shots, seed)
        model = NeurochaosClassifier().fit(X[labelled], y[labelled])
        low, high = model.accuracy_interval_
        held.append(low <= balanced_accuracy(y[test], model.predict(X[test])) <= high)
        widths.append(high - low)
    assert 0.85 <= np.mean(held) <= 0.98
    assert np.mean(widths) < widest
