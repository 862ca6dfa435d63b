"""One RIS record: its fields, the screening decisions in its notes, and our own cells.

RIS has no place for new fields, and reference managers drop tags that they do not know. So our
cells stand in brackets in keywords (`KW`) and notes (`N1`), which those programs show and keep.

The title is `TI`, `T1` or `CT`, and the abstract `AB` or `N2`. A decision is ASReview's
`ASReview_relevant`, Rayyan's `RAYYAN-INCLUSION`, or a note that is one word: `relevant`, `include`
or `included`, or its opposite. In a file with ASReview's notes, a new `relevant` or `irrelevant` is
written as ASReview writes it.
"""

import re
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import NamedTuple
from urllib.parse import quote, unquote

KEYWORD, NOTE = "KW", "N1"
LABEL = "label"
# Where databases put the two texts, best first.
TEXT_TAGS = {"title": ("TI", "T1", "CT"), "abstract": ("AB", "N2")}
CLEARED = "(no label)"  # overrules another program's decision, which an empty cell would not

# Text that has been through a word processor has other spaces and dashes.
_TAG = r"\n[ \t]*([A-Z][A-Z0-9])[ \xa0]{%s}[-\u2013\u2014](?!\S)"
_FIELD_START, _LOOSE_FIELD_START = re.compile(_TAG % "2"), re.compile(_TAG % "1,2")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_OUR_CELLS = re.compile(r"\[neurochaos: ([^\[\]]*)\]")
# Ours, and what programs split keywords at or take for HTML.
_UNSAFE = re.compile(r"[\[\];=|,<>&\0-\x1f]|%(?=[\dA-Fa-f]{2})")
_PARAGRAPH = re.compile(r"</?(?:p|div|br)\b[^<>]*>")  # Zotero's notes are HTML
_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant|not_seen)")
_RAYYAN = re.compile(r"RAYYAN-INCLUSION:\s*\{([^{}]*)\}")
_RAYYAN_VOTE = re.compile(r'(?:>|&gt;|:)\s*(?:"|&quot;)(\w+)')
_DECISIONS = dict.fromkeys(["relevant", "include", "included"], "relevant")
_DECISIONS |= dict.fromkeys(["irrelevant", "exclude", "excluded"], "irrelevant")


class NotedCell(NamedTuple):
    """One of our cells, and the tag under which it stands."""

    tag: str
    text: str


class RisRecord:
    """A record's text from `TY` up to `ER`, as read.

    `fields` has each tag's values without our cells, which are in `noted`.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = _field_start(text).split(searchable(text))
        self.fields: dict[str, list[str]] = {}
        self.noted: dict[str, NotedCell] = {}
        self.contradicted: str | None = None  # a column of ours that has two different cells
        has_ours = "[neurochaos: " in text
        for tag, value in zip(pieces[1::2], pieces[2::2], strict=True):
            if has_ours and _OUR_CELLS.search(value):
                self._take_noted(tag, value)
                if not (value := _without_ours(value)):
                    continue
            self.fields.setdefault(tag, []).append(value)

    def _take_noted(self, tag: str, value: str) -> None:
        for entry in ";".join(_OUR_CELLS.findall(value)).split(";"):
            name, equals, text = (unquote(part.strip()) for part in entry.partition("="))
            before = self.noted.get(name, NotedCell(tag, "")).text
            if before and text and before != text:
                self.contradicted = name
            if equals and not before:
                self.noted[name] = NotedCell(tag, text)

    def votes(self) -> set[str]:
        """What ASReview, Rayyan's reviewers and notes of one word say: "" for undecided."""
        votes = set()
        for note in self.fields.get(NOTE, ()):
            if "ASReview_" in note:
                votes.update(_ASREVIEW.findall(note))
            if "RAYYAN-" in note:
                votes.update(_RAYYAN_VOTE.findall(" ".join(_RAYYAN.findall(note))))
            if (word := _PARAGRAPH.sub("", note).strip().casefold()) in _DECISIONS:
                votes.add(word)
        # A record that ASReview has not seen may have been decided elsewhere.
        votes = votes - {"not_seen"} or votes
        return {_DECISIONS.get(vote.casefold(), "") for vote in votes}

    def decision(self) -> str:
        """`relevant` or `irrelevant`, if all the votes agree."""
        votes = self.votes()
        return votes.pop() if len(votes) == 1 else ""

    def uses_asreview(self) -> bool:
        return _ASREVIEW.search(self.text) is not None

    def tag_cell(self, tag: str) -> str:
        """All the values of a tag, on one line."""
        values = self.fields.get(tag)
        if not values:
            return ""
        if tag == NOTE:
            values = [_ASREVIEW.sub("", _PARAGRAPH.sub(" ", value)) for value in values]
        elif tag == KEYWORD:  # EndNote gives each a line, and only the first a tag
            values = "\n".join(values).splitlines()
        return "; ".join(filter(None, map(_on_one_line, values)))

    def text_cell(self, name: str) -> str:
        """The title or the abstract."""
        for tag in TEXT_TAGS[name]:
            if text := _on_one_line(" ".join(self.fields.get(tag, ()))):
                return text
        return ""

    def noted_cell(self, name: str) -> str:
        """One of our cells. A label that we were not given may be another program's."""
        text = self.noted[name].text if name in self.noted else ""
        if name == LABEL and not text:
            return self.decision()
        return "" if text == CLEARED else text


