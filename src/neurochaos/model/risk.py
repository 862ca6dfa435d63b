"""Share an audit's risk among repeats of it, by alpha spending.

The risk is the chance that the accepted rows fall short of the precision. However often the same
answers are audited, the risks of all those audits add up to less than `TOTAL_RISK`.
"""

from collections.abc import Iterable
from math import log

TOTAL_RISK = 0.1
FIRST_RISK = 0.085  # most people audit once, so the first audit gets most of it
FIRST_SIZE = 100


def next_risk(spent: Iterable[float]) -> float:
    """The risk of an audit of answers whose earlier audits had these risks."""
    halves = [min(risk, TOTAL_RISK - FIRST_RISK) / 2 for risk in spent]
    return min(halves, default=FIRST_RISK)


def usual_size(risk: float) -> int:
    """How many rows make an audit with this risk about as strong as a first one."""
    return round(round(FIRST_SIZE * log(risk) / log(FIRST_RISK)), -1)
