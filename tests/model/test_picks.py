import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from neurochaos import suggest
from neurochaos.evaluation.draws import draw
from neurochaos.model.picks import k_medoids


def test_picks_go_where_the_model_is_unsure(clouds, hidden, fit):
    X, y = clouds([200, 200], gap=2)
    labelled = draw(y, 5, 0)[0]
    confidence = fit(X, y, labelled).predict_proba(X).max(axis=1)
    picks = suggest(X, hidden(y, labelled), n=6)
    assert np.median(confidence[picks]) < np.quantile(confidence, 0.3)


def test_picks_find_a_class_that_has_no_label(clouds, hidden):
    found = []
    for seed in range(10):
        X, y = clouds([150, 150, 40], gap=6, seed=seed)
        X[y == 2, 0] += 6  # beyond the first class, where the model is sure of itself
        picks = suggest(X, hidden(y, np.r_[0:5, 150:155]), n=6)
        found.append(2 in y[picks])
    assert np.mean(found) >= 0.9


def test_early_picks_find_rare_classes(clouds, hidden):
    for seed in range(3):
        X, y = clouds([400, 12, 12], gap=9, seed=seed)
        picks = []
        for _ in range(3):
            picks += suggest(X, hidden(y, picks), n=2).tolist()
        assert set(y[picks]) == {0, 1, 2} and len(set(picks)) == 6


def test_picks_show_the_classes_that_hide_in_a_catch_all(clouds, hidden):
    X, y = clouds([60] * 6, gap=6, width=6)
    picks = suggest(X, hidden(y, np.r_[0:6, 60:66]), n=6, other=-1)
    assert set(y[picks]) >= {2, 3, 4, 5}


@given(st.integers(0, 1000), st.integers(2, 50), st.integers(0, 6), st.integers(1, 5))
def test_picks_are_distinct_unlabelled_rows(seed, n_rows, n_labelled, n):
    X = np.random.default_rng(seed).standard_cauchy(size=(n_rows, 2))
    n_labelled = min(n_labelled, n_rows)
    y = [row % 3 // 2 for row in range(n_labelled)] + [None] * (n_rows - n_labelled)
    picks = suggest(X, y, n=n).tolist()
    assert len(set(picks)) == len(picks) == min(n, n_rows - n_labelled)
    assert all(y[row] is None for row in picks)


seeds, sizes = st.integers(0, 1000), st.integers(1, 12)


def points(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


@given(seeds, st.integers(0, 3), st.integers(1, 5))
def test_no_other_point_would_be_a_better_last_pick(seed, n_taken, n):
    cloud = points(seed, 40, 3)
    picks, costs = (
        k_medoids(cloud, n_taken, n, np.ones(40 - n_taken)).tolist(),
        cdist(cloud, cloud[n_taken:]),
    )
    assert len(set(picks)) == n and min(picks) >= n_taken
    others = [*range(n_taken), *picks[:-1]]
    totals = [costs[[*others, last]].min(axis=0).sum() for last in range(40)]
    assert totals[picks[-1]] < min(totals[n_taken:]) + 0.01
