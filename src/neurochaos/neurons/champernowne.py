"""AutochaosNet's neuron (Henry and Nagaraj, arXiv 2508.01478), which has no parameters.

Its orbit is the decimal shift map's, from Champernowne's constant 0.123456789101112...
"""

from functools import cache

import numpy as np

from neurochaos.neurons.firing import Firing
from neurochaos.neurons.thousandths import STARTS

_LAST_NUMBER = 499  # after which the authors cut the constant short
_RATE_THRESHOLD = 0.5


@cache
def champernowne_neuron() -> Firing:
    """The orbit, and the length of the trace for each value of a stimulus's first 3 decimals."""
    # The authors' firing time bound: roughly where the number n stands among the digits.
    n = np.arange(len(STARTS))
    bound = np.select([n == 0, n < 10, n < 100, n < 1000], [10, n - 1, 2 * n - 11, 3 * n - 111])
    times = np.maximum(bound, 1)
    # Each point is read from the digits, as a float would run out of them after 17 shifts.
    digits = "".join(map(str, range(1, _LAST_NUMBER + 1)))
    orbit = np.array([float(f"0.{digits[shift:]}") for shift in range(times.max())])
    return Firing(orbit, STARTS, times, _RATE_THRESHOLD)
