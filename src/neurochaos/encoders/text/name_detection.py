"""Tell the names of things from ids, from categories, and from the names of people.

Names of things are many different cells of about two words. Single words, or 20 names or fewer,
need a header such as `merchant`, `product` or `job`. People are told by the header, by common
names, and by hardly repeating.
"""

import re

import numpy as np

from neurochaos.data.spelling import words
from neurochaos.encoders.text.detection import (
    FEW_CATEGORIES,
    count_words,
    is_varied,
    name_files,
    sample_cells,
)

_THING_WORDS = frozenset(
    words("article brand company description employer item job merchant occupation payee product")
    + words("profession retailer shop store supplier title vendor")
)
# Columns of people, of where they live, and of notes that often give the label away.
_OTHER_WORDS = frozenset(
    words("address annotator applicant author contact customer employee firstname forename")
    + words("fullname lastname owner passenger patient person reviewer student surname user")
    + words("comment comments note notes remark remarks")
)
_PERSONAL_WORDS = frozenset(
    words("dr miss mr mrs ms prof")
    + words("ahmed ali ana andrew anna anne barbara carlos daniel david elena elizabeth emily emma")
    + words("fatima hans ivan james jan jane jean jennifer john jose joseph juan julia karen laura")
    + words("li linda lisa luis maria marie mark mary michael mohamed mohammed olga paul peter")
    + words("priya richard robert sara sarah susan thomas wei william")
    + words("brown chen davis garcia ivanov johnson jones khan kim kumar lee liu lopez martin")
    + words("martinez miller müller nguyen patel rodriguez rossi sato schmidt silva singh smith")
    + words("taylor wang williams wilson zhang")
)
_MOST_PERSONAL = 0.12  # of the names of things, which are often called after people
_LEAST_WORDS = 1.5
_NAME_OF_A_PERSON = re.compile(r"[^\W\d_]+(?:[ .'\u2019-]+[^\W\d_]+){1,4}\.?")


def are_short_names(column: np.ndarray, header: str) -> bool:
    """Whether most rows of a column of strings have one of many names of things."""
    n_cells, filled = sample_cells(column)
    names, said = set(filled), set(words(header))
    says_things = not _THING_WORDS.isdisjoint(said)
    if 2 * len(filled) <= n_cells or not is_varied(filled) or name_files(filled):
        return False
    if said & _OTHER_WORDS and not says_things:
        return False
    if len(names) <= FEW_CATEGORIES and not says_things:  # they may yet be categories
        return False
    if np.mean(["," in name for name in names]) > 0.5:  # lists, addresses or `Surname, Name`
        return False
    n_words = np.mean([count_words(name[:1000]) for name in names])
    if n_words < (1 if says_things else _LEAST_WORDS):
        return False
    if np.mean([not _PERSONAL_WORDS.isdisjoint(words(name)) for name in names]) > _MOST_PERSONAL:
        return False
    # No list has all people. But their names are letters alone, and none is far commoner than the
    # rest, where shops and jobs have a few that are.
    are_letters = np.mean([bool(_NAME_OF_A_PERSON.fullmatch(name)) for name in names]) > 0.9
    return says_things or not (are_letters and len(names) > 0.8 * len(filled))
