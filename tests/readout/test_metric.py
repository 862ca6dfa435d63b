import numpy as np

from neurochaos import NeurochaosClassifier


def fit(X, y, n_labelled=None):
    labels = y if n_labelled is None else np.where(np.arange(len(y)) < n_labelled, y, -1)
    return NeurochaosClassifier(unlabelled=-1, class_shares="equal").fit(X, labels)


def test_a_few_telling_columns_are_found_among_thousands():
    X, y = np.random.default_rng(0).normal(size=(100, 5000)), np.arange(100) % 2
    X[:, 4000:4020] += 2 * y[:, None]
    model = fit(X[:20], y[:20])
    assert model.score(X[20:], y[20:]) > 0.9
    assert model.feature_importances_[4000:4020].min() > 1 / 5000


def test_columns_that_each_tell_a_little_are_not_thrown_away():
    X = np.random.default_rng(0).normal(size=(1200, 1100))
    (metric,) = fit(X, (X[:, :600].sum(axis=1) > 0).astype(int)).model_.readout.metrics
    assert len(metric.inputs) == 1024
