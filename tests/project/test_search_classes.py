import pytest

from neurochaos.project.kept_searches import Sought
from neurochaos.project.search_classes import choose_sought, class_notes, vague_labels


@pytest.mark.parametrize(
    ("text", "classes", "find", "other"),
    [
        ("relevant", [], "relevant", "not relevant"),
        ("relevant", ["irrelevant"], "relevant", "irrelevant"),
        (" Relevant ", ["irrelevant", "relevant"], "relevant", "irrelevant"),
        ("included", ["excluded"], "included", "excluded"),
        ("typical", ["atypical"], "typical", "atypical"),
        ("type 2", ["type 1"], "type 2", "type 1"),
        ("grade b", ["grade a"], "grade b", "grade a"),
        ("1", ["1"], "1", "0"),
        ("no", ["yes"], "no", "yes"),
        ("2", ["1"], "2", "1"),
        ("1", ["1", "2", "3"], "1", "not 1"),
        ("billing", ["billing", "login", "returns"], "billing", "not billing"),
        ("not spam", ["not spam", "spam"], "not spam", "spam"),
    ],
)
def test_the_two_labels(text, classes, find, other):
    assert choose_sought(text, None, classes, {}) == Sought(find, other)


@pytest.mark.parametrize(
    ("text", "known"),
    [
        ("relevent", "relevant"),
        ("biling", "billing"),
        ("fruad", "fraud"),
        ("return", "returns"),
        ("y", "Y"),
        ("yes", "TRUE"),
        ("relevant", "yes"),
        ("faulty_product", "faulty product"),
    ],
)
def test_a_misspelling_is_refused(text, known):
    with pytest.raises(ValueError, match=f"{known!r} looks like it"):
        choose_sought(text, None, [known, "other"], {})


def test_a_search_that_goes_on_keeps_its_second_label_and_its_description():
    kept = {"sick": Sought("sick", "well", "a cough")}
    assert choose_sought("sick", None, ["sick", "unsure", "well"], kept) == kept["sick"]
    assert choose_sought("sick", "a fever", ["well"], kept).like == "a fever"


@pytest.mark.parametrize(
    ("classes", "kept"),
    [
        (["billing", "delivery", "not billing"], {}),
        (["not billing"], {"billing": Sought("billing", "not billing")}),
        (["billing", "other"], {"billing": Sought("billing", "other")}),
    ],
)
def test_the_answers_to_one_search_are_not_taken_for_answers_to_another(classes, kept):
    with pytest.raises(ValueError, match=r"may still be 'delivery'.*--label 'is delivery'"):
        choose_sought("delivery", None, classes, kept)


def test_a_second_label_is_vague_only_among_several_other_classes():
    kept = [Sought("cat", "not cat")]
    assert vague_labels(kept, ["cat", "not cat"]) == []
    assert vague_labels(kept, ["cat", "dog", "fox", "not cat"]) == ["not cat"]


def test_a_typed_slip_is_pointed_out():
    notes = class_notes(Sought("relevant", "irrelevant"), ["irrelevant", "relevant", "relevnt"])
    assert notes[-1] == "If 'relevnt' is a slip for 'relevant', correct it."
