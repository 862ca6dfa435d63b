import numpy as np
import pytest
from sklearn.datasets import load_wine, make_blobs

from neurochaos import NeurochaosClassifier

X, y = load_wine(return_X_y=True)


def fit(*args, **kwargs):
    return NeurochaosClassifier().fit(*args, **kwargs)


@pytest.mark.filterwarnings("ignore::neurochaos.MismatchWarning")
def test_far_rows_are_unfamiliar_and_ordinary_ones_are_not():
    model = fit(X[::3], y[::3])
    far = np.vstack([X[:3] * 1000, np.full((1, 13), -1e308)])
    assert np.isfinite(model.predict_proba(far)).all()
    assert model.unfamiliar(far).all()
    assert model.unfamiliar(X).mean() < 0.05


@pytest.mark.parametrize("stray", [1, 5, 40])
def test_unlabelled_rows_that_no_label_is_near_are_unfamiliar(stray):
    centres = [[0, 0], [10, 0], [8, 30]]
    rows, blob = make_blobs([40, 40, stray], centers=centres, cluster_std=0.5, random_state=0)
    given = np.isin(np.arange(len(blob)), [np.flatnonzero(blob == k)[0] for k in (0, 1)])
    for names in (["a", "b", None], ["b", "a", None]):
        model = fit(rows, np.where(given, np.array(names)[blob], None))
        assert model.unfamiliar(rows)[blob == 2].all()
        assert model.unfamiliar(rows)[blob < 2].mean() < 0.1
        assert set(model.transduction_[blob == 2]) == {names[1]}
