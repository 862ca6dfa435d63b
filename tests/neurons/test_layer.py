"""A layer's runs of inputs, against its one table."""

import numpy as np
import pytest

from neurochaos.neurons.layer import build_layer


@pytest.mark.parametrize("q", [0.34, np.linspace(0.11, 0.9, 41)])
def test_filling_run_by_run_gives_the_features_of_the_whole_table(q):
    layer = build_layer(41, ["time", "energy"], q=q, epsilon=0.001)
    stimuli, features = np.random.default_rng(0).random((300, 41)), np.empty((300, 2, 41))
    layer.fill(stimuli, features)
    np.testing.assert_array_equal(features, layer.table.respond(stimuli).swapaxes(1, 2))
