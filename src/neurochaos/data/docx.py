"""The paragraphs of a Word file, parsed only as far as they are asked for."""

import re
import zipfile
import zlib
from collections.abc import Collection, Iterator
from itertools import islice
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

_BODY = re.compile(r"word/document\d*\.xml")
_MARGINS = re.compile(r"word/(footnotes|endnotes|header\d*|footer\d*)\.xml")
_STYLES = "word/styles.xml"
# Tracked deletions, the old place of moved text, and a text box's copy for old programs.
_NOT_SHOWN = {"del", "moveFrom", "Fallback"}
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_MOST_EVENTS, _MOST_STYLE_BYTES = 2_000_000, 1 << 24  # a small archive may unpack to gigabytes


def docx_texts(path: Path) -> Iterator[str]:
    """The body's visible paragraphs, and then those of the notes, headers and footers."""
    with path.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise ValueError("it is locked with a password, or is an old .doc file")
        try:
            with zipfile.ZipFile(file) as archive:
                names, hidden_styles = archive.namelist(), _hidden_styles(archive)
                if not (bodies := list(filter(_BODY.fullmatch, names))):
                    raise ValueError("it is an archive, but not a Word file")
                for name in [bodies[0], *sorted(filter(_MARGINS.fullmatch, names))]:
                    with archive.open(name) as xml:
                        yield from _paragraphs(xml, hidden_styles)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ElementTree.ParseError):
            raise ValueError("it is damaged, or not a Word file") from None


def _paragraphs(xml: IO[bytes], hidden_styles: Collection[str]) -> Iterator[str]:
    pieces: list[str] = []
    n_hiding = 0  # how many of the open elements are not shown
    for event, element in islice(ElementTree.iterparse(xml, ("start", "end")), _MOST_EVENTS):
        name = _name(element.tag)
        if name in _NOT_SHOWN:
            n_hiding += 1 if event == "start" else -1
        elif name == "p" and pieces:  # also at its start, as a text box lies inside a paragraph
            yield "".join(pieces)
            pieces = []
        elif name == "r" and event == "end":
            if not n_hiding and not _is_hidden(element, hidden_styles):
                pieces += map(_text, element)
            element.clear()


def _text(element: ElementTree.Element) -> str:
    name = _name(element.tag)
    return (element.text or "") if name == "t" else _CHARACTERS.get(name, "")


def _is_hidden(element: ElementTree.Element, hidden_styles: Collection[str] = ()) -> bool:
    """Whether a run of text, or a style, has the font effect Hidden."""
    properties = (child for child in element if _name(child.tag) == "rPr")
    values = {_name(one.tag): _attribute(one, "val") for child in properties for one in child}
    if "vanish" in values:
        return values["vanish"] not in ("0", "false", "off")
    return values.get("rStyle") in hidden_styles


def _hidden_styles(archive: zipfile.ZipFile) -> set[str]:
    if _STYLES not in archive.namelist():
        return set()
    with archive.open(_STYLES) as file:
        xml = file.read(_MOST_STYLE_BYTES)
    styles = ElementTree.fromstring(xml) if b"vanish" in xml else ()
    return {_attribute(style, "styleId") for style in styles if _is_hidden(style)}


def _attribute(element: ElementTree.Element, name: str) -> str:
    return next((value for key, value in element.items() if _name(key) == name), "")


def _name(tag: str) -> str:
    """Without its namespace, which differs between strict and ordinary files."""
    return tag.rpartition("}")[2]
