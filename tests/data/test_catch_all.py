import numpy as np
import pytest

from neurochaos.data.catch_all import catch_all, is_presumed


def classes(*labels):
    return np.array(labels, dtype=object)


@pytest.mark.parametrize(
    ("labels", "option", "expected"),
    [
        (("a", "b"), None, None),
        (("a", "Other"), None, "Other"),
        (("NONE", "mild"), None, "NONE"),
        (("mild", "none", "other"), None, "other"),
        (("Other", "a", "other"), None, "other"),
        (("a", "others", "none of these"), None, None),
        (("a", "other"), False, None),
        (("a", "other"), "a", "a"),
        (("a", "other"), "misc", "misc"),
        (("Misc", "a"), "misc", "Misc"),
        ((0, 1), 0, 0),
        ((0, 1), False, None),
        ((0, 1), np.int64(-1), -1),
        ((0.0, 1.0), 1, 1.0),
        (("0", "1"), 1, "1"),
        ((False, True), True, True),
        ((), "misc", "misc"),
    ],
)
def test_the_rule(labels, option, expected):
    found = catch_all(classes(*labels), option)
    assert found == expected and type(found) is type(expected)


@pytest.mark.parametrize("option", [True, "", " ", 0.5, float("nan"), ["a"]])
def test_what_cannot_be_a_label_is_refused(option):
    with pytest.raises(ValueError, match="other must be the label of a class"):
        catch_all(classes("a", "b"), option)


def test_a_label_of_another_type_is_refused():
    with pytest.raises(ValueError, match="give a number"):
        catch_all(np.array([1, 2]), "other")
    with pytest.raises(ValueError, match="give text"):
        catch_all(classes("a", "b"), -1)


def test_only_the_name_none_is_a_presumption():
    assert is_presumed(classes("None", "mild"), None)
    assert not is_presumed(classes("None", "mild"), "None")
    assert not is_presumed(classes("other", "mild"), None)
    assert not is_presumed(classes("severe", "mild"), None)
