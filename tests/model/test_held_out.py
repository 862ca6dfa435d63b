import numpy as np
import pytest
from sklearn.datasets import make_classification

from neurochaos import NeurochaosClassifier, suggest
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.model.held_out import HeldOut


@pytest.mark.parametrize(("shots", "widest"), [(3, 0.55), (10, 0.35)])
def test_the_interval_holds_on_problems_from_hard_to_easy(shots, widest):
    held, widths = [], []
    for seed in range(150):
        X, y = make_classification(
            n_samples=450,
            n_features=8,
            n_informative=4,
            n_classes=2 + seed % 3,
            n_clusters_per_class=1,
            class_sep=0.6 + seed % 5 * 0.3,
            random_state=seed,
        )
        labelled, test = draw(y, shots, seed)
        model = NeurochaosClassifier().fit(X[labelled], y[labelled])
        low, high = model.accuracy_interval_
        held.append(low <= balanced_accuracy(y[test], model.predict(X[test])) <= high)
        widths.append(high - low)
    assert 0.85 <= np.mean(held) <= 0.98
    assert np.mean(widths) < widest


def noise(rng):
    return rng.normal(size=(20, 10)), np.arange(20) % 2


def near_copies(rng):
    rows = rng.normal(size=(20, 10)).repeat(3, axis=0) + rng.normal(0, 0.02, (60, 10))
    return rows, np.arange(20).repeat(3) % 2


@pytest.mark.parametrize("make", [noise, near_copies])
def test_the_interval_holds_chance_for_labels_that_mean_nothing(make):
    models = [NeurochaosClassifier().fit(*make(np.random.default_rng(seed))) for seed in range(40)]
    low, high = np.transpose([model.accuracy_interval_ for model in models])
    assert np.mean((low <= 0.5) & (high >= 0.5)) >= 0.85
    assert np.mean([model.model_.trust.may_be_guessing for model in models]) >= 0.85


@pytest.mark.parametrize("gap", [0, 1.5, 8])
def test_the_interval_holds_for_200_labels_against_1(gap, clouds):
    held = []
    for seed in range(10):
        model = NeurochaosClassifier().fit(*clouds([200, 1], gap, seed))
        (low, high), (X, y) = model.accuracy_interval_, clouds([300, 300], gap, seed + 100)
        held.append(low <= balanced_accuracy(y, model.predict(X)) <= high)
    assert np.mean(held) >= 0.85


def test_a_model_of_one_class_promises_nothing(clouds):
    assert NeurochaosClassifier().fit(*clouds([5, 5])).forget(1).accuracy_interval_ is None


def test_picked_labels_are_told_from_random_ones(clouds, hidden, fit):
    """Labels along a boundary must not be read as a sign of very unequal classes."""
    errors = []
    for seed in range(5):
        X, y = clouds([250, 250], gap=1.5, seed=seed)
        labelled = draw(y, 2, seed)[0]
        for _ in range(4):
            labelled = np.r_[labelled, suggest(X, hidden(y, labelled), n=5)]
        errors.append(abs(fit(X, y, labelled).class_shares_[0] - 0.5))
    assert np.mean(errors) < 0.08


@pytest.mark.parametrize("n_rows", [500, 2000])
@pytest.mark.parametrize("recall", [0.8, 0.9, 0.99])
def test_with_many_labels_the_interval_is_close_around_what_was_seen(n_rows, recall):
    codes = np.arange(n_rows) % 2
    answers = np.where(np.arange(n_rows) < recall * n_rows, codes, 1 - codes)
    scored = HeldOut(np.eye(2)[answers], np.eye(2)[codes], 3.0)
    low, high = scored.accuracy_interval(n_rows / 2, 0, 0, np.zeros(2))
    assert recall - 0.05 < low < recall + 0.005 and recall < high < recall + 0.08
