import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.metrics import f1_score
from sklearn.model_selection import KFold, cross_val_score

import neurochaos
from neurochaos import NeurochaosTagger

NAMES = ["wide", "tall", "deep"]


def boxes(n, seed=0, shares=(0.5, 0.3, 0.1)):
    """Rows in which each of three tags moves two columns of its own."""
    rng = np.random.default_rng(seed)
    Y = (rng.random((n, 3)) < shares).astype(int)
    return 4 * np.repeat(Y, 2, axis=1) + rng.normal(size=(n, 6)), Y


def first(Y, n):
    known = Y.astype(float)
    known[n:] = np.nan
    return known


X, Y = boxes(400)
KNOWN = first(Y, 60)
LISTS = [[name for name, has in zip(NAMES, row, strict=True) if has] for row in Y]


@pytest.fixture(scope="module")
def model():
    return NeurochaosTagger().fit(X, KNOWN)


def test_new_rows_get_several_tags_or_none(model):
    new, truth = boxes(500, seed=1)
    assert f1_score(truth, model.predict(new), average="macro") > 0.95
    assert model.predict([[4, 4, 4, 4, 0, 0], [0] * 6]).tolist() == [[1, 1, 0], [0, 0, 0]]


def test_transduction_keeps_the_labels_and_predicts_the_rest(model):
    np.testing.assert_array_equal(model.transduction_[:60], Y[:60])
    np.testing.assert_array_equal(model.transduction_, model.predict(X))
    np.testing.assert_array_equal(model.predict(X), model.predict_proba(X) >= model.thresholds_)


@pytest.mark.parametrize("frame", [pd.DataFrame, lambda data: pl.DataFrame(data, nan_to_null=True)])
def test_a_frame_names_the_tags_in_its_order(model, frame):
    named = NeurochaosTagger().fit(X, frame(dict(zip(NAMES, KNOWN.T, strict=True))))
    assert named.classes_.tolist() == named.transduction_.columns.tolist() == NAMES
    np.testing.assert_array_equal(named.transduction_, model.transduction_)


def test_lists_come_back_as_lists(model):
    named = NeurochaosTagger().fit(X, LISTS[:60] + [None] * 340)
    assert named.classes_.tolist() == sorted(NAMES)
    expected = [sorted(np.array(NAMES)[row == 1]) for row in model.transduction_]
    assert named.transduction_ == named.predict(X) == expected


def test_every_matrix_gives_the_same_model():
    forms = [Y, Y.astype(bool), Y.tolist(), csr_array(Y), pd.Series(list(Y))]
    found = [NeurochaosTagger().fit(X, form).predict_proba(X[:20] + 1) for form in forms]
    np.testing.assert_allclose(found, [found[0]] * len(forms))


@given(st.permutations(range(3)))
@settings(max_examples=6, deadline=None, derandomize=True)
def test_the_order_of_the_tags_changes_no_answer(order):
    known = first(Y, 25)
    expected = NeurochaosTagger().fit(X, known).predict_proba(X)[:, order]
    found = NeurochaosTagger().fit(X, known[:, order]).predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_cell_that_is_not_known_is_not_a_no():
    known = Y[:200].astype(float)
    known[20:, 0] = np.nan
    fitted = NeurochaosTagger().fit(X[:200], known)
    assert np.mean(fitted.transduction_[20:, 0] == Y[20:200, 0]) > 0.95


def test_a_rare_tag_that_was_sought_out_is_not_taken_to_be_common():
    X, Y = boxes(2000, shares=(0.5, 0.3, 0.02))
    known = np.full(Y.shape, np.nan)
    rows = [*np.flatnonzero(Y[:, 2])[:15], *np.flatnonzero(Y[:, 2] == 0)[:15]]
    known[rows] = Y[rows]
    fitted = NeurochaosTagger().fit(X, known)
    assert fitted.transduction_[:, 2].sum() < 3 * Y[:, 2].sum()
    low, high = fitted.count_ranges(X)[2]
    assert low <= Y[:, 2].sum() <= high


def test_a_tag_that_no_row_has_is_never_given():
    known = np.column_stack([KNOWN, 0 * KNOWN[:, 0], np.full(len(X), np.nan)])
    assert not NeurochaosTagger().fit(X, known).transduction_[:, 3:].any()


def test_a_slip_is_named():
    known = first(Y, 150)
    known[7, 1] = 1 - known[7, 1]
    assert NeurochaosTagger().fit(X, known).suspects_ == {7: 1}
    assert NeurochaosTagger().fit(X, first(Y, 150)).suspects_ == {}


