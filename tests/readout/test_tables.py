"""What tables get from proportions, the mixture, and the ways that keep large fits small."""

import tracemalloc
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos import NeurochaosClassifier
from neurochaos.encoders.number.proportions import learn_proportions
from neurochaos.encoders.number.scale import learn_scale

seeds = st.integers(0, 1000)


def fit(X, y, n_labelled=None):
    labels = y if n_labelled is None else np.where(np.arange(len(y)) < n_labelled, y, -1)
    return NeurochaosClassifier(unlabelled=-1, class_shares="equal").fit(X, labels)


def test_far_unlabelled_rows_leave_the_near_ones_their_classes():
    model = fit(np.array([[1], [2], [90], [90.1]]), np.array([0, 1, -1, -1]))
    assert model.predict([[0.9], [1], [1.2], [1.8], [2], [2.1]]).tolist() == [0, 0, 0, 1, 1, 1]


@given(seeds)
def test_proportions_ignore_the_units_of_columns_and_the_size_of_rows(seed):
    rng = np.random.default_rng(seed)
    numbers, units = rng.lognormal(size=(30, 4)), 10.0 ** rng.integers(-100, 100, 4)
    numbers[0, 0] = np.nan
    expected = learn_proportions(numbers).inputs(numbers)
    resized = numbers * units * rng.lognormal(size=(30, 1))
    np.testing.assert_allclose(
        learn_proportions(numbers * units).inputs(resized), expected, atol=1e-6
    )


def test_only_positive_measurements_have_proportions():
    rng = np.random.default_rng(0)
    ratings, signed = rng.integers(1, 6, (40, 3)), rng.normal(size=(40, 2))
    assert learn_proportions(np.hstack([ratings, signed])) is None
    proportions = learn_proportions(np.hstack([ratings, signed, rng.lognormal(size=(40, 3))]))
    assert proportions.sources.tolist() == [5, 6, 7]
    assert np.isfinite(proportions.inputs(np.array([[0.0] * 8, [np.nan] * 8, [1e308] * 8]))).all()


@given(seeds, st.sampled_from([np.float32, np.float64]))
def test_the_scale_ignores_a_shift_and_standardises(seed, dtype):
    numbers = np.random.default_rng(seed).gamma(2, size=(25, 4)) * [1, -1, 1, -1]
    inputs = learn_scale(numbers, dtype).inputs(numbers)
    np.testing.assert_allclose(
        learn_scale(numbers + 50, dtype).inputs(numbers + 50), inputs, atol=1e-3
    )
    np.testing.assert_allclose(inputs.std(axis=0), 1 / 3, atol=1e-3)
    assert (np.diff(np.take_along_axis(inputs, numbers.argsort(axis=0), 0), axis=0) >= 0).all()


def test_classes_that_differ_in_shape_are_found_whatever_their_size():
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    shapes = np.array([[1, 1, 1, 1], [1.2, 1, 0.8, 1]])[y] * rng.lognormal(0, 0.04, (200, 4))
    X = shapes * rng.lognormal(0, 1, (200, 1))
    assert fit(X, y, 10).score(X, y) > 0.95


def test_the_mixture_finds_the_gap_between_long_parallel_clouds():
    gains = []
    for seed in range(6):
        rng, y = np.random.default_rng(seed), np.arange(300) % 2
        X = (
            3 * rng.normal(size=(300, 1))
            + 0.3 * rng.normal(size=(300, 3))
            + np.outer(y, [1, -1, 0])
        )
        model = fit(X, y, 8).model_
        stimuli = np.tanh(model.encoding.inputs(model.examples.values))
        readouts = (model.readout, replace(model.readout, mixture=None))
        gains.append([np.mean(own.scores(stimuli).argmax(axis=1) == y) for own in readouts])
    with_mixture, without = np.mean(gains, axis=0)
    assert with_mixture > max(0.9, without + 0.03)


def test_the_labels_veto_a_mixture_where_classes_are_not_clouds():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    model = fit(X, y, 60)
    assert model.model_.readout.mixture is None and model.score(X, y) > 0.8


@settings(max_examples=3)
@given(seeds, st.sampled_from([(60, 3000), (600, 50)]))
def test_random_labels_are_not_believed_however_the_folds_are_learned(seed, shape):
    rng = np.random.default_rng(seed)
    low, high = fit(rng.normal(size=shape), rng.permutation(shape[0]) % 2).accuracy_interval_
    assert (low + high) / 2 == pytest.approx(0.5, abs=2 / shape[0] ** 0.5)


def test_a_few_telling_columns_are_found_among_thousands():
    X, y = np.random.default_rng(0).normal(size=(100, 5000)), np.arange(100) % 2
    X[:, 4000:4020] += 2 * y[:, None]
    model = fit(X[:20], y[:20])
    assert model.score(X[20:], y[20:]) > 0.9
    assert model.feature_importances_[4000:4020].min() > 1 / 5000


def test_many_categories_get_short_codes_that_still_tell_them_apart():
    codes = np.random.default_rng(0).integers(0, 80, (1700, 50))
    X, y = pd.DataFrame(codes).map("kind {}".format), codes[:, 7] % 2
    tracemalloc.start()
    with patch("neurochaos.encoders.category._MOST_CELLS", 1_000_000):
        model = fit(X[:1500], y[:1500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(view.width for view in model.model_.readout.views) == 50 * 24 and peak < 100e6
    assert model.score(X[1500:], y[1500:]) > 0.9 and model.feature_importances_.argmax() == 7


def test_columns_that_each_tell_a_little_are_not_thrown_away():
    X = np.random.default_rng(0).normal(size=(1200, 1100))
    (metric,) = fit(X, (X[:, :600].sum(axis=1) > 0).astype(int)).model_.readout.metrics
    assert len(metric.inputs) == 1024
