"""The bound on the chance to pass, against every way to place the errors."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import hypergeom

from neurochaos.model.bands import Bands


@pytest.mark.parametrize(
    ("widths", "draws"),
    [
        ((2, 3, 5, 8), (1, 1, 1, 1)),
        ((4, 4, 4, 4), (1, 1, 1, 1)),
        ((6, 7, 9), (4, 4, 3)),
        ((12, 13), (11, 12)),
        ((30,), (20,)),
    ],
)
def test_the_bound_covers_every_placing_of_the_errors(widths, draws):
    bands, worst = Bands(np.array(widths), np.array(draws)), np.zeros((sum(widths) + 1, 4))
    chances = [
        [hypergeom.pmf(range(4), width, n_errors, n) for n_errors in range(width + 1)]
        for width, n in zip(widths, draws, strict=True)
    ]
    for errors in product(*(range(width + 1) for width in widths)):
        found = np.ones(1)
        for band, n_errors in enumerate(errors):
            found = np.convolve(found, chances[band][n_errors])
        worst[sum(errors)] = np.maximum(worst[sum(errors)], found.cumsum()[:4])
    for n_errors, allowed in product(range(1, len(worst)), range(4)):
        assert worst[n_errors, allowed] <= bands.chance_to_pass(n_errors, allowed) + 1e-12


def test_a_few_rows_of_each_band_need_a_denser_sample_than_all_of_them():
    bands = Bands(np.full(60, 20), np.ones(60, dtype=int))
    assert bands.can_show(0.95, 0, 0.08)
    assert not bands.can_show(0.95, 0, 0.08, held=np.full(60, 2))
