from dataclasses import replace

import numpy as np

from neurochaos import NeurochaosClassifier


def fit(X, y, n_labelled=None):
    labels = y if n_labelled is None else np.where(np.arange(len(y)) < n_labelled, y, -1)
    return NeurochaosClassifier(unlabelled=-1, class_shares="equal").fit(X, labels)


def test_the_mixture_finds_the_gap_between_long_parallel_clouds():
    gains = []
    for seed in range(6):
        rng, y = np.random.default_rng(seed), np.arange(300) % 2
        X = (
            3 * rng.normal(size=(300, 1))
            + 0.3 * rng.normal(size=(300, 3))
            + np.outer(y, [1, -1, 0])
        )
        model = fit(X, y, 8).model_
        stimuli = np.tanh(model.encoding.inputs(model.examples.values))
        readouts = (model.readout, replace(model.readout, mixture=None))
        gains.append([np.mean(own.scores(stimuli).argmax(axis=1) == y) for own in readouts])
    with_mixture, without = np.mean(gains, axis=0)
    assert with_mixture > max(0.9, without + 0.03)


def test_the_labels_veto_a_mixture_where_classes_are_not_clouds():
    X = np.random.default_rng(0).normal(size=(400, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    model = fit(X, y, 60)
    assert model.model_.readout.mixture is None and model.score(X, y) > 0.8
