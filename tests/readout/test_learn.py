"""The readout on plain arrays: views, prototypes, held-out scores and the pool's memory."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos.neurons.population import default_population
from neurochaos.readout import pool as pool_module
from neurochaos.readout.folds import held_out_rows
from neurochaos.readout.learn import learn_readout
from neurochaos.readout.pool import Pool
from neurochaos.readout.settings import EMBEDDINGS, TABLES
from neurochaos.readout.views import View

CLASSES = np.arange(240) % 3


def clusters(seed, codes, gap, width=20):
    """Stimuli around a centre for each code, and the centres."""
    rng = np.random.default_rng(seed)
    centres = gap * rng.normal(size=(codes.max() + 1, width))
    inputs = centres[codes] + rng.normal(size=(len(codes), width))
    return np.tanh((inputs - inputs.mean(axis=0)) / (3 * inputs.std())), centres


def pool_of(*parts, kinds=(EMBEDDINGS, TABLES, EMBEDDINGS)):
    views = [View(str(i), part.shape[1], kinds[i]) for i, part in enumerate(parts)]
    return Pool(np.hstack(parts), views, default_population())


def learn(pool, labelled, codes=CLASSES, prototypes=None):
    targets = np.eye(codes[labelled].max() + 1)[codes[labelled]]
    folds = held_out_rows(targets, np.arange(len(labelled)))
    return learn_readout(pool, labelled, targets, folds, prototypes)


def accuracy(readout, pool):
    return np.mean(readout.scores(pool.stimuli).argmax(axis=1) == CLASSES[: len(pool)])


@pytest.mark.parametrize("n_rows", [15, 240])
def test_a_view_with_clusters_that_are_not_the_classes_loses_its_weight(n_rows):
    telling, other = clusters(0, CLASSES, 1)[0], clusters(1, np.arange(240) // 3 % 4, 3)[0]
    pool = pool_of(other[:n_rows], telling[:n_rows])
    readout, _ = learn(pool, np.arange(15))
    assert readout.weights[1] > 0.85 and accuracy(readout, pool) > 0.95
    assert readout.importances.sum() == pytest.approx(1)
    assert readout.importances[20:].sum() == pytest.approx(readout.weights[1])


def test_views_that_each_tell_part_of_the_class_both_keep_their_weight():
    pool = pool_of(clusters(0, CLASSES % 2, 1)[0], clusters(1, CLASSES // 2, 1)[0])
    readout, _ = learn(pool, np.arange(15))
    assert readout.weights.min() > 0.15 and accuracy(readout, pool) > 0.95


def test_a_view_that_never_varies_does_no_harm():
    pool = pool_of(clusters(0, CLASSES, 1)[0], np.zeros((240, 3)))
    assert accuracy(learn(pool, np.arange(9))[0], pool) > 0.95


@settings(max_examples=10)
@given(st.integers(0, 1000), st.sampled_from([12, 240]))
def test_held_out_scores_do_not_depend_on_the_folds_own_labels(seed, n_rows):
    (first, centres), (second, _) = clusters(seed, CLASSES, 0.5), clusters(seed + 1, CLASSES, 0.3)
    pool, prototypes = pool_of(first[:n_rows], second[:n_rows]), np.pad(centres, ((0, 0), (0, 20)))
    targets, fold = np.eye(3)[CLASSES[:12]], np.arange(12) < 3
    changed = np.vstack([targets[[1, 1, 0]], targets[3:]])
    scores = [
        learn_readout(pool, np.arange(12), t, [fold], prototypes)[1] for t in (targets, changed)
    ]
    np.testing.assert_allclose(*scores, atol=1e-5)
    assert scores[0][fold].all() and not scores[0][~fold].any()


def test_true_prototypes_help_and_misleading_ones_cost_little():
    results = []
    for seed in range(12):
        stimuli, centres = clusters(seed, CLASSES, 0.25, width=60)
        pool, hints = pool_of(stimuli), (None, centres, np.roll(centres, 1, axis=0))
        results.append([accuracy(learn(pool, np.arange(3), prototypes=h)[0], pool) for h in hints])
    without, true, misleading = np.mean(results, axis=0)
    assert true > without + 0.08 and misleading > without - 0.01


def test_new_labels_and_classes_repeat_no_search_for_neighbours():
    pool = pool_of(clusters(0, CLASSES, 1)[0], clusters(1, CLASSES, 0.5)[0])
    with patch.object(pool_module, "neighbours", wraps=pool_module.neighbours) as search:
        for labelled in ([100, 3], [100, 3, 6, 7], [100, 3, 6, 7, 200]):
            readout, _ = learn(pool, np.array(labelled))
    assert search.call_count == 1
    fresh, _ = learn(pool_of(pool.stimuli[:, :20], pool.stimuli[:, 20:]), np.array(labelled))
    np.testing.assert_array_equal(readout.scores(pool.stimuli), fresh.scores(pool.stimuli))
    assert accuracy(readout, pool) > 0.95
