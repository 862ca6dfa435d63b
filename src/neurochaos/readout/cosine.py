"""Rows at unit length, whose inner products are cosines."""

import numpy as np


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """The rows at unit length. A row of zeros stays zero."""
    return vectors / lengths(vectors)[..., None]


def lengths(vectors: np.ndarray) -> np.ndarray:
    """The length of each row, or 1 for a row of zeros, which then has cosine 0 with all."""
    length = np.sqrt(np.vecdot(vectors, vectors))
    return np.where(length > 0, length, 1)
