import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.data.misspellings import misspellings
from neurochaos.data.spelling import tidy
from neurochaos.data.tag_cells import JSON, NO_TAG, PYTHON, TagSpelling
from neurochaos.data.tag_detection import look_like_tags

NAMES = st.text("ab ,;|'\"[]\\", min_size=1, max_size=5).filter(
    lambda t: tidy(t) == t not in NO_TAG
)


@given(st.lists(NAMES, unique=True, max_size=3), st.sampled_from([";", " | ", ", ", JSON, PYTHON]))
def test_any_tags_read_back(tags, form):
    spelling = TagSpelling(form)
    assert spelling.split(spelling.join(tags)) == tags


@pytest.mark.parametrize(
    ("cells", "text", "tags"),
    [
        (["food;price"], "food, wine", ["food", "wine"]),
        (["Smith, John; Doe, Jane"], "Smith, John", ["Smith, John"]),
        ([], "['a' 'b']", ["a", "b"]),
        ([], "a;;b; a;", ["a", "b"]),
    ],
)
def test_what_a_cell_lists(cells, text, tags):
    assert TagSpelling().shown_by(cells).split(text) == tags


def test_a_codebook_keeps_a_name_with_commas_whole():
    spelling = TagSpelling(", ", known=("Yes, often",))
    assert spelling.split("Bus, Yes, often, Car") == ["Bus", "Yes, often", "Car"]


@pytest.mark.parametrize(
    ("cells", "are_tags"),
    [
        ("food/service/food;service", True),
        ("food/service/food, service/none", True),
        ("pin;new/card;pin;lost/new;card", True),
        ("1,2/2,3,4/1/3", True),
        ("['a', 'b']/['a']", True),
        ("Animal;Dog/Animal;Cat/Animal/Plant;Tree;Oak/Plant;Other/Other", False),
        ("Laptop|Battery/Phone|Battery/Phone|Screen/Phone", False),
        ("A|G/G|A/A|A/G|G/A", False),
        ("0|1/1|0", False),
        ("Smith, John/John, Elton/Doe, John/Madonna", False),
        ("Yes, often/Yes, sometimes/No", False),
        ("1,5/2,5/1/2/5", False),
        ("[0, 10]/[10, 20]/[20, 30]", False),
    ],
)
def test_tags_are_recognised_where_that_is_plain(cells, are_tags):
    assert look_like_tags(cells.split("/")) == are_tags


def test_a_shared_word_makes_no_misspelling():
    assert misspellings("card_lost", ["card_limit", "card lots", "Card-Lost"]) == [
        "card lots",
        "Card-Lost",
    ]


@pytest.mark.parametrize("others", [["food", "price"], ["price", "ambience"], ["none", "price"]])
def test_one_list_among_plain_names_makes_tags(others):
    assert look_like_tags([*others, "food;service"], "label")
    assert not look_like_tags([others[1], "Bacteria;Firmicutes", "Bacteria;Bacilli"], "label")
