import tracemalloc
from unittest.mock import patch

import numpy as np
import pandas as pd

from neurochaos import NeurochaosClassifier


def fit(X, y, n_labelled=None):
    labels = y if n_labelled is None else np.where(np.arange(len(y)) < n_labelled, y, -1)
    return NeurochaosClassifier(unlabelled=-1, class_shares="equal").fit(X, labels)


def test_many_categories_get_short_codes_that_still_tell_them_apart():
    codes = np.random.default_rng(0).integers(0, 80, (1700, 50))
    X, y = pd.DataFrame(codes).map("kind {}".format), codes[:, 7] % 2
    tracemalloc.start()
    with patch("neurochaos.encoders.category._MOST_CELLS", 1_000_000):
        model = fit(X[:1500], y[:1500])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sum(view.width for view in model.model_.readout.views) == 50 * 24 and peak < 100e6
    assert model.score(X[1500:], y[1500:]) > 0.9 and model.feature_importances_.argmax() == 7
