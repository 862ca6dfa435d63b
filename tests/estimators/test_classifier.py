import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_wine, make_moons

from neurochaos import NeurochaosClassifier

X, y = load_wine(return_X_y=True)
FEW = np.concatenate([np.flatnonzero(y == k)[::12][:4] for k in range(3)])
PARTLY = np.where(np.isin(np.arange(len(y)), FEW), y, np.nan)


def fit(*args, **kwargs):
    return NeurochaosClassifier().fit(*args, **kwargs)


def test_one_example_a_class():
    rows = [[1, 9], [5, 5], [9, 1]]
    model = fit(rows, ["a", "b", "c"])
    assert model.predict(rows).tolist() == ["a", "b", "c"]
    np.testing.assert_allclose(model.predict_proba(rows).sum(axis=1), 1)
    assert model.accuracy_interval_ is None


def test_a_rare_class_is_not_outvoted():
    rows = np.array([*np.linspace(0, 45, 20), 50, 51])[:, None]
    assert fit(rows, ["common"] * 20 + ["rare"] * 2).predict([[50.5]]) == ["rare"]


def test_a_class_of_one_beside_larger_ones_stays_and_widens_the_interval():
    full, lean = fit(X[FEW], y[FEW]), fit(X[FEW[:9]], y[FEW[:9]])
    assert lean.class_count_.tolist() == [4, 4, 1]
    assert lean.accuracy_interval_[0] < full.accuracy_interval_[0]


def test_the_neurons_are_really_used_and_the_control_bypasses_them():
    control = NeurochaosClassifier(chaos=False).fit(X[FEW], y[FEW])
    model = fit(X[FEW], y[FEW])
    assert np.abs(model.predict_proba(X) - control.predict_proba(X)).max() > 0.01
    assert min(model.score(X, y), control.score(X, y)) > 0.85


@settings(max_examples=15)
@given(st.integers(0, 1000), st.booleans())
def test_units_and_column_order_do_not_matter(seed, with_unlabelled):
    rng = np.random.default_rng(seed)
    other = (X * 10.0 ** rng.integers(-150, 150, 13))[:, rng.permutation(13)]
    rows = slice(None) if with_unlabelled else FEW
    expected = fit(X[rows], PARTLY[rows]).predict_proba(X)
    found = fit(other[rows], PARTLY[rows]).predict_proba(other)
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_an_answer_does_not_depend_on_the_other_rows():
    model = fit(X, PARTLY)
    probabilities, unfamiliar = model.assess(X)
    alone = [model.assess(row[None]) for row in X]
    np.testing.assert_allclose(np.vstack([a[0] for a in alone]), probabilities, atol=1e-9)
    assert [a[1][0] for a in alone] == unfamiliar.tolist() == model.unfamiliar(X).tolist()
    assert model.predict(X).tolist() == probabilities.argmax(axis=1).tolist()


def test_every_container_gives_the_same_answers():
    whole = np.round(X * 100).astype(int)
    frozen = whole * 1.0
    frozen.flags.writeable = False
    expected = fit(whole[FEW], y[FEW]).predict_proba(whole)
    for make in (np.float32, np.ndarray.tolist, pd.DataFrame, pl.DataFrame, np.asfortranarray):
        found = fit(make(frozen[FEW]), y[FEW]).predict_proba(make(frozen))
        np.testing.assert_array_equal(found, expected)


def mixed(gap):
    return {
        "size": [1.0, 2.0, gap, 8.0, 9.0, 7.5],
        "colour": ["red", gap, "red", "blue", "blue", "green"],
        "ripe": [True, True, False, gap, False, False],
        "same": [3] * 6,
        "empty": [gap] * 6,
    }


@pytest.mark.parametrize(
    "rows",
    [
        *(pd.DataFrame(mixed(gap)) for gap in (np.nan, pd.NA, "")),
        pd.DataFrame(mixed(None)).convert_dtypes(),
        pd.DataFrame(mixed(None)).astype({"colour": "category"}),
        pl.DataFrame(mixed(None)),
        pl.DataFrame(mixed(None)).cast({"colour": pl.Categorical}),
        [list(row) for row in zip(*mixed("").values(), strict=True)],
    ],
)
def test_every_kind_of_gap_means_missing(rows):
    plain, labels = pd.DataFrame(mixed(None)), [*"aaabbb"]
    expected = fit(plain, labels).predict_proba(plain)
    np.testing.assert_allclose(fit(rows, labels).predict_proba(rows), expected, atol=1e-12)


