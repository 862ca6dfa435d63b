import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from neurochaos import ChaosFeatures, Neuron

X, y = load_iris(return_X_y=True)


@given(st.integers(0, 1000), st.sampled_from(["global", "column"]))
def test_scaling_is_learned_in_fit_and_clips_later_values(seed, scaling):
    rng = np.random.default_rng(seed)
    seen, later = rng.normal(size=(2, 6, 3)) * [1, 10, 100]
    axis = 0 if scaling == "column" else None
    stimuli = np.clip((later - seen.min(axis)) / np.ptp(seen, axis), 0, 1)
    features = ChaosFeatures(scaling=scaling).fit(seen).transform(later)
    np.testing.assert_array_equal(features, Neuron().firing_time(stimuli))


def test_a_value_outside_a_stated_range_is_an_error():
    with pytest.raises(ValueError, match=r"7\.9, outside the stated scaling=\(0, 5\)"):
        ChaosFeatures(scaling=(0, 5)).fit(X)
    with pytest.raises(ValueError, match="outside the stated"):
        ChaosFeatures(scaling=(0, 8)).fit(X).transform(X - 1)


@pytest.mark.parametrize("scaling", ["global", "column", (0, 255)])
def test_every_container_and_type_gives_the_same_features(scaling):
    values = np.random.default_rng(0).integers(3, 250, (400, 12))
    model = ChaosFeatures(epsilon=0.001, features=("rate", "time"), scaling=scaling)
    expected = model.fit(values[:5] * 1.0).transform(values * 1.0)
    for form in (
        values,
        values.astype(np.uint8),
        values.astype(np.float32),
        values.tolist(),
        pd.DataFrame(values),
        np.asfortranarray(values * 1.0),
        np.repeat(values * 1.0, 2, axis=1)[:, ::2],
        values.reshape(-1, 3, 4),
    ):
        np.testing.assert_array_equal(model.fit(form[:5]).transform(form), expected)


def test_output_names_follow_the_blocks():
    model = ChaosFeatures(features=("time", "rate"), scaling=(0, 1)).set_output(transform="pandas")
    out = model.fit_transform(pd.DataFrame({"a": [0.1], "b": [0.9]}))
    assert out.iloc[0].to_dict() == {"a_time": 3, "b_time": 6, "a_rate": 2 / 3, "b_rate": 1 / 3}