def test_a_later_tag_is_not_known_of_the_earlier_rows():
    early = [[name for name in names if name != "tall"] for names in LISTS[:100]]
    fitted = NeurochaosTagger().fit(X[:100], early).partial_fit(X[100:130], LISTS[100:130])
    answers = ["tall" in names for names in fitted.transduction_[:100]]
    assert np.mean(answers == Y[:100, 1]) > 0.95
    assert fitted.forget("tall").classes_.tolist() == ["deep", "wide"]
    assert len(fitted.transduction_) == 130


def test_a_corrected_row_is_answered_as_it_was_corrected(model):
    fitted = clone(model).fit(X, KNOWN).partial_fit(X[:1], 1 - Y[:1], relabel=True)
    np.testing.assert_array_equal(fitted.predict(X[:1]), 1 - Y[:1])


@pytest.mark.parametrize("labels", [KNOWN, pd.DataFrame(KNOWN, columns=NAMES), LISTS])
def test_a_saved_tagger_is_the_same(labels, tmp_path):
    fitted = NeurochaosTagger().fit(X, labels)
    neurochaos.save(fitted, tmp_path / "model")
    loaded = neurochaos.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(X + 1), fitted.predict_proba(X + 1))
    assert str(loaded.transduction_) == str(fitted.transduction_)
    assert loaded.count_ranges(X) == fitted.count_ranges(X)


def test_it_is_scored_by_scikit_learn():
    assert cross_val_score(NeurochaosTagger(), X, Y, cv=2, scoring="f1_micro").min() > 0.95
    assert cross_val_score(NeurochaosTagger(), X, first(Y, 300), cv=KFold(2)).min() > 0.9


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["wide;tall"] * 400, "'wide;tall' where a list of tags belongs"),
        (2 * Y, "Y holds 2"),
        (Y[:10], "400 rows but 10 labels"),
        ([[]] * 400, "No row has a tag"),
        ([[""]] * 400, "a tag needs a name"),
        ([["a", 1]] * 400, "mixes text"),
        (pd.DataFrame(Y, columns=["a", "b", "a"]), "the same name"),
        (None, "give descriptions"),
    ],
)
def test_bad_labels_are_refused(labels, message):
    with pytest.raises(ValueError, match=message):
        NeurochaosTagger().fit(X, labels)


@pytest.mark.filterwarnings("ignore::neurochaos.MismatchWarning")
@settings(max_examples=40)
@given(st.integers(0, 2**16), st.integers(2, 60), st.integers(1, 12), st.floats(0, 0.9))
def test_any_labels_are_kept_and_give_probabilities(seed, n_rows, n_tags, gaps):
    rng = np.random.default_rng(seed)
    rows, known = rng.normal(size=(n_rows, 3)), (rng.random((n_rows, n_tags)) < 0.3).astype(float)
    known[rng.random(known.shape) < gaps] = known[rng.random(n_rows) < gaps] = np.nan
    known[0, 0] = 1
    fitted = NeurochaosTagger().fit(rows, known)
    is_known, probabilities = ~np.isnan(known), fitted.predict_proba(rng.normal(size=(30, 3)))
    np.testing.assert_array_equal(fitted.predict(rows)[is_known], known[is_known])
    assert np.all((probabilities >= 0) & (probabilities <= 1))
    assert all(0 <= low <= high <= n_rows for low, high in fitted.count_ranges(rows).values())


def test_reasons_name_the_columns_of_the_likeliest_tag(model):
    given, none = model.explain([[0, 0, 4, 4, 0, 0], [0] * 6])
    assert (given.predicted, none.predicted) == ((1,), ())
    assert set(list(given.columns)[:2]) == {"2", "3"}
    assert given.nearest_labels[0] == (1,) == tuple(np.flatnonzero(Y[given.nearest[0]]))


@pytest.mark.parametrize("as_lists", [False, True])
def test_picks_find_examples_of_a_tag_that_has_none(as_lists):
    is_given = (np.arange(len(Y)) < 30) & (Y[:, 2] == 0)
    lists = [names if given else None for names, given in zip(LISTS, is_given, strict=True)]
    picks = neurochaos.suggest(X, lists if as_lists else np.where(is_given[:, None], Y, np.nan), 6)
    assert not is_given[picks].any()
    assert Y[picks, 2].any()
