"""Views: runs of input columns, each of which describes a row in one way."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from neurochaos.readout.settings import Settings


@dataclass(frozen=True)
class View:
    """The next ``width`` inputs. ``weight`` is what they count for before any evidence."""

    name: str
    width: int
    settings: Settings
    weight: float = 1.0


def view_columns(views: Sequence[View]) -> list[slice]:
    """The columns of each view among the inputs."""
    edges = accumulate((view.width for view in views), initial=0)
    return [slice(start, stop) for start, stop in pairwise(edges)]
