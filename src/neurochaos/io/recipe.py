"""What passes between a user's data and a model."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields
from hashlib import blake2b
from typing import Any

import numpy as np

from neurochaos.io.table import Added, Block

# Inputs and their positions in the file -> our columns for them, by kind.
Answer = Callable[[Any, np.ndarray], Added]
# Passes blocks on, so that a command can show how far they have come.
Track = Callable[[Iterable[Block], str], Iterable[Block]]


def untracked(blocks: Iterable[Block], description: str) -> Iterable[Block]:
    """The `Track` that shows nothing."""
    return blocks


@dataclass
class Recipe:
    """How to read later files as the first one was read. A model file keeps it."""

    label: str = "label"
    inputs: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)  # those inputs that are not numbers
    units: dict[str, str] = field(default_factory=dict)
    width: int | None = None  # of a table whose columns have no names but their places
    complete: bool = False  # whether the model needs every cell to be a number
    literal: bool = False  # whether the model knows categories as a program spelled them
    image_size: list[int] | None = None  # width and height
    colour: bool = False
    taught: dict[str, str] = field(default_factory=dict)  # row digest: class, if no rows are kept

    def to_about(self) -> dict[str, Any]:
        """As a model file keeps it."""
        return asdict(self)

    @classmethod
    def from_about(cls, about: dict[str, Any]) -> "Recipe":
        """From a model file, passing over what a later release may have added."""
        return cls(**{f.name: about[f.name] for f in fields(cls) if f.name in about})

    @classmethod
    def from_model(cls, model: Any) -> "Recipe":
        """For a model that was fitted and saved in Python."""
        rows: Any = model.examples_.rows if hasattr(model, "examples_") else None
        if hasattr(rows, "pixels") and rows.pixels.shape[3] in (1, 3) and rows.pixels.max() > 1:
            _, height, width, channels = rows.pixels.shape
            return cls(image_size=[width, height], colour=channels == 3)
        if not hasattr(model, "feature_names_in_"):
            raise ValueError(
                "Files cannot be matched to this model: fit it on a data frame with named "
                "columns or on 8-bit images, or make it with `neurochaos label --save`."
            )
        names = model.feature_names_in_
        categories = [] if rows is None else names[rows.is_text].tolist()
        return cls("label", names.tolist(), categories, complete=rows is None, literal=True)


@dataclass(frozen=True)
class Choices:
    """What the user says about the columns."""

    label: str | None = None
    ignore: Sequence[str] = ()
    use: Sequence[str] = ()
    group: str | None = None
    unlabelled: Sequence[str] = ()  # texts that stand for no label
    known: Sequence[str] = ()  # the classes of a model that is being taught
    may_be_new: bool = False  # whether the label column may be empty or absent
    complete: bool = False


@dataclass
class Examples:
    """The rows to learn from."""

    X: Any  # a data frame or a stack of images
    y: np.ndarray  # None where there is no label
    groups: np.ndarray | None
    rows: np.ndarray  # positions in the file, which may hold more
    places: list[str]  # how the user finds each row
    recipe: Recipe
    notes: list[str]  # what was read, in sentences
    problems: list[str]  # and what was not; writing finds these again, for the whole file

    @property
    def labelled(self) -> np.ndarray:
        """Which rows have a label."""
        return np.array([label is not None for label in self.y], dtype=bool)

    def digests(self) -> list[str]:
        """A digest of the numbers in each labelled row."""
        rows = np.ascontiguousarray(self.X[self.labelled], dtype=float)
        return [blake2b(row.tobytes(), digest_size=12).hexdigest() for row in rows]
