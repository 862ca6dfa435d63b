import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.encoders.text.words import WordSpace


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8), st.text(max_size=30))
def test_a_place_among_words_is_finite_and_the_texts_own(texts, other):
    space, places = WordSpace.learn(texts)
    assert np.isfinite(places).all()
    np.testing.assert_allclose(space.place([other, *texts])[1:], places, atol=1e-5)
