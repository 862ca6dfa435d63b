import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.encoders.number.proportions import learn_proportions

seeds = st.integers(0, 1000)


@given(seeds)
def test_proportions_ignore_the_units_of_columns_and_the_size_of_rows(seed):
    rng = np.random.default_rng(seed)
    numbers, units = rng.lognormal(size=(30, 4)), 10.0 ** rng.integers(-100, 100, 4)
    numbers[0, 0] = np.nan
    expected = learn_proportions(numbers).inputs(numbers)
    resized = numbers * units * rng.lognormal(size=(30, 1))
    np.testing.assert_allclose(
        learn_proportions(numbers * units).inputs(resized), expected, atol=1e-6
    )


def test_only_positive_measurements_have_proportions():
    rng = np.random.default_rng(0)
    ratings, signed = rng.integers(1, 6, (40, 3)), rng.normal(size=(40, 2))
    assert learn_proportions(np.hstack([ratings, signed])) is None
    proportions = learn_proportions(np.hstack([ratings, signed, rng.lognormal(size=(40, 3))]))
    assert proportions.sources.tolist() == [5, 6, 7]
    assert np.isfinite(proportions.inputs(np.array([[0.0] * 8, [np.nan] * 8, [1e308] * 8]))).all()
