import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos.neurons.population import default_population
from neurochaos.readout.folds import held_out_rows
from neurochaos.readout.labelled import learn_from_labels
from neurochaos.readout.linear import LinearRidge
from neurochaos.readout.pool import Pool
from neurochaos.readout.settings import EMBEDDINGS, TABLES
from neurochaos.readout.stacking import _cross_fit, learn_stack
from neurochaos.readout.views import View


def pool_of(n_rows, width, seed=0, kind=TABLES):
    stimuli = np.tanh(np.random.default_rng(seed).normal(size=(n_rows, width)) / 3)
    return Pool(stimuli, [View("table", width, kind)], default_population())


def learn(pool, codes):
    """The readout of the first rows, its stack, and the held-out scores with that."""
    labelled, targets = np.arange(len(codes)), np.eye(codes.max() + 1)[codes]
    folds, scores = held_out_rows(targets, labelled), np.zeros(targets.shape)
    *of_folds, readout = learn_from_labels(pool, labelled, targets, folds, None, False)
    for fold, of_fold in zip(folds, of_folds, strict=True):
        scores[fold] = of_fold.scores(pool.stimuli[labelled[fold]])
    return readout, *learn_stack(pool, labelled, targets, folds, scores)


def test_ten_labels_a_class_have_no_stack_and_one_more_has_little():
    pool = pool_of(33, 4)
    assert learn(pool, np.arange(30) % 3)[1] is None
    codes = pool.stimuli[:, 0].argsort().argsort() // 11
    assert 0 < learn(pool, codes)[1].shares.sum() <= 0.25 + 1e-9


def test_a_narrow_band_of_one_column_is_found_and_the_held_out_rows_say_how_well():
    pool = pool_of(1500, 15)
    codes = ((np.abs(pool.stimuli[:, 3] - 0.1) < 0.08) | (pool.stimuli[:, 7] > 0.4)).astype(int)
    readout, stack, held_out = learn(pool, codes[:500])
    plain = readout.scores(pool.stimuli[500:])
    stacked = stack.blend(plain, pool.stimuli[500:])
    before, after = (np.mean(scores.argmax(axis=1) == codes[500:]) for scores in (plain, stacked))
    assert after > max(before + 0.05, 0.93)
    assert np.mean(held_out.argmax(axis=1) == codes[:500]) == pytest.approx(after, abs=0.03)
    importances = stack.blend_importances(readout.importances)
    assert importances.sum() == pytest.approx(1) and importances[[3, 7]].sum() > 0.7


def test_embeddings_get_only_the_linear_ridge():
    pool = pool_of(200, 60, kind=EMBEDDINGS)
    _, stack, _ = learn(pool, (pool.stimuli.sum(axis=1) > 0).astype(int))
    assert list(map(type, stack.ridges)) == [LinearRidge]


@settings(max_examples=4)
@given(st.integers(0, 1000))
def test_a_folds_labels_reach_neither_the_ridges_that_score_it_nor_their_weights(seed):
    pool, rows = pool_of(120, 40, seed), np.arange(120)
    folds, codes = [rows % 5 == number for number in range(2)], rows % 3
    changed = np.where(folds[0], pool.stimuli[:, 0] > 0, codes)
    one, other = (_cross_fit(pool, rows, np.eye(3)[c], folds, None)[1] for c in (codes, changed))
    np.testing.assert_array_equal(one[:, folds[0]], other[:, folds[0]])
    assert not np.allclose(one[:, folds[1]], other[:, folds[1]])


def test_among_many_rows_a_class_of_two_is_left_to_every_ridge():
    pool = pool_of(1300, 3)
    codes = np.where(np.arange(1300) < 2, 2, pool.stimuli[:, 0] > 0)
    _, stack, held_out = learn(pool, codes)
    assert np.isfinite(held_out).all() and np.mean(held_out.argmax(axis=1) == codes) > 0.95
    assert max(len(getattr(ridge, "landmarks", ())) for ridge in stack.ridges) == 750


def test_rows_may_have_several_tags_or_none():
    pool, rows = pool_of(600, 6), np.arange(300)
    tags, folds = (pool.stimuli[:, :3] > 0.2).astype(float), [rows % 5 == n for n in range(5)]
    stack, _ = learn_stack(pool, rows, tags[:300], folds, np.zeros((300, 3)), np.ones(300))
    scores = stack.blend(np.zeros((300, 3)), pool.stimuli[300:])
    on, off = (np.average(scores, axis=0, weights=part) for part in (tags[300:], 1 - tags[300:]))
    assert np.mean((scores > (on + off) / 2) == tags[300:]) > 0.9
