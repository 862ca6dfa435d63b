import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos import NeurochaosClassifier

seeds = st.integers(0, 1000)


def fit(X, y, n_labelled=None):
    labels = y if n_labelled is None else np.where(np.arange(len(y)) < n_labelled, y, -1)
    return NeurochaosClassifier(unlabelled=-1, class_shares="equal").fit(X, labels)


def test_far_unlabelled_rows_leave_the_near_ones_their_classes():
    model = fit(np.array([[1], [2], [90], [90.1]]), np.array([0, 1, -1, -1]))
    assert model.predict([[0.9], [1], [1.2], [1.8], [2], [2.1]]).tolist() == [0, 0, 0, 1, 1, 1]


def test_classes_that_differ_in_shape_are_found_whatever_their_size():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    shapes = np.array([[1, 1, 1, 1], [1.2, 1, 0.8, 1]])[y] * rng.lognormal(0, 0.04, (200, 4))
    X = shapes * rng.lognormal(0, 1, (200, 1))
    assert fit(X, y, 10).score(X, y) > 0.95


@settings(max_examples=3)
@given(seeds, st.sampled_from([(60, 3000), (600, 50)]))
def test_random_labels_are_not_believed_however_the_folds_are_learned(seed, shape):
    rng = np.random.default_rng(seed)
    low, high = fit(rng.normal(size=shape), rng.permutation(shape[0]) % 2).accuracy_interval_
    assert (low + high) / 2 == pytest.approx(0.5, abs=2 / shape[0] ** 0.5)
