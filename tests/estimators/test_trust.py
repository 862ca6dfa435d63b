"""Class shares, the accuracy interval, mistaken labels, reasons and picks."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from neurochaos import NeurochaosClassifier, load, save, suggest
from neurochaos.evaluation.draws import balanced_accuracy, draw


def clouds(sizes, gap=2.5, seed=0, width=4):
    """Rows of Gaussian classes that lie `gap` from the origin, each along its own column."""
    y = np.repeat(np.arange(len(sizes)), sizes)
    return np.random.default_rng(seed).normal(size=(len(y), width)) + gap * np.eye(width)[y], y


def hidden(y, labelled):
    labels = np.full(len(y), None)
    labels[labelled] = y[labelled]
    return labels


def fit(X, y, labelled, audited=None, **parameters):
    return NeurochaosClassifier(**parameters).fit(X, hidden(y, labelled), audited=audited)


def test_with_labels_only_auto_is_equal():
    X, y = clouds([30, 5])
    auto, equal = (NeurochaosClassifier(class_shares=s).fit(X, y) for s in ("auto", "equal"))
    assert np.array_equal(auto.predict_proba(X), equal.predict_proba(X))


def test_stated_shares_follow_bayes_rule():
    X, y = clouds([10, 10, 10])
    equal = NeurochaosClassifier().fit(X, y).predict_proba(X) * [90, 9, 1]
    stated = NeurochaosClassifier(class_shares={2: 1, 0: 90, 1: 9}).fit(X, y)
    assert np.allclose(stated.predict_proba(X), equal / equal.sum(axis=1)[:, None], atol=1e-5)
    assert np.allclose(stated.class_shares_, [0.9, 0.09, 0.01])


@pytest.mark.parametrize(
    ("shares", "message"),
    [
        ({0: 1}, "lack '1'"),
        ({0: 1, 1: 0}, "above 0"),
        ({0: 1, 1: "x"}, "above 0"),
        ("even", "auto"),
    ],
)
def test_bad_shares_are_refused(shares, message):
    with pytest.raises(ValueError, match=message):
        NeurochaosClassifier(class_shares=shares).fit(*clouds([3, 3]))


def test_a_rare_class_is_given_to_fewer_rows_and_an_audit_narrows_its_count():
    X, y = clouds([570, 30], gap=1.8)
    labelled, others = draw(y, 5, 0, n_test=600)
    sample, rest = others[:100], others[100:]
    equal, auto = fit(X, y, labelled, class_shares="equal"), fit(X, y, labelled)
    audited = fit(X, y, np.r_[labelled, sample], audited=sample)
    errors = [np.sum(model.predict(X[rest]) != y[rest]) for model in (equal, auto, audited)]
    assert errors[0] > errors[1] > errors[2]
    (low, high), (narrow_low, narrow_high) = (m.count_ranges(X[rest])[1] for m in (auto, audited))
    assert narrow_low <= y[rest].sum() <= narrow_high
    assert narrow_high - narrow_low < (high - low) / 2


def test_count_ranges_hold_the_truth_and_are_not_idle():
    held, widths = [], []
    for seed in range(30):
        X, y = clouds(20 + np.random.default_rng(seed).integers(200, size=3), gap=2, seed=seed)
        labelled, rest = draw(y, 5, seed, n_test=700)
        low, high = np.transpose([*fit(X, y, labelled).count_ranges(X[rest]).values()])
        held += [(low <= np.bincount(y[rest])) & (np.bincount(y[rest]) <= high)]
        widths += [(high - low) / len(rest)]
    assert np.mean(held) >= 0.85 and np.mean(widths) < 0.35


def test_audited_rows_can_be_named_in_any_way_and_survive_a_file(tmp_path):
    X, y = clouds([60, 10])
    sample = np.arange(0, 70, 3)
    by_position = NeurochaosClassifier().fit(X, y, audited=sample)
    by_mask = NeurochaosClassifier().fit(X, y, audited=np.isin(np.arange(70), sample))
    later = NeurochaosClassifier().fit(X, y)
    save(later.partial_fit(X[sample], y[sample], relabel=True, audited=True), tmp_path / "m")
    assert by_position.class_shares_[0] > 0.65
    assert np.array_equal(by_mask.class_shares_, by_position.class_shares_)
    again = load(tmp_path / "m").partial_fit(X[:1], y[:1], relabel=True)
    assert np.allclose(again.class_shares_, by_position.class_shares_, atol=0.05)
    with pytest.raises(ValueError, match="audited must be"):
        NeurochaosClassifier().fit(X, y, audited=[70])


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
def test_the_interval_holds_for_200_labels_against_1(gap):
    held = []
    for seed in range(10):
        model = NeurochaosClassifier().fit(*clouds([200, 1], gap, seed))
        (low, high), (X, y) = model.accuracy_interval_, clouds([300, 300], gap, seed + 100)
        held.append(low <= balanced_accuracy(y, model.predict(X)) <= high)
    assert np.mean(held) >= 0.85


def test_a_model_of_one_class_promises_nothing():
    assert NeurochaosClassifier().fit(*clouds([5, 5])).forget(1).accuracy_interval_ is None


def test_tight_clusters_are_not_taken_for_copies():
    corners = np.arange(40) % 4
    X = np.column_stack([corners % 2, corners // 2]) + clouds([40], width=2)[0] / 100
    model = NeurochaosClassifier().fit(X, np.isin(corners, [0, 3]))
    assert model.accuracy_interval_[0] > 0.85 and not model.model_.trust.may_be_guessing


@pytest.mark.parametrize("load_set", [load_iris, load_wine])
def test_one_wrong_label_is_named_with_its_class_and_clean_labels_are_not(load_set):
    X, y = load_set(return_X_y=True)
    named, false_alarms = [], []
    for seed in range(15):
        labelled, slipped = draw(y, 5, seed)[0], y.copy()
        row = labelled[seed]
        slipped[row] = (y[row] + 1 + seed % 2) % 3
        named.append(fit(X, slipped, labelled).suspects_.get(row) == y[row])
        false_alarms.append(len(fit(X, y, labelled).suspects_))
    assert np.mean(named) >= 0.7 and np.median(false_alarms) == 0


def test_a_label_that_most_rows_have_is_seldom_suspected():
    X, y = clouds([150, 8], gap=1.2)
    assert sum(y[row] == 0 for row in NeurochaosClassifier().fit(X, y).suspects_) <= 4


def test_reasons_name_the_column_that_decides_and_the_nearest_examples():
    rng = np.random.default_rng(0)
    y = np.repeat(["a", "b", "c"], 30)
    frame = pd.DataFrame(rng.normal(size=(90, 100))).add_prefix("noise")
    frame.insert(0, "colour", np.where(y == "c", "red", "blue"))
    frame["size"] = 6.0 * (y == "b") + rng.normal(size=90)
    labelled = np.arange(0, 90, 2)
    model = fit(frame, y, labelled)
    reasons, probabilities = model.explain(frame), model.predict_proba(frame)
    assert [reason.predicted for reason in reasons] == model.predict(frame).tolist()
    pairs = [(reason.runner_up_probability, reason.confidence) for reason in reasons]
    assert np.allclose(pairs, np.sort(probabilities)[:, -2:], atol=1e-4)
    assert all(reasons[row].nearest[0] == row for row in labelled)
    assert all(reason.nearest_labels == tuple(y[list(reason.nearest)]) for reason in reasons)
    firsts = np.array([next(iter(reason.columns), "") for reason in reasons])
    assert np.mean(firsts[y == "b"] == "size") > 0.8


def test_a_reason_gives_what_blanking_the_cell_costs():
    X, y = load_iris(return_X_y=True, as_frame=True)
    X -= X.mean()  # or a blank would also change the other columns' proportions
    model, row = fit(X, y.to_numpy(), draw(y, 5, 0)[0]), X[60:61]
    (reason,) = model.explain(row)

    def lead(rows):
        logs = np.log(model.predict_proba(rows)[0])
        return logs[reason.predicted] - logs[reason.runner_up]

    assert reason.columns
    for name, fall in reason.columns.items():
        assert lead(row) - lead(row.assign(**{name: np.nan})) == pytest.approx(fall, abs=0.02)


def test_picks_go_where_the_model_is_unsure():
    X, y = clouds([200, 200], gap=2)
    labelled = draw(y, 5, 0)[0]
    confidence = fit(X, y, labelled).predict_proba(X).max(axis=1)
    picks = suggest(X, hidden(y, labelled), n=6)
    assert np.median(confidence[picks]) < np.quantile(confidence, 0.3)


def test_picks_find_a_class_that_has_no_label():
    found = []
    for seed in range(10):
        X, y = clouds([150, 150, 40], gap=6, seed=seed)
        X[y == 2, 0] += 6  # beyond the first class, where the model is sure of itself
        picks = suggest(X, hidden(y, np.r_[0:5, 150:155]), n=6)
        found.append(2 in y[picks])
    assert np.mean(found) >= 0.9


def test_picked_labels_are_told_from_random_ones():
    """Labels along a boundary must not be read as a sign of very unequal classes."""
    errors = []
    for seed in range(5):
        X, y = clouds([250, 250], gap=1.5, seed=seed)
        labelled = draw(y, 2, seed)[0]
        for _ in range(4):
            labelled = np.r_[labelled, suggest(X, hidden(y, labelled), n=5)]
        errors.append(abs(fit(X, y, labelled).class_shares_[0] - 0.5))
    assert np.mean(errors) < 0.08
