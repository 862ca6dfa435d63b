from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.encoders.text import words
from neurochaos.encoders.text.words import WordSpace


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8), st.text(max_size=30))
def test_a_place_among_words_is_finite_and_the_texts_own(texts, other):
    space, places = WordSpace.learn(texts)
    assert np.isfinite(places).all()
    np.testing.assert_allclose(space.place([other, *texts])[1:], places, atol=1e-5)


@given(st.lists(st.text(max_size=30), min_size=1, max_size=8), st.text(max_size=30))
def test_both_forms_of_the_space_place_texts_alike(texts, other):
    by_texts = WordSpace.learn(texts)[0]
    with mock.patch.object(words, "_FEW_CHARACTERS", -1):
        by_terms = WordSpace.learn(texts)[0]
    assert type(by_texts) is not type(by_terms)
    asked = [other, *texts, *(f"{text} " for text in texts)]
    np.testing.assert_allclose(by_texts.place(asked), by_terms.place(asked), atol=2e-3)
