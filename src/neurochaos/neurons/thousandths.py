"""Step functions of a stimulus's first three decimals, whose steps need no search."""

import numpy as np

from neurochaos.neurons.table import ResponseTable


def first_decimals(stimuli: np.ndarray) -> np.ndarray:
    """``trunc(stimulus * 1000)`` in float64, which is how AutochaosNet's authors take them.

    The product is rounded, so the float just below 0.117 may count as 117.
    """
    return np.multiply(stimuli, 1000, out=np.empty(stimuli.shape, np.intp), casting="unsafe")


def _least_stimuli() -> np.ndarray:
    """For each of 0 to 1000, the least float with those decimals. It is a float from n / 1000."""
    decimals = np.arange(1001)
    nearby = np.array(
        [np.nextafter(decimals / 1000, towards) for towards in (0, decimals / 1000, 1)]
    )
    return np.where(first_decimals(nearby) == decimals, nearby, np.inf).min(axis=0)


STARTS = _least_stimuli()


class ThousandthsTable(ResponseTable):
    """The table of one function whose steps begin at `STARTS`."""

    def respond(self, stimuli: np.ndarray) -> np.ndarray:
        # No step is out of range, and "wrap" is the quickest way not to check.
        return self.values.take(first_decimals(stimuli), axis=0, mode="wrap")

    def fill(self, stimuli: np.ndarray, features: np.ndarray) -> None:
        """Write the outputs straight into ``features`` (rows, n_outputs, columns)."""
        steps = first_decimals(stimuli)
        for output, values in enumerate(self.values.T):
            if features[:, output].flags.c_contiguous:
                values.take(steps, mode="wrap", out=features[:, output])
            else:  # where `out` would make NumPy read the empty array first
                features[:, output] = values.take(steps, mode="wrap")
