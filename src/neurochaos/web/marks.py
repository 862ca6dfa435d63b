"""The colour and the shape that stand for each class."""

from dataclasses import dataclass

_N_COLOURS = 10  # shared.css names them
# SVG paths, each from the middle of a shape: a disc, a square, a triangle, a diamond, a wedge.
_SHAPES = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5l5 8.5h-10z",
    "m0-5l5 5-5 5-5-5z",
    "m0 5l5-8.5h-10z",
)


@dataclass(frozen=True)
class Mark:
    colour: str  # a CSS class
    shape: str


NO_CLASS = Mark("no-class", _SHAPES[0])


def mark_of(slot: int) -> Mark:
    """The mark of the class in this slot. The first 50 all differ."""
    turn, colour = divmod(slot, _N_COLOURS)
    return Mark(f"colour-{colour}", _SHAPES[(slot + turn) % len(_SHAPES)])
