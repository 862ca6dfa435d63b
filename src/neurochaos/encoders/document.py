"""Documents, which are files of text."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

from neurochaos.data.cells import Cells, objects
from neurochaos.data.dataset import Values
from neurochaos.data.documents import DOCUMENT_ENDINGS, READ_CHARACTERS, read_document
from neurochaos.data.media import holds_files, holds_recordings, read_each
from neurochaos.data.options import Options
from neurochaos.encoders.base import Details, Form, PartCells
from neurochaos.encoders.text.encoder import TextEncoder


@dataclass(frozen=True, eq=False)
class DocumentEncoder(TextEncoder):
    """A column of paths, whose files are learned as a column of their texts would be."""

    keeps = f"the first {READ_CHARACTERS:,} characters of their documents (with any embeddings)"
    shown_as = f"documents, up to their first {READ_CHARACTERS:,} characters"
    form: ClassVar[Form] = "document"  # type: ignore[assignment]
    joins_columns = False

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        named = (at for at in free if holds_files(cells, at, DOCUMENT_ENDINGS))
        return [[at] for at in named if not holds_recordings(cells, at)]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        return TextEncoder.plan(_as_texts(part))

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        texts = _as_texts(part)
        values = TextEncoder.read(texts, details, known)
        part.cells.unread += [replace(u, position=part.positions[0]) for u in texts.cells.unread]
        return values


def _as_texts(part: PartCells) -> PartCells:
    """The part as one column of text, whose `unread` are the files that have none."""
    part.refuse_numbers("documents", "give the paths of their files", stacks_serve=False)
    cells, position = part.cells, part.positions[0]
    name = cells.names[position]
    alone = replace(cells, names=[name], marks=[None], declared=(), unread=[], findings={})
    if (key := ("documents", position)) not in cells.findings:  # `plan` and `read` both need them
        paths = replace(alone, columns=[part.first], unread=[])
        cells.findings[key] = objects(read_each(paths, 0, _read_one, "")), paths.unread
    texts, unread = cells.findings[key]
    return PartCells(replace(alone, columns=[texts], unread=list(unread)), [0], part.options)


def _read_one(item: Any) -> str:
    if not isinstance(item, Path):
        raise ValueError("it is not the path of a document")
    return read_document(item)
