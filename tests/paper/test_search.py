import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_digits, load_iris
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, LeaveOneOut

from neurochaos import ChaosNetClassifier, ChaosNetClassifierCV

X, y = load_iris(return_X_y=True)
GRID = {"q": [0.23, 0.9], "b": [0.33, 0.5], "epsilon": [0.02, 0.3, 0.6]}


def assert_same_as_grid_search(X, y, grid, cv, scoring="accuracy", groups=None, **fixed):
    ours = ChaosNetClassifierCV(grid, cv, scoring=scoring, **fixed).fit(X, y, groups)
    peer = GridSearchCV(ChaosNetClassifier(**fixed), grid, cv=cv, scoring=scoring)
    peer.fit(X, y, groups=groups)
    for name, values in peer.cv_results_.items():
        if name.endswith("test_score") or name == "params":
            np.testing.assert_array_equal(ours.cv_results_[name], values, err_msg=name)
    assert (ours.best_params_, ours.best_score_) == (peer.best_params_, peer.best_score_)
    np.testing.assert_array_equal(ours.predict(X), peer.predict(X))


@settings(max_examples=20)
@given(
    st.integers(0, 1000),
    st.sampled_from(["accuracy", "balanced_accuracy", "f1_macro"]),
    st.sampled_from(["global", "column", (0, 3)]),
    st.sampled_from([("time",), ("rate",), ("energy", "entropy", "mean")]),
    st.sampled_from([1, 2, 4, 50]),
)
def test_coarse_data_full_of_ties_gets_grid_searchs_scores(seed, scoring, scaling, features, width):
    rng = np.random.default_rng(seed)
    rows, labels = rng.integers(0, 4, (40, width)), rng.integers(0, 2 + seed % 11, 40)
    fixed = {"scaling": scaling, "features": features}
    assert_same_as_grid_search(rows, labels, GRID, KFold(3), scoring, **fixed)


def test_real_data_gets_grid_searchs_scores():
    assert_same_as_grid_search(pd.DataFrame(X), np.array(["c", "a", "b"])[y], GRID, 5)
    digits = load_digits()
    grids = [{"map": ["tent", "logistic"]}, {"epsilon": np.array([0.001, 0.25])}]
    assert_same_as_grid_search(digits.images, digits.target, grids, 3, "f1_macro")


def test_any_splitter_serves():
    grid = {"epsilon": [0.05, 0.15]}
    assert_same_as_grid_search(X[::15], y[::15], grid, LeaveOneOut())
    assert_same_as_grid_search(X, y, grid, GroupKFold(3), groups=np.arange(150) % 7)
    resampled = np.random.default_rng(0).integers(0, 150, (3, 2, 20))
    assert_same_as_grid_search(X, y, grid, list(resampled), scaling="column")


@pytest.mark.filterwarnings("error")
def test_two_examples_a_class_or_even_one_in_some_are_enough():
    rows = [0, 1, 50, 51, 100]
    search = ChaosNetClassifierCV().fit(X[rows], y[rows])
    assert search.n_splits_ == 2 and search.classes_.tolist() == [0, 1, 2]


def test_an_orbit_that_collapses_is_skipped():
    search = ChaosNetClassifierCV({"b": [0.5, 0.4], "epsilon": [0.001]}).fit(X, y)
    assert search.best_params_["b"] == 0.4
    assert np.isnan(search.cv_results_["mean_test_score"][0])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"param_grid": {"b": [0.5], "epsilon": [0.001]}}, "No orbit"),
        ({"param_grid": {"q": [0.3, 0]}}, "q must"),
        ({"param_grid": {"eps": [0.1]}}, "param_grid may name"),
        ({"scoring": "roc_auc"}, "scoring must"),
        ({"cv": []}, "cv must"),
    ],
)
def test_a_bad_parameter_is_named(bad, message):
    with pytest.raises(ValueError, match=message):
        ChaosNetClassifierCV(**bad).fit(X, y)


def test_one_example_in_every_class_is_refused():
    with pytest.raises(ValueError, match="nothing to test on"):
        ChaosNetClassifierCV().fit(X[::50], y[::50])
