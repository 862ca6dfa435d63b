import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neurochaos.data.signals import by_length, split_stack, stretch


@given(arrays(float, st.integers(1, 50), elements=st.floats(-100, 100)), st.integers(1, 70))
def test_stretching_takes_the_means_of_equal_stretches(series, length):
    expected = series.repeat(length).reshape(length, -1).mean(axis=1)
    np.testing.assert_allclose(stretch(series, length), expected, atol=1e-8)


def test_gaps_are_bridged_and_padding_is_dropped():
    nan = np.nan
    [(_, stack)] = by_length(split_stack(np.array([[[nan, 1, nan, nan, 4, nan]]])))
    assert stack.tolist() == [[[1, 1, 2, 3, 4]]]
