import numpy as np
import pytest

from neurochaos import NeurochaosClassifier, load, save
from neurochaos.evaluation.draws import draw


def test_with_labels_only_auto_is_equal(clouds):
    X, y = clouds([30, 5])
    auto, equal = (NeurochaosClassifier(class_shares=s).fit(X, y) for s in ("auto", "equal"))
    assert np.array_equal(auto.predict_proba(X), equal.predict_proba(X))


def test_stated_shares_follow_bayes_rule(clouds):
    X, y = clouds([10, 10, 10])
    new = X + 0.01  # a labelled row itself keeps its label, whatever the shares
    equal = NeurochaosClassifier().fit(X, y).predict_proba(new) * [90, 9, 1]
    stated = NeurochaosClassifier(class_shares={2: 1, 0: 90, 1: 9}).fit(X, y)
    assert np.allclose(stated.predict_proba(new), equal / equal.sum(axis=1)[:, None], atol=1e-5)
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
def test_bad_shares_are_refused(shares, message, clouds):
    with pytest.raises(ValueError, match=message):
        NeurochaosClassifier(class_shares=shares).fit(*clouds([3, 3]))


def test_a_rare_class_is_given_to_fewer_rows_and_an_audit_narrows_its_count(clouds, fit):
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


def test_count_ranges_hold_the_truth_and_are_not_idle(clouds, fit):
    held, widths = [], []
    for seed in range(30):
        X, y = clouds(20 + np.random.default_rng(seed).integers(200, size=3), gap=2, seed=seed)
        labelled, rest = draw(y, 5, seed, n_test=700)
        low, high = np.transpose([*fit(X, y, labelled).count_ranges(X[rest]).values()])
        held += [(low <= np.bincount(y[rest])) & (np.bincount(y[rest]) <= high)]
        widths += [(high - low) / len(rest)]
    assert np.mean(held) >= 0.85 and np.mean(widths) < 0.35


def test_audited_rows_can_be_named_in_any_way_and_survive_a_file(tmp_path, clouds):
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
