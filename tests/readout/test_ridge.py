import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from neurochaos.readout.geometry import (
    Distances,
)
from neurochaos.readout.ridge import Kernel, Ridge, fit_ridges

seeds, sizes = st.integers(0, 1000), st.integers(1, 12)


def points(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


@given(seeds, sizes, sizes, sizes)
def test_distances_and_scores_for_narrow_and_wide_rows(seed, n_rows, n_landmarks, width):
    rows, landmarks = points(seed, n_rows, width), points(seed + 1, n_landmarks, width)
    squares = cdist(rows, landmarks, "sqeuclidean")
    np.testing.assert_allclose(Distances(landmarks, -3)(rows), -3 * squares, atol=1e-10)
    ridge = Ridge(Kernel(landmarks, 0.3, 0.5), points(seed + 2, n_landmarks, 2), np.array([1, 2]))
    similarity = np.exp(-0.3 * squares) + 0.5 * rows @ landmarks.T
    np.testing.assert_allclose(ridge.kernel(rows), similarity, atol=1e-6)
    expected = similarity @ ridge.coefficients + ridge.intercept
    np.testing.assert_allclose(ridge.scores(rows), expected, atol=1e-6)


@given(seeds, st.integers(3, 30))
def test_the_dual_ridge_is_the_ridge_on_all_landmarks(seed, n):
    cloud, targets, weights = points(seed, n, 6), points(seed + 1, n, 2), 1 + np.arange(n) / n
    kernel = Kernel(cloud, 0.3, 0.2)
    dual, primal = (
        fit_ridges(kernel, own, targets, weights, 0.4)[0] for own in (cloud, cloud.copy())
    )
    np.testing.assert_allclose(dual.scores(cloud + 0.1), primal.scores(cloud + 0.1), atol=1e-3)


@given(seeds)
def test_a_fold_that_is_subtracted_gives_the_ridge_without_it(seed):
    cloud, targets, weights = points(seed, 40, 3), points(seed + 1, 40, 2), 1 + np.arange(40) / 40
    kernel, folds = Kernel(cloud[:9], 0.3, 0.2), [np.arange(40) % 3 == i for i in range(2)]
    ridges = fit_ridges(kernel, cloud, targets, weights, 0.4, folds)
    for ridge, kept in zip(ridges, [~folds[0], ~folds[1], slice(None)], strict=True):
        (plain,) = fit_ridges(kernel, cloud[kept], targets[kept], weights[kept], 0.4)
        np.testing.assert_allclose(ridge.scores(cloud), plain.scores(cloud), atol=1e-4)


@given(seeds)
def test_a_fold_left_out_in_closed_form_gives_the_ridge_without_it(seed):
    cloud, targets, weights = points(seed, 30, 3), points(seed + 1, 30, 2), 1 + np.arange(30) / 30
    kernel, fold = Kernel(cloud, 0.3, 0.2), np.arange(30) % 3 == 0
    without, _ = fit_ridges(kernel, cloud, targets, weights, 0.4, [fold])
    (faint,) = fit_ridges(kernel, cloud, targets, np.where(fold, 1e-9, weights), 0.4)
    np.testing.assert_allclose(without.scores(cloud), faint.scores(cloud), atol=1e-5)


def test_rounding_keeps_a_fine_pattern_among_many_rows_of_one_column():
    line = np.random.default_rng(0).uniform(-1.2, 1.2, (6000, 1))
    wave, kernel = np.sin(5 * line), Kernel(line[:300], 1.3, 0.25)
    (ridge,) = fit_ridges(kernel, line, wave, np.ones(6000), 0.4)
    assert np.abs(ridge.scores(line) - wave).mean() < 0.03
