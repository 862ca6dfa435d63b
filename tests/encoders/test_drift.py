import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.encoders import drift
from neurochaos.encoders.category import CategoryEncoder
from neurochaos.encoders.number.encoder import NumberEncoder

CODES = np.arange(40) % 2


@given(st.integers(0, 1000), st.permutations(range(4)))
def test_only_the_emptied_and_the_rescaled_column_have_faults(seed, places):
    known, new = np.random.default_rng(seed).uniform(1, 2, (2, 40, 4))
    new[:, places[0]] = np.nan
    new[:, places[1]] *= 1000
    faults = NumberEncoder.faults({"numbers": known}, {"numbers": new}, CODES)
    assert {f.place: f.problem for f in faults} == {
        places[0]: drift.EMPTY,
        places[1]: drift.OFF_SCALE,
    }


def test_categories_in_a_column_that_was_empty_are_unseen():
    known, new = ({"categories": np.full((40, 1), cell, dtype=object)} for cell in ("", "red"))
    assert CategoryEncoder.faults(known, new, CODES) == [
        drift.Fault(0, drift.UNSEEN, "empty", "'red'")
    ]
