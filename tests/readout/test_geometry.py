import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from neurochaos.readout.geometry import (
    inverse_cholesky,
    leading_axes,
    neighbours,
    principal_axes,
    solve_in_place,
)

seeds, sizes = st.integers(0, 1000), st.integers(1, 12)


def points(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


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


@given(seeds)
def test_leading_axes_of_wide_rows_are_the_principal_ones(seed):
    rows = points(seed, 80, 4) * [9, 7, 5, 3] @ points(seed + 1, 4, 90) + points(seed + 2, 80, 90)
    (variances, axes), (exact, exact_axes) = leading_axes(rows, 4), principal_axes(rows)
    np.testing.assert_allclose(variances, exact[:4], rtol=1e-3)
    np.testing.assert_allclose(np.linalg.norm(axes @ exact_axes[:4].T, axis=1), 1, atol=1e-3)


@given(seeds, st.integers(150, 300), sizes)
def test_a_system_solved_in_place_has_the_usual_solution(seed, n, n_sides):
    rows, sides = points(seed, 100, n), points(seed + 1, n, n_sides)
    matrix = rows.T @ rows + np.eye(n)
    expected = np.linalg.solve(matrix, sides)
    np.testing.assert_allclose(solve_in_place(matrix, sides), expected, atol=1e-9)


def test_leading_axes_of_rows_that_span_fewer_are_the_principal_ones():
    rows = (points(0, 120, 3) * [1, 0.1, 0.01] @ points(1, 3, 400)).astype(np.float32)
    (variances, axes), (expected, exact) = leading_axes(rows, 10), principal_axes(rows)
    np.testing.assert_allclose(variances, expected, rtol=0.01)
    np.testing.assert_allclose(np.abs(axes @ exact.T), np.eye(3), atol=0.01)
