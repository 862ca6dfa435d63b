import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import neurochaos
from neurochaos import NeurochaosClassifier
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.evaluation.draws import draw
from neurochaos.model.learning import Learner

# The catch-all sorts between the named classes, so that a wrong code would show.
NAMES = np.array(["ant", "zebra", *["other"] * 4], dtype=object)
pytestmark = pytest.mark.filterwarnings("ignore::neurochaos.MismatchWarning")
FAR = np.full((1, 6), -40.0)


@pytest.fixture
def mostly_other(clouds):
    """Six clouds, of which two are named. `other` has examples in one of its four."""

    def make(seed=0):
        X, cloud = clouds([50] * 6, gap=8, seed=seed, width=6)
        return X, NAMES[cloud]

    return make


NAMED, EXAMPLES = np.r_[0:8, 50:58], np.r_[0:8, 50:58, 100:104]


@pytest.mark.parametrize("labelled", [NAMED, EXAMPLES])
def test_clusters_with_no_label_go_to_the_catch_all(mostly_other, fit, labelled):
    (X, y), (new, truth) = mostly_other(), mostly_other(seed=1)
    model = fit(X, y, labelled, other="other")
    assert model.classes_.tolist() == ["ant", "other", "zebra"]
    assert model.other_ == "other" and model.model_.other == 1
    assert model.class_count_.tolist() == [8, len(labelled) - 16, 8]
    assert np.mean(model.transduction_ == y) > 0.9 and model.score(new, truth) > 0.9
    assert fit(X, y, labelled, other=False).score(new, truth) < 0.7
    assert 0.5 < model.class_shares_[1] < 0.8
    assert abs(model.predict_proba(new).max(axis=1).mean() - model.score(new, truth)) < 0.15
    for label, (low, high) in model.count_ranges(new).items():
        assert low <= np.sum(truth == label) <= high < low + 200
    assert model.accuracy_interval_[1] > 0.9 and not model.suspects_


def test_one_named_class_is_enough(mostly_other, fit):
    X, y = mostly_other()
    model = fit(X, y, np.arange(8), other="rest")
    assert np.mean((model.transduction_ == "ant") == (y == "ant")) > 0.9
    with pytest.raises(ValueError, match="one class"):
        fit(X, y, np.arange(100, 108))
    with pytest.raises(ValueError, match="No row has a label"):
        fit(X, y, [], other="rest")


def test_a_catch_all_with_no_row_takes_next_to_none(clouds, fit):
    X, y = clouds([80] * 4, gap=4)
    model = fit(X, y, draw(y, 8, 0)[0], other=-1)
    assert model.classes_.tolist() == [-1, 0, 1, 2, 3]
    assert np.mean(model.transduction_ == -1) < 0.02
    assert model.count_ranges(X)[-1][0] <= 3


def test_with_one_label_a_class_a_small_catch_all_leaves_the_others_their_rows(clouds, fit):
    X, cloud = clouds([50] * 8, gap=6, width=8)
    y = np.array([*"abcdefg", "other"], dtype=object)[cloud]
    scores = [fit(X, y, draw(y, 1, seed)[0]).score(X, y) for seed in range(3)]
    assert np.mean(scores) > 0.75


def test_with_no_unlabelled_rows(mostly_other):
    (X, y), (new, truth) = mostly_other(), mostly_other(seed=1)
    model = NeurochaosClassifier(other="other").fit(X[NAMED], y[NAMED])
    assert model.score(new[:100], truth[:100]) > 0.6
    assert model.score(new[100:], truth[100:]) > 0.6
    low, high = model.count_ranges(new)["other"]
    assert low <= 200 <= high


@pytest.mark.parametrize("rows", [EXAMPLES, np.arange(300)])
def test_a_row_unlike_all_belongs_to_it(mostly_other, hidden, rows):
    X, y = mostly_other()
    model = NeurochaosClassifier().fit(X[rows], hidden(y, EXAMPLES)[rows])
    assert model.predict(np.vstack([FAR, -FAR, 8 * X[:1]])).tolist() == ["other"] * 3


def test_an_ordinary_class_named_none_stays_ordinary(fit):
    rng = np.random.default_rng(0)
    level = np.repeat([0, 1, 2], 100)
    X = rng.normal(size=(300, 3)) + 2 * level[:, None]
    y, labelled = np.array(["none", "mild", "severe"], dtype=object)[level], draw(level, 5, 0)[0]
    model, plain = fit(X, y, labelled), fit(X, y, labelled, other=False)
    assert model.other_ == "none" and plain.other_ is None and plain.model_.catch_all is None
    assert np.mean(model.transduction_ == plain.transduction_) > 0.98
    assert model.predict([[30, 30, 30]]) == plain.predict([[30, 30, 30]]) != "none"


def test_a_named_row_that_was_labelled_other_is_a_suspect(mostly_other, fit):
    X, y = mostly_other()
    y[20] = "other"
    assert fit(X, y, np.r_[NAMED, 20, 100:300:20]).suspects_.get(20) == "ant"


