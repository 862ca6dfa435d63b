import numpy as np
import pytest

import neurochaos as nc
from neurochaos.model.learning import Learner


def overlapping(n_rows, share):
    rng = np.random.default_rng(0)
    y = (rng.random(n_rows) < share).astype(int)
    return rng.normal(size=(n_rows, 4)) + 0.8 * y[:, None], y


def fit(X, y, labelled):
    labels = np.where(np.isin(np.arange(len(y)), labelled), y, -1)
    return nc.NeurochaosClassifier(unlabelled=-1).fit(X, labels)


def test_many_random_labels_give_the_shares():
    X, y = overlapping(900, 0.15)
    model = fit(X, y, np.arange(300))
    assert model.class_shares_[1] == pytest.approx(y[:300].mean(), abs=0.01)
    assert model.predict_proba(X[300:])[:, 1].mean() == pytest.approx(0.15, abs=0.03)


@pytest.mark.parametrize("n_common", [60, 100])
def test_labels_that_were_chosen_by_class_do_not(n_common):
    X, y = overlapping(1200, 0.15)
    model = fit(X, y, np.r_[np.flatnonzero(y)[:100], np.flatnonzero(1 - y)[:n_common]])
    assert model.class_shares_[1] < 0.35


def test_a_model_of_many_labels_is_saved_whole_and_refitted_with_its_stack(tmp_path):
    X, y = overlapping(400, 0.3)
    model = fit(X, y, np.arange(200))
    nc.save(model, tmp_path / "model")
    expected, fitted = model.predict_proba(X), model.model_
    np.testing.assert_array_equal(nc.load(tmp_path / "model").predict_proba(X), expected)
    quick = Learner(fitted.examples, fitted.options).refit(fitted, fitted.examples)
    assert fitted.readout.stack is not None
    np.testing.assert_allclose(quick.probabilities(fitted.examples), expected, atol=1e-4)
