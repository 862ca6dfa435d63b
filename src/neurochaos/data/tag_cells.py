"""A row's tags as the text of one cell.

A list, such as `food; service` or `["food"]`, says that the row lacks every other tag. A JSON
object, such as `{"food": true, "price": false}`, settles only the tags that it names.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from neurochaos._utils import limits
from neurochaos.data.cells import distinct, objects
from neurochaos.data.labels import UNLABELLED, read_labels
from neurochaos.data.spelling import spelling_key, tidy
from neurochaos.data.tags import NO, YES, Tags

JSON, PYTHON = "json", "python"
NO_TAG = ("none", "-", "\u2013", "\u2014", "[]")
_STRONG = re.compile(r" ?[;|] ?")  # these part tags more surely than a comma does
_COMMA = re.compile(r", ?")


def says_no_tag(text: str) -> bool:
    """Whether this is a way to write that no tag applies."""
    return text.casefold() in NO_TAG


@dataclass(frozen=True)
class TagSpelling:
    """How a column writes its tags. `form` is what stands between two, or `JSON` or `PYTHON`.

    A `known` tag is never cut at its commas. If the spelling `is_closed`, there are no others.
    """

    form: str = "; "
    none: str = "none"
    known: tuple[str, ...] = ()
    is_closed: bool = False

    def shown_by(self, cells: Iterable[str]) -> "TagSpelling":
        """The commonest spelling in these cells, or this one where they show none."""
        forms, nones, known = Counter[str](), Counter[str](), dict.fromkeys(self.known)
        counts = Counter(cells)
        for cell, count in counts.items():
            if says_no_tag(cell):
                nones[cell] += count
            elif form := form_of(cell):
                forms[form] += count
            if cell not in self.known:
                known |= dict.fromkeys(item for item in list_items(cell) if "," not in item)
        # Beside semicolons, commas are likely to be parts of names.
        strong = Counter({form: n for form, n in forms.items() if "," not in form})
        if forms.keys() - strong.keys() and strong.total() >= forms.total() / 4:
            forms = strong
        form = max(forms, key=forms.__getitem__, default=self.form)
        none = "[]" if form in (JSON, PYTHON) else self.none
        tags = tuple(name for name in known if not says_no_tag(name))
        return replace(
            self, form=form, none=max(nones, key=nones.__getitem__, default=none), known=tags
        )

    def split(self, text: str) -> list[str]:
        """The tags that a label gives its row, each once."""
        if (marks := marks_in(text)) is not None:
            items = [tag for tag, is_given in marks.items() if is_given]
        elif (listed := written_list(text)) is not None:
            items = listed
        elif self._is_known(text):
            items = [text]
        else:
            items = [tag for item in list_items(text) for tag in self._cut_at_commas(item)]
        tags = (i for i in items if not says_no_tag(i) or i in self.known)
        return list(dict.fromkeys(t for t in tags if not self.is_closed or self._is_known(t)))

    def join(self, tags: Sequence[str]) -> str:
        """The text for all of a row's tags. It is JSON if nothing else would read back the same."""
        text = self.form.join(tags) if tags else self.none
        if tags and self.form == PYTHON:
            text = repr(list(tags))
        is_json = (tags and self.form == JSON) or self.split(text) != list(tags)
        return json.dumps(list(tags), ensure_ascii=False) if is_json else text

    def _cut_at_commas(self, item: str) -> list[str]:
        if "," not in item or self._is_known(item):
            return [item]
        parts = [part.strip() for part in item.split(",") if part.strip()]
        if "," not in self.form and not any(map(self._is_known, parts)):
            return [item]
        tags = []
        while parts:  # the longest run of parts that is a known tag, or else one part
            ends = range(min(len(parts), self._most_parts), 1, -1)
            end = next((end for end in ends if self._is_known(", ".join(parts[:end]))), 1)
            tags.append(", ".join(parts[:end]))
            parts = parts[end:]
        return tags

    def _is_known(self, name: str) -> bool:
        return name in self.known if says_no_tag(name) else spelling_key(name) in self._keys

    @cached_property
    def _keys(self) -> frozenset[str]:
        return frozenset(map(spelling_key, self.known))

    @cached_property
    def _most_parts(self) -> int:
        return 1 + max((name.count(",") for name in self.known), default=0)


