"""Tags that have a column each, in which a cell says yes or no."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from neurochaos.data.spelling import is_missing, name_key, tidy, words
from neurochaos.data.tag_cells import NO_TAG, TagSpelling, marks_in, says_no_tag

Marks = dict[str, bool]  # for each tag that is settled, whether the row has it

_TICKS = frozenset("x\u00d7*+\u2713\u2714\u2611\u2612\u2705\u221a")
_PAIRS = (
    "1/0 1.0/0.0 1,0/0,0 yes/no y/n true/false t/f checked/unchecked selected/unselected "
    "ja/nein oui/non s\u00ed/no si/no wahr/falsch vrai/faux verdadero/falso"
)
_OPPOSITES = dict(pair.split("/") for pair in _PAIRS.split())
_NOES = frozenset([*_OPPOSITES.values(), *NO_TAG, "\u2610"])
OWN_NAME = ""  # as the word for yes: surveys repeat a column's name in the cells that were ticked


def read_mark(cell: str, tag: str) -> bool | None:
    """Whether a cell says that its row has the tag, or None if it is empty."""
    text = tidy(cell).casefold().removesuffix("\ufe0f")
    if text in _OPPOSITES or text in _TICKS or (words(text) and name_key(text) == name_key(tag)):
        return True
    if text in _NOES:
        return False
    if is_missing(tidy(cell)):
        return None
    raise ValueError(f"{cell[:40]!r} is neither yes nor no")


@dataclass(frozen=True)
class TagColumns:
    """Columns that together are the label column `name`.

    `yes` and `no` are their words for those, and `yes` is None until a file shows it. An empty
    `no` means ticks: the blanks beside any mark then say no.
    """

    name: str
    columns: tuple[str, ...]
    yes: str | None = None
    no: str = "0"

    @staticmethod
    def of(state: Mapping[str, Any]) -> "TagColumns":
        return replace(TagColumns(**state), columns=tuple(state["columns"]))

    @property
    def is_ticked(self) -> bool:
        return not self.no

    @cached_property
    def spelling(self) -> TagSpelling:
        return TagSpelling(known=self.columns, is_closed=True)

    def including(self, tags: Iterable[str]) -> "TagColumns":
        return replace(self, columns=tuple(dict.fromkeys([*self.columns, *tags])))

    def shown_by(self, rows: Iterable[Mapping[str, str]]) -> "TagColumns":
        """The same with the words of these rows, each of which has its filled cells by tag."""
        yeses, noes, has_both = Counter[str](), Counter[str](), False
        for row in rows:
            marks = {tag: read_mark(cell, tag) for tag, cell in row.items()}
            has_both |= {True, False} <= set(marks.values())
            for tag, cell in row.items():
                if marks[tag] is not None:
                    word = OWN_NAME if name_key(tidy(cell)) == name_key(tag) else tidy(cell)
                    (yeses if marks[tag] else noes)[word] += 1
        if not yeses:
            return self
        yes = yeses.most_common(1)[0][0]
        is_tick = yes.casefold() not in _OPPOSITES or all(map(says_no_tag, noes))
        no = "" if is_tick and not has_both else noes.most_common(1)[0][0]
        return replace(self, yes=yes, no=no)

    def cell(self, tag: str, mark: bool | None) -> str:
        if not mark:
            return "" if mark is None else self.no
        return "1" if self.yes is None else self.yes or tag

    def marks_of(self, text: str) -> Marks:
        """What a label settles."""
        if (marks := marks_in(text) if text else {}) is not None:
            return marks
        given = self.spelling.split(text)
        return {tag: tag in given for tag in self.columns}

    def key(self, text: str) -> frozenset[str]:
        """What all texts for the same marks share."""
        return frozenset(f"{mark:d}{tag}" for tag, mark in self.marks_of(text).items())

    def text_of(self, marks: Marks) -> str:
        """The label for these marks. Without ticks it names each, as columns may yet be added."""
        if marks and self.is_ticked:
            return self.list_of(marks)
        return json.dumps(marks, ensure_ascii=False) if marks else ""

    def list_of(self, marks: Marks) -> str:
        return self.spelling.join([tag for tag in self.columns if marks.get(tag)])

    def only(self, text: str, tags: Sequence[str]) -> str:
        """A label without what it says of the other tags."""
        return self.text_of({t: mark for t, mark in self.marks_of(text).items() if t in tags})


def in_words(label: str) -> str:
    """A label for a message: one that settles single tags reads as `food, not price`."""
    if (marks := marks_in(label)) is None:
        return label
    return ", ".join(f"{'not ' * (not mark)}{tag}" for tag, mark in marks.items())
