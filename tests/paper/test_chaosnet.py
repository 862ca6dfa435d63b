import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from neurochaos import ChaosFeatures, ChaosNetClassifier

X, y = load_iris(return_X_y=True)


@pytest.mark.parametrize(
    "bad",
    [
        {"scaling": "rows"},
        {"scaling": (1, 1)},
        {"scaling": None},
        {"features": ()},
        {"features": ["speed"]},
        {"q": [0.1, 0.2]},
    ],
)
def test_a_bad_parameter_is_named(bad):
    with pytest.raises(ValueError, match=f"^{next(iter(bad))} must"):
        ChaosFeatures(**bad).fit(X)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_one_bad_value_in_a_large_input_is_an_error(value):
    large = np.tile(X, (2000, 1))
    large[-1, -1] = value
    with pytest.raises(ValueError, match=r"NaN|infinity"):
        ChaosNetClassifier().fit(X, y).predict(large)


def test_the_classifier_is_class_means_and_cosine():
    parameters = {"features": ("energy", "time"), "epsilon": 0.01}
    features = ChaosFeatures(**parameters).fit_transform(X)
    model = ChaosNetClassifier(**parameters).fit(X, y)
    means = [features[y == k].mean(axis=0) for k in range(3)]
    np.testing.assert_allclose(model.representation_vectors_, means)
    np.testing.assert_allclose(model.decision_function(X), cosine_similarity(features, means))


@pytest.mark.parametrize(
    "labels", [["b", "a"], [True, False], [7, -1], [2.0, 1.0], pd.Categorical(["y", "x"])]
)
def test_one_example_a_class_with_any_label_type(labels):
    rows = [[1, 9], [9, 1]]
    assert ChaosNetClassifier().fit(rows, labels).predict(rows).tolist() == list(labels)


def test_a_row_of_zero_firing_times_has_cosine_zero():
    model = ChaosNetClassifier(scaling=(0, 1)).fit([[0.23, 0.23], [0.9, 0.1], [0, 1]], [0, 1, 2])
    with np.errstate(all="raise"):
        assert model.decision_function([[0.23, 0.24]]).tolist() == [[0, 0, 0]]


@given(st.permutations(range(150)), st.integers(1, 149))
def test_batches_equal_one_fit(order, cut):
    order = np.array(order)
    model = ChaosNetClassifier(scaling=(0, 8))
    for batch in (order[:cut], order[cut:]):
        model.partial_fit(X[batch], y[batch])
    whole = ChaosNetClassifier(scaling=(0, 8)).fit(X, y)
    np.testing.assert_array_equal(model.representation_vectors_, whole.representation_vectors_)


def test_adding_and_forgetting_a_class_leaves_the_others_bit_for_bit():
    names = np.array(["b", "c", "a long name"])[y]
    model = ChaosNetClassifier(features=("energy", "entropy")).fit(X[:100], names[:100])
    before = model.representation_vectors_.tobytes()
    model.partial_fit(X[100:], names[100:])
    assert model.classes_.tolist() == ["a long name", "b", "c"]
    assert model.representation_vectors_[1:].tobytes() == before
    assert model.forget("a long name").representation_vectors_.tobytes() == before
    with pytest.raises(ValueError, match="not a class"):
        model.forget("a long name")


def test_a_refused_batch_changes_nothing():
    model = ChaosNetClassifier().fit(X, y)
    before = dict(vars(model))
    with pytest.raises(ValueError, match=r"scaling=\(low, high\)"):
        model.partial_fit(X + 100, y + 3)
    with pytest.raises(ValueError, match="mixes text"):
        model.partial_fit(X[:1], ["text"])
    assert all(vars(model)[name] is value for name, value in before.items())


def test_predict_holds_no_whole_feature_matrix():
    large = np.random.default_rng(0).random((20_000, 400))
    model = ChaosNetClassifier().fit(large[:10], np.arange(10))
    tracemalloc.start()
    model.predict(large)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < large.nbytes / 2


def test_a_pipeline_can_be_searched():
    grid = {"chaosfeatures__epsilon": [0.05, 0.2]}
    search = GridSearchCV(make_pipeline(ChaosFeatures(), SVC()), grid, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.7
