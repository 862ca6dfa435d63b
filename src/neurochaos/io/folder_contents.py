"""Which of a folder's files are its data, and of what type.

Recordings and documents may be notes, so each counts as 0.4 of a file, or not at all if an image or
a sound has its name. These are never data: a README or licence in the top folder, our own outputs
and reports, Word's lock files, and the `NAME_files` folder of a saved web page.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from posixpath import splitext
from typing import Any

from neurochaos._utils.wording import listing
from neurochaos.data.documents import DOCUMENT_ENDINGS
from neurochaos.data.images import IMAGE_ENDINGS
from neurochaos.data.media import are_recordings
from neurochaos.data.sounds import SOUND_ENDINGS
from neurochaos.io.formats.endings import DELIMITED, format_of_name
from neurochaos.io.recordings import RECORDING_ENDINGS, read_recording


@dataclass(frozen=True)
class FileType:
    """Files that a folder may hold. `as_cell` makes the cell that the kinds get for one."""

    noun: str
    endings: tuple[str, ...]
    as_cell: Callable[[Path], Any] = Path
    may_be_notes: bool = False  # whether such files also lie beside images and sounds


_NOTE_WEIGHT = 0.4  # what a file that may be notes counts for
_RECORDING = FileType("recording", RECORDING_ENDINGS, read_recording, may_be_notes=True)
# A folder holds the type of which it has most files.
FILE_TYPES = [
    FileType("image", IMAGE_ENDINGS),
    FileType("sound", SOUND_ENDINGS),
    _RECORDING,
    FileType("document", DOCUMENT_ENDINGS, may_be_notes=True),
]
FILE_ENDINGS = tuple(ending for file_type in FILE_TYPES for ending in file_type.endings)

_ABOUT_THE_FOLDER = re.compile(r"(?i)(read_?me|licen[cs]e|copying)(\.\w+)?")
_WORD_LOCK = re.compile(r"(^|/)~\$[^/]*$")  # Word keeps one beside each open document
_PAGE_ASSETS = re.compile(r"(.+?)(_files|_fichiers|_archivos|-Dateien|\.fld)/")
# Our outputs may have any name, so they are known by how they start: the answers, and the report.
_OUR_OUTPUT = re.compile(
    rb'(\xef\xbb\xbf)?"?path"?[,;\t]"?label\b|(?s:.*)<meta name="generator" content="neurochaos'
)
_OUTPUT_ENDINGS = (*RECORDING_ENDINGS, ".txt", ".html", ".htm")


def choose_files(folder: Path, names: list[str]) -> tuple[FileType, list[str]]:
    """The type of the folder's data, and those of the `names` that are that data."""
    pages = {splitext(name)[0] for name in names if _ending(name) in (".html", ".htm")}
    candidates = [name for name in names if _may_be_data(folder, name, pages)]
    by_ending = defaultdict(list)
    for name in candidates:
        by_ending[_ending(name)].append(name)
    types = {ending: _type_of(folder, ending, group) for ending, group in by_ending.items()}
    by_type = {t: [name for name in candidates if types[_ending(name)] is t] for t in FILE_TYPES}
    by_type[_RECORDING] = _without_copies(by_type[_RECORDING])
    media = {splitext(n)[0] for one in FILE_TYPES if not one.may_be_notes for n in by_type[one]}

    def count(one: FileType) -> float:
        if not one.may_be_notes:
            return len(by_type[one])
        # A file that is named after an image or a sound, as a transcript is, is surely notes.
        return _NOTE_WEIGHT * sum(splitext(name)[0] not in media for name in by_type[one])

    file_type = max(by_type, key=count)
    if not by_type[file_type]:
        *nouns, last = (f"{one.noun}s" for one in FILE_TYPES)
        found = f"it has only {describe_endings(names)}" if names else "it has no files"
        raise ValueError(f"{folder} holds no {', '.join(nouns)} or {last} that we read: {found}.")
    return file_type, by_type[file_type]


def describe_endings(names: Collection[str]) -> str:
    """Such as `12 .doc, 1 .xml`."""
    counts = Counter(_ending(name) or "with no ending" for name in names)
    return listing([f"{count:,} {ending}" for ending, count in counts.most_common()], 10)


def _ending(name: str) -> str:
    """A number, as in `scan.001`, is none."""
    ending = splitext(name)[1].lower()
    return "" if ending[1:].isdecimal() else ending


def _may_be_data(folder: Path, name: str, pages: Collection[str]) -> bool:
    """`pages` are the saved web pages, whose pictures and frames a browser puts in a folder."""
    if _ABOUT_THE_FOLDER.fullmatch(name) or _WORD_LOCK.search(name):
        return False
    if pages and (assets := _PAGE_ASSETS.match(name)) and assets[1] in pages:
        return False
    if _ending(name) in _OUTPUT_ENDINGS and (folder / name).is_file():
        with suppress(OSError), (folder / name).open("rb") as file:  # reading it will say why
            return not _OUR_OUTPUT.match(file.read(512))
    return True


def _type_of(folder: Path, ending: str, names: list[str]) -> FileType | None:
    """Instruments use `.txt` and endings of their own, so there the content decides."""
    named = next((one for one in FILE_TYPES if ending in one.endings), None)
    may_be_measured = format_of_name(Path(f"name{ending}")) in (None, DELIMITED)
    if may_be_measured and named is not _RECORDING and are_recordings([folder / n for n in names]):
        return _RECORDING
    return named


def _without_copies(names: list[str]) -> list[str]:
    """A file such as `run1.dat` beside `run1.csv` is a copy of it, or its settings."""
    tables = {splitext(name)[0] for name in names if _ending(name) in RECORDING_ENDINGS}
    return [n for n in names if _ending(n) in RECORDING_ENDINGS or splitext(n)[0] not in tables]
