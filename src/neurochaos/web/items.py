"""Rows as people see them: a text, a document, a picture, a signal, a sound or a list of cells."""

import re
from base64 import b64encode
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos.data.cells import as_text
from neurochaos.data.dataset import Dataset
from neurochaos.data.media import media_items
from neurochaos.data.signals import tick_places, ticks_of
from neurochaos.encoders.kinds import KINDS
from neurochaos.io.table import Block
from neurochaos.project.added_columns import parse_name
from neurochaos.project.project import Project
from neurochaos.web import media
from neurochaos.web.rendering import plain_number
from neurochaos.web.traces import Plot, trace, usual_range

_LONG_DECIMAL = re.compile(r"-?\d+\.\d{7,}")
_DIGITS = 6


@dataclass(frozen=True)
class Piece:
    """A part of the schema that is shown whole, in its encoder's `form`."""

    form: str
    part: int
    name: str

    @property
    def is_text(self) -> bool:
        return self.form in ("text", "document")


@dataclass(frozen=True)
class Field:
    """A cell. For a number, `rank` is the share of its column's numbers that are smaller."""

    name: str
    text: str
    rank: float | None


class Items:
    """The rows of a block, and of the dataset that was read from it."""

    def __init__(self, project: Project, block: Block, dataset: Dataset) -> None:
        self._project, self._source = project, project.source
        self._block, self._dataset = block, dataset
        self._sorted: dict[str, np.ndarray] = {}  # the columns of numbers that have been shown
        self._usual: dict[tuple[int, int], tuple[float, float]] = {}  # by part and channel
        self.pieces: list[Piece] = []
        self._cell_inputs: list[str] = []
        self._numbers: dict[str, np.ndarray] = {}
        for number, part in enumerate(dataset.schema.parts):
            if (form := KINDS[part.kind].form) in ("cells", "numbers"):
                self._cell_inputs += part.columns
            else:
                names = part.columns if form == "text" else [part.name]
                self.pieces += [Piece(form, number, name) for name in names]
            if form == "numbers":
                self._numbers.update(zip(part.columns, self._shown(number).T, strict=True))

    def place(self, row: int) -> str:
        return self._project.place(row, self._block)

    def id_of(self, row: int) -> str:
        return self._project.id_of(row, self._block)

    def has(self, row: int, part: int, forms: Collection[str]) -> bool:
        """Whether there is such a row, and the part has one of these forms."""
        return row < len(self._block) and any(
            p.part == part and p.form in forms for p in self.pieces
        )

    def holding(self, text: str) -> np.ndarray:
        """Which rows have every word of the text, in any case, in what they show or their place."""
        found = np.ones(len(self._block), dtype=bool)
        for word in text.casefold().split():
            found &= [word in line for line in self._lines]
        return found

    @cached_property
    def _lines(self) -> list[str]:
        table = self._source.table
        names = [name for name in table.names if not parse_name(name)[1]]
        cells = [as_text(self._block.columns[table.column(name)]) for name in names]
        cells += [self._shown(piece.part) for piece in self.pieces if piece.form == "document"]
        places = (self._source.place(self._block, row) for row in range(len(self._block)))
        return [" ".join(line).casefold() for line in zip(places, *cells, strict=True)]

    def input_names(self, importances: np.ndarray | None = None) -> list[str]:
        """The inputs that are shown as cells; with a model's `importances`, the main ones first."""
        if importances is None:
            return self._cell_inputs
        weights = dict(zip(self._dataset.schema.inputs, importances.tolist(), strict=True))
        return sorted(self._cell_inputs, key=lambda name: -weights[name])

    def in_file_order(self, names: Sequence[str]) -> list[str]:
        return sorted(names, key=self._source.table.column)

    def other_names(self, row: int, most: int) -> list[str]:
        """Columns that are no inputs, but may help a person, and that the row's place lacks."""
        place = self.place(row)
        return [n for n in self._unused[:most] if f"({n} {self.cell(row, n)})" not in place]

    @cached_property
    def _unused(self) -> list[str]:
        """An earlier run's columns are left out, as they would give a guess away in an audit."""
        schema = self._dataset.schema
        hidden = {*schema.inputs, schema.label}
        return [n for n in self._source.table.names if n not in hidden and not parse_name(n)[1]]

    def cell(self, row: int, name: str) -> str:
        return str(as_text(self._block.columns[self._source.table.column(name)][row : row + 1])[0])

    def text(self, row: int, piece: Piece) -> str:
        """A cell of text, or what was read of the document that the cell names."""
        is_document = piece.form == "document"
        return str(self._shown(piece.part)[row]) if is_document else self.cell(row, piece.name)

    def fields(self, row: int, names: Sequence[str]) -> list[Field]:
        """Cells as the file has them, but for the long decimals of inputs, which are rounded."""
        fields = []
        for name in names:
            text, column = self.cell(row, name), self._numbers.get(name)
            if column is None or np.isnan(column[row]):
                fields.append(Field(name, text, None))
                continue
            if _LONG_DECIMAL.fullmatch(text):
                text = plain_number(column[row], _DIGITS)
            fields.append(Field(name, text, self._rank(name, column[row])))
        return fields

    def _rank(self, name: str, value: float) -> float:
        if name not in self._sorted:
            self._sorted[name] = np.sort(self._numbers[name][~np.isnan(self._numbers[name])])
        ordered = self._sorted[name]
        return (
            (ordered.searchsorted(value) + ordered.searchsorted(value, "right")) / len(ordered) / 2
        )

    def _shown(self, part: int) -> np.ndarray:
        return next(iter(self._dataset.values[part].values()))

    def signal(self, row: int, part: int, most: int) -> Plot:
        """A signal's first `most` channels."""
        series, traces = self._shown(part), []
        for channel, samples in enumerate(series[row][:most]):
            if (part, channel) not in self._usual:
                self._usual[part, channel] = usual_range(self._learned_from(part), channel)
            traces.append(trace(samples, self._usual[part, channel]))
        n_channels, length = series[row].shape
        return Plot(traces, n_channels, length, self._ticks(row, part, length))

    def _learned_from(self, part: int) -> np.ndarray:
        """A part's values in all the project's rows, of which these may be an odd few."""
        return next(iter(self._project.reading.dataset.values[part].values()))

    def _ticks(self, row: int, part: int, length: int) -> list[str]:
        """The names of a run of columns, or a recording's own axis, or else samples' numbers."""
        planned = self._dataset.schema.parts[part]
        if places := planned.details.get("places"):
            return [planned.columns[places[0][at]] for at in tick_places(length)]
        # The values keep no axis, so the recording is read again.
        recording = self._media_item(row, part) if planned.details.get("axes") else None
        if isinstance(recording, np.ndarray) and (ticks := ticks_of(recording)):
            return ["" if np.isnan(tick) else plain_number(tick, _DIGITS) for tick in ticks]
        return [f"{at + 1:,}" for at in tick_places(length)]

    def picture(self, row: int, part: int, side: int) -> bytes:
        """A WebP of a picture, or of a sound's spectrogram."""
        if self.has(row, part, ["sound"]):
            return media.spectrogram_picture(self._shown(part)[row], side)
        return media.picture(self._file(row, part), side)

    def embedded_picture(self, row: int, part: int, side: int) -> str:
        return _embedded("image/webp", lambda: self.picture(row, part, side))

    def sound(self, row: int, part: int) -> bytes:
        return media.wave(self._file(row, part))

    def embedded_sound(self, row: int, part: int) -> str:
        return _embedded("audio/mpeg", lambda: media.excerpt(self._file(row, part)))

    def _file(self, row: int, part: int) -> Path:
        if (path := self._media_item(row, part)) is None:
            raise ValueError(f"{self.place(row)} names no file.")
        return path

    def _media_item(self, row: int, part: int) -> Any:
        schema = self._dataset.schema
        cells = self._source.cells(self._block.take(np.array([row])), schema)
        return media_items(cells, schema.locate(cells)[part][0])[0]


def _embedded(media_type: str, read: Callable[[], bytes]) -> str:
    """An address that holds a file's content, or "" if that cannot be read."""
    try:
        return f"data:{media_type};base64,{b64encode(read()).decode()}"
    except ValueError:
        return ""