def searchable(text: str) -> str:
    """The text with a line feed before every line, so that each position is one further on.

    Patterns that start with one character are found several times as fast as those with a choice.
    """
    return "\n" + (_LONE_RETURN.sub("\n", text) if "\r" in text else text)


def _field_start(text: str) -> re.Pattern[str]:
    """One space after a tag will do only if `TY` has one, as abstracts have lines like `CI - `."""
    return _LOOSE_FIELD_START if text.startswith("TY -") else _FIELD_START


def _on_one_line(value: str) -> str:
    value = value.strip()
    return " ".join(value.split()) if "\n" in value or "\r" in value else value


def _without_ours(value: str) -> str:
    """What else a field holds, as programs join notes; "" if that is nothing."""
    rest = _OUR_CELLS.sub("", value)
    return rest if _PARAGRAPH.sub("", rest).strip(" \t\r\n|;") else ""


def _raw_fields(text: str) -> Iterable[tuple[str, str, str]]:
    """Each field's tag, its text up to the value, and its value with its line end."""
    starts = list(_field_start(text).finditer(searchable(text)))
    ends = [start.start() for start in starts[1:]] + [len(text)]
    for start, end in zip(starts, ends, strict=True):
        yield start[1], text[start.start() : start.end() - 1], text[start.end() - 1 : end]


def without_noted(text: str) -> str:
    """The record without our cells."""
    if not _OUR_CELLS.search(text):
        return text
    kept = []
    for _, start, value in _raw_fields(text):
        if rest := _without_ours(value) if _OUR_CELLS.search(value) else value:
            kept.append(start + rest)
    return "".join(kept)


def with_field(text: str, tags: tuple[str, ...], values: list[str], newline: str) -> str:
    """The record with these values in place of those that it had under these tags."""
    fields = [(tag, start + old) for tag, start, old in _raw_fields(text)]
    place = next((i for i, (tag, _) in enumerate(fields) if tag in tags), len(fields))
    kept = [field for tag, field in fields if tag not in tags]
    kept[place:place] = [f"{tags[0]}  - {_on_one_line(value)}{newline}" for value in values]
    return "".join(kept)


def with_asreview_label(text: str, label: str, newline: str) -> str:
    """The record with the label as ASReview writes it. It knows only two classes."""
    note = "ASReview_" + (label if label in ("relevant", "irrelevant") else "not_seen")
    changed, count = _ASREVIEW.subn(note, text)
    return changed if count else f"{text}{NOTE}  - {note}{newline}"


def noted_lines(cells: Mapping[str, NotedCell], newline: str) -> str:
    """Our cells, in their order: a keyword for each, or a note for several."""
    lines = []
    for are_keywords, run in groupby(cells.items(), key=lambda item: item[1].tag == KEYWORD):
        entries = [f"{_escaped(name)}={_escaped(cell.text)}" for name, cell in run]
        for text in entries if are_keywords else ["; ".join(entries)]:
            lines.append(f"{KEYWORD if are_keywords else NOTE}  - [neurochaos: {text}]{newline}")
    return "".join(lines)


def _escaped(text: str) -> str:
    return _UNSAFE.sub(lambda match: quote(match[0]), text)
