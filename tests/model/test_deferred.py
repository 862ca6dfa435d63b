import copy
import gc
import pickle
import weakref
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import neurochaos as nc
from neurochaos.model.deferred import Deferred, is_pending
from neurochaos.model.learning import Learner, learn


def table(n_rows, width, seed=0):
    y = np.arange(n_rows) % 3
    return np.random.default_rng(seed).normal(size=(n_rows, width)) + y[:, None] / 2, y


def fit(X, y, **choices):
    return nc.NeurochaosClassifier(kinds="number", **choices).fit(X, y)


def test_work_runs_once_for_all_threads():
    calls, barrier = [], Barrier(4)
    deferred = Deferred(lambda: calls.append(np.sort(np.random.default_rng(0).random(10**6))) or 7)

    def read(_):
        barrier.wait()
        return deferred.result()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(read, range(4))) == [7] * 4
    assert len(calls) == 1 and not deferred.is_pending


def test_work_that_was_interrupted_runs_again():
    divisors = [2, 0]
    deferred = Deferred(lambda: 8 / divisors.pop())
    with pytest.raises(ZeroDivisionError):
        deferred.result()
    assert deferred.result() == 4


# Few labels, enough for a stack, and so many columns that most are not read.
@pytest.mark.parametrize("shape", [(15, 4), (90, 4), (24, 1500)])
def test_answers_are_the_same_whenever_the_parts_are_read(shape):
    X, y = table(*shape)
    X[0, 1] = np.nan
    y[0] = 1  # a slip, which only being taught keeps
    asked = np.vstack([X, table(40, shape[1], seed=1)[0]])
    estimator = fit(X, y)
    model, early = estimator.model_, estimator.predict(asked)
    assert is_pending(model, "trust") and is_pending(model, "familiarity")

    whole = learn(model.examples, model.options)
    assert not is_pending(whole, "trust") and not is_pending(whole, "familiarity")
    answers = whole.answer(estimator._read(asked))
    np.testing.assert_array_equal(early, answers.codes)
    np.testing.assert_allclose(estimator.predict_proba(asked), answers.probabilities, atol=1e-12)
    np.testing.assert_array_equal(estimator.predict(asked), early)
    np.testing.assert_array_equal(estimator.unfamiliar(asked), answers.unfamiliar)
    np.testing.assert_array_equal(estimator.label_doubt_, whole.trust.label_doubt)
    assert estimator.accuracy_interval_ == whole.trust.accuracy_interval
    np.testing.assert_allclose(estimator.class_shares_, 1 / 3)


@pytest.mark.parametrize("shape", [(200, 4), (120, 1500)])
def test_with_equal_shares_the_test_waits_beside_unlabelled_rows_too(shape):
    X, y = table(*shape)
    estimator = fit(X, np.where(np.arange(len(y)) < 12, y, np.nan), class_shares="equal")
    model, early = estimator.model_, estimator.predict(X)
    assert is_pending(model, "trust") and model.readout.pool_share > 0

    whole = learn(model.examples, model.options)
    np.testing.assert_array_equal(early, whole.answer(model.examples).codes)
    np.testing.assert_array_equal(estimator.transduction_, early)
    np.testing.assert_allclose(estimator.accuracy_interval_, whole.trust.accuracy_interval, 1e-4)


def test_a_near_tie_is_broken_as_the_probabilities_break_it(monkeypatch):
    estimator = fit([[0.0], [1.0]], [0, 1])
    monkeypatch.setattr(type(estimator.model_), "scores", lambda *_: np.array([[0, 1e-20]]))
    assert estimator.predict([[0.5]]) == estimator.predict_proba([[0.5]]).argmax() == 0


def test_the_trust_does_not_wait_where_it_can_change_a_class():
    X, y = table(15, 4)
    estimators = [
        fit(X, np.where(np.arange(15) < 12, y, np.nan)),
        fit(X, y, class_shares={0: 1, 1: 1, 2: 9}),
        fit(X, y, other=2),
        nc.NeurochaosClassifier().fit(X, y, audited=True),
    ]
    assert not any(is_pending(estimator.model_, "trust") for estimator in estimators)


def test_copies_and_files_are_whole(tmp_path):
    X, y = table(15, 4)
    expected = fit(X, y)
    nc.save(fit(X, y), tmp_path / "model")
    copies = nc.load(tmp_path / "model"), pickle.loads(pickle.dumps(fit(X, y)))
    for estimator in (*copies, copy.deepcopy(fit(X, y))):
        assert not is_pending(estimator.model_, "trust")
        np.testing.assert_equal(estimator.assess(X + 1), expected.assess(X + 1))


@pytest.mark.parametrize(("n_rows", "keeps_pool"), [(15, True), (90, False)])
def test_a_model_keeps_the_pool_only_until_its_test_is_done(n_rows, keeps_pool):
    fitted = fit(*table(n_rows, 4)).model_
    learner = Learner(fitted.examples, fitted.options)
    model = learner.learn(fitted.examples, defer=True)
    pool, inputs = weakref.ref(learner.pool), weakref.ref(learner.inputs)
    del learner
    gc.collect()
    assert inputs() is None and (pool() is not None) == keeps_pool
    assert model.trust.accuracy_interval and pool() is None
