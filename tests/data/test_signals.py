import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neurochaos.data.signals import (
    as_recording,
    as_series,
    axes_of,
    by_length,
    split_stack,
    stretch,
)


@given(arrays(float, st.integers(1, 50), elements=st.floats(-100, 100)), st.integers(1, 70))
def test_stretching_takes_the_means_of_equal_stretches(series, length):
    expected = series.repeat(length).reshape(length, -1).mean(axis=1)
    np.testing.assert_allclose(stretch(series, length), expected, atol=1e-8)


def test_gaps_are_bridged_and_padding_is_dropped():
    nan = np.nan
    [(_, stack)] = by_length(split_stack(np.array([[[nan, 1, nan, nan, 4, nan]]])))
    assert stack.tolist() == [[[1, 1, 2, 3, 4]]]


TIMES, COOLING, WAVE = np.arange(40.0), 20 + 60 * 0.9 ** np.arange(40), np.sin(np.arange(40.0))


@pytest.mark.parametrize("has_names", [True, False])
@pytest.mark.parametrize(
    ("columns", "axes", "channels"),
    [
        ({"temp": COOLING}, [], [COOLING]),
        ({"mass": COOLING}, [], [COOLING]),
        ({"time": TIMES, "mass": COOLING}, ["time"], [COOLING]),
        ({"temp": COOLING, "time": TIMES, "wind": WAVE}, ["time"], [COOLING, WAVE]),
        ({"n": TIMES, "time": TIMES / 8, "wind": WAVE}, ["time", "n"], [WAVE]),
        ({"Wellenzahl": -TIMES, "A": WAVE}, ["Wellenzahl"], [WAVE[::-1]]),
    ],
)
def test_an_axis_needs_a_signal_beside_it_and_is_named(columns, axes, channels, has_names):
    recording = as_recording(columns, has_names)
    assert axes_of(recording) == axes
    np.testing.assert_array_equal(as_series(recording), channels)
    assert as_series(recording).dtype.metadata is None


def test_a_falling_axis_with_a_gap_at_its_start_is_still_reversed():
    axis, heights = np.arange(40.0)[::-1], np.arange(40.0) % 7
    axis[0] = np.nan
    recording = as_recording({"wavenumber": axis, "height": heights}, has_names=True)
    np.testing.assert_array_equal(recording["height"], heights[::-1])
