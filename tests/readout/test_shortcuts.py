"""Each quick way in the readout, against the plain one."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from neurochaos.model.picks import k_medoids
from neurochaos.readout.geometry import (
    Distances,
    inverse_cholesky,
    leading_axes,
    neighbours,
    principal_axes,
)
from neurochaos.readout.graph import Graph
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


def test_neighbours_found_in_several_blocks_are_the_nearest_in_each_space_and_their_mix():
    spaces = [points(0, 2001, 3), points(1, 2001, 2)]
    found, distances = neighbours(spaces, [np.array([0.25, 0.75])], 4)
    squares = np.array([cdist(space[::40], space, "sqeuclidean") for space in spaces])
    for weights in ([1, 0], [0, 1], [0.25, 0.75]):
        best = np.tensordot(weights, distances[:, ::40], 1).argsort()[:, :4]
        expected = np.tensordot(weights, squares, 1).argsort()[:, 1:5]
        np.testing.assert_array_equal(np.take_along_axis(found[::40], best, 1), expected)


@given(seeds, st.integers(1, 200))
def test_the_inverse_root_inverts(seed, n):
    rows = points(seed, n + 5, n)
    root = inverse_cholesky(rows.T @ rows)
    np.testing.assert_allclose(root.T @ root @ rows.T @ rows, np.eye(n), atol=1e-7)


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
        np.testing.assert_allclose(ridge.scores(cloud), plain.scores(cloud), atol=1e-6)


@given(seeds)
def test_leading_axes_of_wide_rows_are_the_principal_ones(seed):
    rows = points(seed, 80, 4) * [9, 7, 5, 3] @ points(seed + 1, 4, 90) + points(seed + 2, 80, 90)
    (variances, axes), (exact, exact_axes) = leading_axes(rows, 4), principal_axes(rows)
    np.testing.assert_allclose(variances, exact[:4], rtol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(axes @ exact_axes[:4].T, axis=1), 1, atol=1e-3)


def test_the_short_series_gives_the_potential_of_the_whole_walk():
    found, distances = neighbours([points(0, 2500, 2)], [], 10)
    graph, sources = Graph(found, distances[0]), np.zeros((2500, 2))
    sources[:2] = (np.eye(2) - 0.5) / graph._degrees[:2]
    plain = np.zeros_like(sources)
    for _ in range(85):
        plain = graph.step(plain) + sources
    quick = graph.potentials(np.arange(2), np.eye(2), [np.arange(2)])[:, 0]
    assert np.linalg.norm(quick - plain) < 0.01 * np.linalg.norm(plain)


def test_folds_that_cross_the_graph_together_do_not_see_each_others_labels():
    labelled, targets = 7 * np.arange(9), np.eye(3)[np.arange(9) % 3]
    found, distances = neighbours([points(0, 400, 2)], [], 10)
    graph = Graph(found, distances[0])
    subsets = [np.arange(6), np.arange(3, 9), np.arange(9)]
    together = graph.potentials(labelled, targets, subsets)
    for number, rows in enumerate(subsets):
        alone = graph.potentials(labelled, targets, [rows])[:, 0]
        np.testing.assert_allclose(together[:, number], alone, atol=1e-6)
    assert not np.allclose(together[:, 0], together[:, 2])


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
