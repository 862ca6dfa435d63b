import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos.readout.penalty import _left_out, choose_penalty
from neurochaos.readout.ridge import Kernel, fit_ridges, unit_gram


def penalty_for(points, codes):
    return choose_penalty(Kernel(points, 1.3, 0.25), points, np.eye(codes.max() + 1)[codes], 0.4)


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(4, 20), st.integers(0, 99), st.floats(0.02, 2))
def test_the_closed_form_is_what_refitting_without_each_row_gives(n, seed, penalty):
    rng = np.random.default_rng(seed)
    points, targets = rng.normal(size=(n, 3)), rng.normal(size=(n, 2))
    kernel, folds = Kernel(points, 0.5, 0.25), list(np.eye(n, dtype=bool))
    *ridges, _ = fit_ridges(kernel, points, targets, np.ones(n), penalty, folds)
    refitted = [ridge.scores(points[[row]])[0] for row, ridge in enumerate(ridges)]
    (residuals,) = _left_out(unit_gram(kernel, points), targets, np.array([penalty]))
    np.testing.assert_allclose(residuals, targets - refitted, atol=5e-3)


def test_clean_classes_are_fitted_more_closely_than_usual_and_noise_less():
    rng = np.random.default_rng(0)
    points = rng.uniform(-1, 1, (100, 2))
    quadrants = (points[:, 0] * points[:, 1] > 0).astype(int)
    assert penalty_for(points, quadrants) < 0.2
    assert penalty_for(points, rng.permutation(quadrants)) > 0.4


def test_one_label_a_class_keeps_the_usual_penalty():
    assert penalty_for(np.random.default_rng(0).normal(size=(5, 2)), np.arange(5)) == 0.4


def test_the_penalty_leaves_the_usual_one_little_by_little():
    def for_clean_classes(n_a_class):
        codes = np.repeat([0, 1, 2], n_a_class)
        return penalty_for(np.eye(3)[codes], codes)

    two, five, ten = map(for_clean_classes, (2, 5, 10))
    assert 0.4 > two > 0.25 > five > ten
