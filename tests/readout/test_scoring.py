import numpy as np
import pytest

from neurochaos import NeurochaosClassifier


@pytest.mark.parametrize("shares", ["auto", "equal"])
@pytest.mark.parametrize("far", [90, -90, 9000])
def test_far_rows_do_not_overrule_the_labels(far, shares):
    X = np.append([1, 2], far + np.arange(20) / 10)[:, None]
    model = NeurochaosClassifier(class_shares=shares).fit(X, [0, 1, *[None] * 20])
    assert model.predict(X).tolist() == [0, 1, *[int(far > 0)] * 20]
    assert model.unfamiliar(X[2:]).all()


@pytest.mark.parametrize("seed", range(5))
def test_two_close_labels_mark_a_boundary(seed):
    rng = np.random.default_rng(seed)
    boundary = rng.uniform(30, 70)
    x = np.append([boundary - 0.5, boundary + 0.5], rng.uniform(0, 100, 200))
    model = NeurochaosClassifier().fit(x[:, None], [0, 1, *[None] * 200])
    assert np.mean(model.predict(x[:, None]) == (x > boundary)) > 0.98