def test_categories_count_and_unseen_ones_are_ordinary_input():
    model = fit(pd.DataFrame({"c": ["NA", "NA", "None"], "x": [1, 2, 1.5]}), ["a", "a", "b"])
    asked = pd.DataFrame({"c": ["None", "NA", "new"], "x": [1, 1.5, 1]})
    assert model.predict(asked).tolist() == ["b", "a", "a"]
    assert model.feature_importances_.argmax() == 0


@pytest.mark.parametrize(
    ("rows", "labels", "message"),
    [
        ([[1, "x"]] * 4, [0, 0, 1, 1], "No column varies"),
        ([[1], [2]], [None, np.nan], "No row has a label"),
        ([[1], [2]], ["a", None], "one class"),
        ([[1], [2]], ["a", -1], "mixes text"),
        ([[1], [np.inf]], [0, 1], "Column 0 contains infinity"),
        (np.zeros((2, 3, 40, 40)), [0, 1], "channels, which come last"),
        (np.zeros((2, 8, 8)), [0, 1], "No column varies"),
    ],
)
def test_bad_input_names_its_cause(rows, labels, message):
    with pytest.raises(ValueError, match=message):
        fit(rows, labels)


@pytest.mark.parametrize(
    ("labels", "marker"),
    [
        ([None if np.isnan(v) else int(v) for v in PARTLY], None),
        (pd.array(PARTLY, dtype="Int64"), None),
        (pd.Series(PARTLY).astype("Int64").astype("category"), None),
        (pl.Series(PARTLY).fill_nan(None).cast(int), None),
        (np.nan_to_num(PARTLY, nan=-1).astype(int), -1),
    ],
)
def test_every_way_to_mark_an_unlabelled_row(labels, marker):
    model = NeurochaosClassifier(unlabelled=marker).fit(X, labels)
    assert model.classes_.tolist() == [0, 1, 2]
    np.testing.assert_array_equal(model.transduction_, fit(X, PARTLY).transduction_)


def test_text_that_spells_numbers_is_numbers_and_strays_are_named():
    rows = pd.DataFrame({"doors": ["2", "2", "4", "4"], "mass": ["1.5", "1,7", "9.1", "n/a"]})
    with pytest.warns(UserWarning, match=r"'mass'.*'n/a'"):
        model = fit(rows, [*"aabb"])
    with pytest.warns(UserWarning, match=r"'doors'.*'more'"):
        asked = pd.DataFrame({"doors": ["more", "more"], "mass": ["1.1", "9.5"]})
        assert model.predict(asked).tolist() == ["a", "b"]


def test_unlabelled_rows_help_on_rows_that_fit_never_saw():
    rows, labels = make_moons(900, noise=0.05, random_state=0)
    given = [np.flatnonzero(labels == k)[0] for k in (0, 1)]
    partly = np.where(np.isin(np.arange(600), given), labels[:600], np.nan)
    alone = fit(rows[given], labels[given]).score(rows[600:], labels[600:])
    assert fit(rows[:600], partly).score(rows[600:], labels[600:]) > alone + 0.05


def test_repeats_change_nothing():
    once, repeated = fit(X[FEW], y[FEW]), fit(X[np.tile(FEW, 5)], y[np.tile(FEW, 5)])
    assert repeated.accuracy_interval_ == pytest.approx(once.accuracy_interval_)
    np.testing.assert_allclose(repeated.predict_proba(X), once.predict_proba(X))


def test_repeats_with_several_labels_keep_their_majority():
    rows, labels = [[0]] * 100 + [[1]] * 100, [*"a" * 90, *"b" * 10, *"a" * 10, *"b" * 90]
    assert fit(rows, labels).predict([[0], [1]]).tolist() == ["a", "b"]


