import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.encoders.number.scale import learn_scale

seeds = st.integers(0, 1000)


@given(seeds, st.sampled_from([np.float32, np.float64]))
def test_the_scale_ignores_a_shift_and_standardises(seed, dtype):
    numbers = np.random.default_rng(seed).gamma(2, size=(25, 4)) * [1, -1, 1, -1]
    inputs = learn_scale(numbers, dtype).inputs(numbers)
    np.testing.assert_allclose(
        learn_scale(numbers + 50, dtype).inputs(numbers + 50), inputs, atol=1e-3
    )
    np.testing.assert_allclose(inputs.std(axis=0), 1 / 3, atol=1e-3)
    assert (np.diff(np.take_along_axis(inputs, numbers.argsort(axis=0), 0), axis=0) >= 0).all()


def test_a_wide_table_is_scaled_as_each_of_its_columns_would_be():
    numbers = np.random.default_rng(0).lognormal(size=(60, 4000))
    numbers[:, 1300:2800], numbers[::7, 3000] = 1, np.nan
    scale, some = learn_scale(numbers), numbers[:, 2990:3010]
    assert scale.columns.tolist() == [*range(1300), *range(2800, 4000)]
    np.testing.assert_allclose(scale.inputs(numbers)[:, 1490:1510], learn_scale(some).inputs(some))
