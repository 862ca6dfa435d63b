"""Views: runs of input columns, each of which describes a row in one way."""

from collections.abc import Sequence
from dataclasses import dataclass

from neurochaos._utils.blocks import runs
from neurochaos.readout.settings import Settings


@dataclass(frozen=True)
class View:
    """The next ``width`` inputs. ``weight`` is what they count for before any evidence.

    ``class_hint`` and ``tag_hint`` are what they count for when a row is compared with the
    description of a class, or of a tag.
    """

    name: str
    width: int
    settings: Settings
    weight: float = 1.0
    class_hint: float = 0.0
    tag_hint: float = 0.0


def view_columns(views: Sequence[View]) -> list[slice]:
    """The columns of each view among the inputs."""
    return runs(view.width for view in views)
