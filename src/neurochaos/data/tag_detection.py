"""Tell lists of tags from classes whose names merely have a separator in them.

A tag may stand anywhere in a list. The parts of a name, of a path in a hierarchy or of a genotype
each have their place.

Lists are also tags if they are quoted lists, if their column has a name such as `tags` or `codes`,
or if their items are in the codebook.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection

from neurochaos.data.spelling import spelling_key, words
from neurochaos.data.tag_cells import NO_TAG, form_of, list_items, written_list

TAG_WORDS = frozenset(words("aspects codes genres keywords tags themes topics"))
# A hierarchy has these at every depth.
_FILLERS = frozenset(words("general misc na other others unclassified unknown")).union(NO_TAG)
_NUMBER_WITH_COMMAS = re.compile(r"[-+]?\d+,\d+|[-+]?\d{1,3}(,\d{3})+(\.\d+)?")
_MOVING_SHARE = 0.25  # of the items that come again
_DOUBLED_SHARE = 0.1  # of the lists: more than that are no slips, but genotypes such as `A|A`


def lists_of_several(cells: Collection[str]) -> list[str]:
    """Those of these different cells that would give their row several tags."""
    return [cell for cell in cells if form_of(cell) and len(_items(cell, True)) > 1]


def look_like_tags(cells: Collection[str], column: str = "", classes: Collection[str] = ()) -> bool:
    """Whether these different cells are plainly lists of tags. `classes` are a codebook's."""
    named = set(map(spelling_key, classes))
    several = [cell for cell in lists_of_several(cells) if spelling_key(cell) not in named]
    if not several:
        return False
    if any(written_list(cell) and cell[0] == "[" and cell[1] in "'\"" for cell in several):
        return True
    if any(named.issuperset(map(spelling_key, _items(cell, True))) for cell in several):
        return True
    if all(map(_NUMBER_WITH_COMMAS.fullmatch, several)):
        return False
    if has_tag_name(column):
        return True
    forms = {form_of(cell) or "" for cell in several}
    has_strong = any("," not in form for form in forms)
    return (has_strong and _move_freely(cells, False, forms <= {";", "; "})) or (
        any("," in form for form in forms) and _move_freely(cells, True, False)
    )


def has_tag_name(column: str) -> bool:
    return not TAG_WORDS.isdisjoint(words(column)[-1:])


def _items(cell: str, at_commas: bool) -> list[str]:
    items = list_items(cell)
    if at_commas and written_list(cell) is None:
        items = [part.strip() for item in items for part in item.split(",") if part.strip()]
    return items


def _move_freely(cells: Collection[str], at_commas: bool, has_semicolons: bool) -> bool:
    """Whether items come at several places in the lists, which must as a rule differ in length."""
    lists = {tuple(map(spelling_key, _items(cell, at_commas))) for cell in cells}
    lists = {items for items in lists if not _FILLERS.issuperset(map(str.casefold, items))}
    several = [items for items in lists if len(items) > 1]
    if sum(len(set(items)) < len(items) for items in several) > _DOUBLED_SHARE * len(several):
        return False
    places, counts = defaultdict(set), Counter[str]()
    for items in lists:
        for place, item in enumerate(items):
            if item.casefold() not in _FILLERS:
                places[item].add(place)
                counts[item] += 1
    are_words = all(len(item) > 2 and not item.isdecimal() for item in places)
    if len(set(map(len, lists))) < 2 and not (has_semicolons and are_words):
        return False
    # Nobody names a class with a semicolon among plain names, and a hierarchy is mostly paths.
    if has_semicolons and are_words and 0 < 2 * len(several) <= len(lists):
        return True
    alone = {items[0] for items in lists if len(items) == 1}
    if 2 * sum(map(alone.issuperset, several)) >= len(several) > 0:
        return True
    n_moving = sum(len(found) > 1 for found in places.values())
    n_again = sum(counts[item] > 1 and found != {0} for item, found in places.items())
    # One first name that is also a surname must not be enough.
    return n_moving >= max(1 + at_commas, _MOVING_SHARE * n_again)