def test_replicates_in_a_group_do_not_inflate_trust():
    rng = np.random.default_rng(0)
    subjects = np.repeat(np.arange(20), 8)
    rows = rng.normal(size=(20, 10))[subjects] + rng.normal(0, 0.4, (160, 10))
    naive, grouped = fit(rows, subjects % 2), fit(rows, subjects % 2, groups=subjects)
    new = rng.normal(size=(200, 10))
    assert grouped.accuracy_interval_[0] < 0.5 < 0.7 < naive.accuracy_interval_[0]
    assert grouped.predict_proba(new).max(axis=1).mean() < 0.65
    assert grouped.unfamiliar(new).mean() < 0.15 < 0.7 < naive.unfamiliar(new).mean()


def test_a_mistaken_label_is_the_most_doubted():
    labels = y.copy()
    labels[10] = 2
    assert fit(X, labels).label_doubt_.argmax() == 10


@settings(max_examples=15)
@given(st.permutations(FEW.tolist()), st.integers(2, 11))
def test_batches_equal_one_fit(order, cut):
    names = np.array(["b", "a", "longer"])[y]
    model = NeurochaosClassifier()
    for batch in (order[:cut], order[cut:]):
        model.partial_fit(X[batch], names[batch])
    whole = fit(X[order], names[order])
    np.testing.assert_array_equal(model.predict_proba(X), whole.predict_proba(X))


def test_text_can_come_later_to_a_column_that_was_empty():
    rows = pd.DataFrame({"note": [None, None, "x", "y"], "size": [1, 9, 2, 8]})
    model = fit(rows[:2], [0, 1]).partial_fit(rows[2:], [0, 1])
    whole = fit(rows, [0, 1, 0, 1])
    np.testing.assert_array_equal(model.predict_proba(rows), whole.predict_proba(rows))


def test_forgetting_equals_never_having_learned():
    model, rest = fit(X[FEW], y[FEW]).forget(1), FEW[y[FEW] != 1]
    np.testing.assert_array_equal(model.predict_proba(X), fit(X[rest], y[rest]).predict_proba(X))


def test_relabelling_replaces_and_repeating_it_changes_nothing():
    model = fit(X, PARTLY).partial_fit(X[[0, 30]], [1, 0], relabel=True)
    assert model.class_count_.tolist() == [4, 5, 4]
    before = model.predict_proba(X)
    model.partial_fit(X[[30, 12, 40]], [0, 0, None], relabel=True)
    np.testing.assert_array_equal(model.predict_proba(X), before)


def test_a_failed_batch_leaves_the_model_as_it_was():
    model = fit(X[FEW], y[FEW])
    before = dict(vars(model))
    with pytest.raises(ValueError, match="mixes text"):
        model.partial_fit(X[:2], ["a", "b"])
    assert all(vars(model)[name] is value for name, value in before.items())


CELLS = st.sampled_from([0, 1, 1 + 1e-15, -3.5, 1e300, 1e-300, None])


ROWS = st.tuples(CELLS, CELLS, st.sampled_from(["p", "q", None]))


@settings(max_examples=300)
@given(st.lists(st.tuples(ROWS, st.sampled_from([*"abc", None]), st.integers(0, 3)), min_size=2))
@pytest.mark.filterwarnings("error")
def test_any_small_table_gives_probabilities_or_a_clear_error(examples):
    rows, labels, groups = map(list, zip(*examples, strict=True))
    try:
        model = fit(rows, labels, groups=groups)
    except ValueError as error:
        assert str(error).startswith(("No column varies", "No row has", "y has one class"))
        return
    np.testing.assert_allclose(model.assess(rows)[0].sum(axis=1), 1)
    low, high = model.accuracy_interval_ or (0, 1)
    assert 0 <= low <= high <= 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("second", [0, 1e-9, 1])
def test_labelled_rows_may_be_all_but_equal_among_many_unlabelled(second):
    rows = np.vstack([[0, 0], [second, 0], np.random.default_rng(0).normal(size=(60, 2))])
    assert np.isfinite(fit(rows, [0, 1] + [None] * 60).predict_proba(rows)).all()


def test_more_rows_than_landmarks():
    rows = np.random.default_rng(0).uniform(-1, 1, (3000, 3))
    labels = rows[:, 0] * rows[:, 1] > 0
    model = fit(rows[:2000], labels[:2000])
    assert model.score(rows[2000:], labels[2000:]) > 0.93