def test_taught_rows_and_reasons_have_the_right_classes(mostly_other, fit):
    X, y = mostly_other()
    model = fit(X, y, NAMED, other="other")
    assert model.predict(X[NAMED]).tolist() == y[NAMED].tolist()
    rows = np.array([X[:50].mean(axis=0), X[50], X[50:100].mean(axis=0), X[290]])
    reasons = model.explain(rows)
    assert [reason.predicted for reason in reasons] == ["ant", "zebra", "zebra", "other"]
    confidence = model.predict_proba(rows).max(axis=1)
    assert [reason.confidence for reason in reasons] == pytest.approx(confidence, abs=1e-3)
    assert reasons[2].nearest_labels == ("zebra",) * 3 and next(iter(reasons[2].columns)) == "1"


def test_stated_shares_and_audits_move_it(clouds, fit):
    X, cloud = clouds([60] * 4, gap=3)
    y, labelled = NAMES[cloud], np.r_[0:4, 60:64]

    def share(shares):
        model = fit(X, y, labelled, other="other", class_shares=shares)
        return model.predict_proba(X)[:, 1].mean()

    rare, common = ({"ant": 1, "zebra": 1, "other": odds} for odds in (0.01, 100))
    assert share(rare) < share("equal") < share(common)
    audited = np.arange(5, 240, 5)
    before = fit(X, y, labelled, other="other").count_ranges(X)["other"]
    low, high = fit(X, y, np.r_[labelled, audited], audited).count_ranges(X)["other"]
    assert low <= 120 <= high and high - low < before[1] - before[0]


def test_it_gains_and_loses_classes(mostly_other, fit):
    X, y = mostly_other()
    model = fit(X, y, NAMED, other="other")
    model.partial_fit(X[100:108], ["bee"] * 8, relabel=True)
    assert np.mean(model.predict(X[108:150]) == "bee") > 0.8
    assert np.mean(model.predict(X[150:]) == "other") > 0.8
    model.partial_fit(X[200:202], ["other"] * 2, relabel=True).forget("zebra")
    assert model.classes_.tolist() == ["ant", "bee", "other"]
    assert np.mean(model.predict(X[50:100]) == "other") > 0.8
    assert model.forget("other").class_count_.tolist() == [8, 8]


@pytest.mark.parametrize("rows", [NAMED, np.arange(300)])
def test_it_is_saved(mostly_other, hidden, tmp_path, rows):
    X, y = mostly_other()
    model = NeurochaosClassifier(other="other").fit(X[rows], hidden(y, NAMED)[rows])
    neurochaos.save(model, tmp_path / "model.npz")
    loaded = neurochaos.load(tmp_path / "model.npz")
    assert loaded.other_ == "other" and loaded.count_ranges(X) == model.count_ranges(X)
    np.testing.assert_array_equal(loaded.predict_proba(X), model.predict_proba(X))


def test_a_refit_follows_new_labels(mostly_other, hidden):
    (X, y), options = mostly_other(), Options(other="other")
    rows = first_rows(X, options)
    learner = Learner(rows, options)
    model = learner.learn(with_labels(rows, hidden(y, NAMED), None, None))
    before = learner.answer(model).probabilities[258:].mean(axis=0)
    for label in ("ant", "other"):
        labels = hidden(y, NAMED)
        labels[250:258] = label
        refitted = learner.refit(model, with_labels(rows, labels, None, None))
        assert refitted.examples.labels.classes.tolist() == ["ant", "other", "zebra"]
        after = learner.answer(refitted).probabilities[258:].mean(axis=0)
        assert after[0] > 10 * before[0] if label == "ant" else after[1] > 0.9
    same = learner.refit(model, model.examples)
    np.testing.assert_allclose(
        learner.answer(same).probabilities, learner.answer(model).probabilities, atol=1e-3
    )


@settings(max_examples=40)
@given(
    seed=st.integers(0, 1000),
    counts=st.lists(st.integers(1, 4), min_size=1, max_size=3),
    n_other=st.integers(0, 3),
    n_unlabelled=st.sampled_from([1, 12, 60]),
    levels=st.sampled_from([3, 1000]),
)
def test_any_labels_give_probabilities(seed, counts, n_other, n_unlabelled, levels):
    y = [*np.repeat(["a", "p", "z"][: len(counts)], counts).tolist(), *["other"] * n_other]
    y += [None] * n_unlabelled
    X = np.random.default_rng(seed).integers(levels, size=(len(y), 3)).astype(float)
    X[0] = -1
    model = NeurochaosClassifier(other="other").fit(X, y)
    probabilities = model.predict_proba(np.vstack([X, [[1e12, np.nan, 0]]]))
    assert probabilities.shape[1] == len(counts) + 1 == len(model.class_count_)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, rtol=1e-5)
    assert model.class_shares_.min() > 0
    assert all(0 <= low <= high <= len(X) for low, high in model.count_ranges(X).values())