def written_list(text: str) -> list[str] | None:
    """The items of a list as JSON, Python or NumPy writes it, or None for any other text."""
    if text[:1] + text[-1:] not in ("[]", "()", "{}"):
        return None
    for parse in (json.loads, _python_literal):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError):
            items = parse(text)
            if isinstance(items, list | tuple | set) and {*map(type, items)} <= {str, int}:
                names = list(filter(None, map(tidy, map(str, items))))
                return sorted(names) if isinstance(items, set) else names
    return None


def _python_literal(text: str) -> object:
    # NumPy leaves out the commas, and Python would then run the names together.
    text = re.sub(r"""(['"]) (?=['"])""", r"\1, ", text)
    if "\\" in text or not re.search(r"""['"]""", text):
        raise ValueError(text)
    return ast.literal_eval(text)


def marks_in(text: str) -> dict[str, bool] | None:
    """For a label that settles only some tags: whether the row has each."""
    if text.startswith('{"'):
        with suppress(ValueError):
            marks = json.loads(text)
            return marks if set(map(type, marks.values())) == {bool} else None
    return None


def form_of(text: str) -> str | None:
    """The `form` that one cell shows, if it shows any."""
    if written_list(text):
        return PYTHON if text[1] == "'" else JSON
    found = _STRONG.search(text.strip(";| ")) or _COMMA.search(text.strip(", "))
    return found[0] if found else None


def list_items(text: str) -> list[str]:
    """What a cell lists, with no cut at a comma."""
    if (items := written_list(text)) is not None:
        return items
    if text[:1] + text[-1:] == "[]":  # as people type a list, with no quotes
        text = text[1:-1].replace(",", ";")
    return list(filter(None, map(str.strip, _STRONG.split(text))))


def tag_key(text: str) -> frozenset[str]:
    """What all orders and spacings of a list share. An empty cell differs from one with no tag."""
    parts = (part.strip() for item in list_items(text) for part in re.split("[,;|]", item))
    return frozenset(p for p in parts if p and not says_no_tag(p)) if text else _EMPTY


_EMPTY = frozenset([""])


def read_tag_cells(
    column: np.ndarray,
    spelling: TagSpelling,
    blanks: Collection[str] = (),
    known: Sequence[str] = (),
) -> Tags:
    """Text cells as tags, whose spellings are merged as those of classes are.

    The `known` tags come first, and lend their spelling.
    """
    codes, cells = distinct(column)
    texts = ["" if text in blanks else text for text in map(tidy, cells)]
    lists = [spelling.split(text) for text in texts]
    items = [tag for tags in lists for tag in tags]
    cure = "check that --label names the right column"
    limits.check_limit(len(set(map(spelling_key, items))), limits.CLASSES, "different tags", cure)
    found = read_labels(objects(items), known=known)
    names = list(dict.fromkeys([*known, *found.classes.tolist()]))
    places = {name: place for place, name in enumerate(names)}
    marks = np.full((len(cells), len(names)), NO, np.int8)
    for cell, text in enumerate(texts):
        if not text:
            marks[cell] = UNLABELLED
        elif (settled := marks_in(text)) is not None:
            marks[cell, [name not in settled for name in names]] = UNLABELLED
    owners = np.repeat(np.arange(len(cells)), list(map(len, lists)))
    marks[owners, [places[name] for name in found.by_row()]] = YES
    notes = [note.replace("as one class", "as one tag") for note in found.notes]
    return Tags(objects(names), marks[codes], notes)


def spell_rows(
    codes: np.ndarray, names: Sequence[str], spelling: TagSpelling
) -> tuple[np.ndarray, list[str]]:
    """For codes (rows, tags): each row's position among the different texts, and those texts."""
    packed = np.ascontiguousarray(np.packbits(codes == YES, axis=1))
    rows = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, positions = np.unique(rows, return_index=True, return_inverse=True)
    tags = objects(names)
    spelling = replace(spelling, known=tuple(names))
    return positions, [spelling.join(tags[row == YES].tolist()) for row in codes[firsts]]
