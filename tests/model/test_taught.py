import numpy as np
import pandas as pd
import pytest

from neurochaos import NeurochaosClassifier
from neurochaos.model.taught import agreed_codes

RNG = np.random.default_rng(0)
Y = np.arange(40) % 2
NUMBERS = Y[:, None] + RNG.normal(0, 0.05, (40, 3))
KINDS = {
    "numbers": NUMBERS,
    "categories": pd.DataFrame({"a": np.array(["p", "q"])[Y], "b": NUMBERS[:, 0]}),
    "text": [f"{['my parcel is late', 'my bill is wrong'][y]} {n}" for n, y in enumerate(Y)],
    "images": np.eye(12)[None] * Y[:, None, None] + RNG.normal(0, 0.01, (40, 12, 12)),
    "signals": np.sin((1 + Y[:, None, None]) * np.arange(64) / 4)
    + RNG.normal(0, 0.01, (40, 1, 64)),
}


@pytest.mark.parametrize("kind", KINDS)
def test_a_corrected_row_is_answered_as_corrected(kind):
    X = KINDS[kind]
    model = NeurochaosClassifier(pretrained=False).fit(X, Y)
    model.partial_fit(X[:1], [1], relabel=True)
    assert model.predict(X).tolist() == [1, *Y[1:]]
    probabilities = model.predict_proba(X)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(model.assess(X)[0], probabilities)
    assert model.explain(X[:1])[0].predicted == 1


def test_an_outvoted_label_holds_for_repeats_alone_and_stays_doubtful():
    X = np.vstack([NUMBERS, NUMBERS[0], NUMBERS[0] + 1e-6])
    model = NeurochaosClassifier().fit(X, [1, *Y[1:], None, None])
    assert model.transduction_[-2:].tolist() == [1, 0]
    assert model.predict_proba(X[:1])[0, 1] == pytest.approx(0.6)
    assert 0 in model.suspects_


def test_repeats_whose_labels_disagree_are_left_to_the_readout():
    numbers, codes = np.array([0, 0, 1, 1, 1, 2]), np.array([3, -1, 0, 1, -1, -1])
    assert agreed_codes(numbers, codes).tolist() == [3, 3, -1, -1, -1, -1]
