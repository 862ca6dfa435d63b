"""The plot of a search: how many rows were found, against how many were read."""

from dataclasses import dataclass

import numpy as np

from neurochaos.project.search import Standing
from neurochaos.search.log import RANDOM
from neurochaos.search.marks import RELEVANT, UNREAD

_WIDTH, _HEIGHT = 300, 120  # as in search_parts.html


@dataclass(frozen=True)
class Curve:
    """SVG paths: the `steps` of the finds, and a tick for each place where rows were `random`."""

    steps: str
    random: str


def found_curve(standing: Standing) -> Curve:
    """The axes end at the rows read and the rows found so far."""
    marks = standing.log.marks_in_order(standing.marks)
    is_found, ways = (marks == RELEVANT)[marks != UNREAD], standing.log.ways[marks != UNREAD]
    across = np.rint(_WIDTH * np.arange(1, len(ways) + 1) / max(len(ways), 1)).astype(int)
    down = _HEIGHT * (1 - np.cumsum(is_found) / max(is_found.sum(), 1))
    # Of the finds that share a place, the last one counts.
    corners = dict(zip(across[is_found].tolist(), down[is_found].tolist(), strict=True))
    steps = "".join(f"H{x}V{y:.1f}" for x, y in corners.items())
    ticks = "".join(f"M{x} {_HEIGHT}v-7" for x in np.unique(across[ways == RANDOM]).tolist())
    return Curve(f"M0 {_HEIGHT}{steps}H{_WIDTH if len(ways) else 0}", ticks)
