import pytest

from neurochaos.data.spelling import has_file_ending


@pytest.mark.parametrize("cell", ["a.py", "2024-01-31 cat.JPEG", "b/1.mp3 ", "01.3gp", "2.3GA"])
def test_the_name_of_a_file_has_an_ending(cell):
    assert has_file_ending(cell)


@pytest.mark.parametrize("cell", ["rice 2.5kg", "1.3GB", "31.01.2024", "U.S", ".png", "the end."])
def test_an_amount_a_date_or_a_sentence_has_none(cell):
    assert not has_file_ending(cell)
