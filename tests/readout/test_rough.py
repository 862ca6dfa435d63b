import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos.neurons.population import fine_population
from neurochaos.readout.linear import fit_linear_ridge
from neurochaos.readout.rough import fit_rough_ridge, learn_ranks, level_responses


def rough_ridge(stimuli, targets, weights=None, chaos=True):
    ranks = learn_ranks(stimuli, np.arange(stimuli.shape[1]))
    responses = level_responses(fine_population() if chaos else None)
    weights = np.ones(len(targets)) if weights is None else weights
    return fit_rough_ridge(ranks, responses, ranks.levels(stimuli), targets, weights)


def stimuli_of(seed, *shape):
    return np.tanh(np.random.default_rng(seed).normal(size=shape) / 3)


def test_the_neurons_make_squared_distances_grow_more_slowly_than_the_stimuli_do():
    def growth(responses):
        near, far = (np.square(responses[d:] - responses[:-d]).sum(axis=1).mean() for d in (30, 90))
        return far / near

    assert growth(level_responses(None)) == pytest.approx(9, rel=1e-3)
    assert growth(level_responses(fine_population())) < 4  # an L1 distance would give 3


@pytest.mark.parametrize("chaos", [True, False])
def test_columns_that_tell_only_together_get_the_weight(chaos):
    stimuli = stimuli_of(0, 400, 8)
    ridge = rough_ridge(stimuli, np.sign(stimuli[:, [2]] * stimuli[:, [5]]), chaos=chaos)
    assert ridge.importances.sum() == pytest.approx(1) and ridge.importances[[2, 5]].sum() > 0.45


@settings(max_examples=5)
@given(st.integers(0, 1000), st.sampled_from([rough_ridge, fit_linear_ridge]))
def test_any_targets_are_fitted_and_rows_of_little_weight_are_not(seed, fit):
    stimuli = stimuli_of(seed, 300, 3)
    targets, weights = 40 + 10 * stimuli[:, :2], np.where(np.arange(300) < 30, 1e-4, 1)
    spoiled = targets + 5 * (weights < 1)[:, None]
    assert np.abs(fit(stimuli, spoiled, weights).scores(stimuli) - targets)[:30].mean() < 1


@pytest.mark.parametrize("fit", [rough_ridge, fit_linear_ridge])
def test_stimuli_that_never_vary_give_the_mean(fit):
    ridge = fit(np.full((40, 2), 0.3), np.eye(2)[np.arange(40) % 4 // 3], np.ones(40))
    np.testing.assert_allclose(ridge.scores(stimuli_of(0, 5, 2)), [[0.75, 0.25]] * 5, atol=1e-3)


def test_a_row_has_the_same_scores_alone_as_among_others():
    stimuli = stimuli_of(0, 300, 30)
    ridge = rough_ridge(stimuli, np.sign(stimuli[:, :2]))
    alone = np.vstack([ridge.scores(row[None]) for row in stimuli[:40]])
    np.testing.assert_allclose(alone, ridge.scores(stimuli)[:40], atol=3e-6)
