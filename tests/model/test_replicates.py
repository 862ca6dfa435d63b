import numpy as np

from neurochaos import NeurochaosClassifier


def test_tight_clusters_are_not_taken_for_copies(clouds):
    corners = np.arange(40) % 4
    X = np.column_stack([corners % 2, corners // 2]) + clouds([40], width=2)[0] / 100
    model = NeurochaosClassifier().fit(X, np.isin(corners, [0, 3]))
    assert model.accuracy_interval_[0] > 0.85 and not model.model_.trust.may_be_guessing
