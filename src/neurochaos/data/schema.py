"""Which columns a model reads, and as what."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from neurochaos._utils.blocks import runs
from neurochaos._utils.wording import listing
from neurochaos.data.cells import Cells


@dataclass(frozen=True)
class Part:
    """The columns of one kind that one encoder reads. `details` is JSON that fixes how."""

    kind: str
    columns: tuple[str, ...]
    details: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """Its column, or its first and its last."""
        return " to ".join(dict.fromkeys([self.columns[0], self.columns[-1]]))


@dataclass(frozen=True)
class Schema:
    """How to read later data as the first was read."""

    parts: tuple[Part, ...]
    columns: tuple[str, ...]  # those of `X` in order, or a file's inputs in order
    label: str = "label"
    width: int | None = None  # how many columns the data had, if they had no names
    empty: tuple[str, ...] = ()  # columns of `X` that get a kind once some row fills them
    complete: bool = False  # whether every cell must be a number, as for the paper's method

    @cached_property
    def inputs(self) -> list[str]:
        """The columns that some part reads."""
        return [name for part in self.parts for name in part.columns]

    @property
    def slices(self) -> list[slice]:
        """Each part's columns among `inputs`."""
        return runs(len(part.columns) for part in self.parts)

    def locate(self, cells: Cells) -> list[list[int]]:
        """For each part, where its columns stand among these cells."""
        if len(self.parts) == 1 and self.inputs == cells.names and len(cells.names) in self.widths:
            return [list(range(len(cells.names)))]  # the usual case, and quick for wide arrays
        found = [list(map(cells.find, part.columns)) for part in self.parts]
        every: list[Any] = [position for positions in found for position in positions]
        if None in every and self.width and "0" in self.columns:
            raise ValueError(
                "The model learned from data without column names, so files cannot be matched to "
                "it: fit it on a data frame, or make it with `neurochaos label --save`."
            )
        if None in every:
            lacking = (repr(n) for n, at in zip(self.inputs, every, strict=True) if at is None)
            raise ValueError(
                f"{cells.origin} lacks {listing(lacking)}, which the model needs; its columns "
                f"are {listing(cells.names)}."
            )
        if len(set(every)) < len(every):
            raise ValueError(
                f"{cells.origin} has one column for two of the model's: check its names."
            )
        if self.width and not cells.has_header and len(cells.names) not in self.widths:
            raise ValueError(
                f"{cells.origin} has no header and {len(cells.names)} columns, where the model's "
                f"file had {self.width}: give it the same columns in the same order."
            )
        return found  # type: ignore[return-value]

    @property
    def widths(self) -> set[int]:
        """How many columns later data without names may have. A last label column may be absent."""
        widths = {len(self.columns)} if self.width is None else {self.width}
        return widths | {width - 1 for width in widths if self.label == f"column_{width}"}
