"""Place points in a square so that neighbours stay together.

As in UMAP (arXiv 1802.03426), each point is drawn to its neighbours and pushed from the others.
"""

import numpy as np

from neurochaos.readout.geometry import neighbours, principal_axes

_DIMENSIONS, _NEIGHBOURS = 30, 15
_STEPS, _PUSHES = 400, 3
_START_SPREAD = 4
_GRAVITY = 0.004  # keeps groups with no link between them from drifting far apart
_SOFTNESS = 0.1  # keeps the push between points that touch from being huge


def lay_out(points: np.ndarray) -> np.ndarray:
    """Two coordinates from 0 to 1 for each of at least two points."""
    rng, n = np.random.default_rng(0), len(points)
    centred = points - points.mean(axis=0)
    main = np.pad(centred @ principal_axes(centred)[1][:_DIMENSIONS].T, [(0, 0), (0, 2)])
    near = neighbours([main], [], int(np.clip(n // 4, 1, _NEIGHBOURS)))[0]
    # A place is a complex number, so that one operation moves both of its coordinates.
    start = _START_SPREAD * (main[:, 0] + 1j * main[:, 1]) / (main[:, 0].std() or 1)
    places = (start + 0.1 * rng.normal(size=n) + 0.1j * rng.normal(size=n)).astype(np.complex64)
    shuffled = rng.permutation(n)
    for step in range(_STEPS):
        rate = 1 - step / _STEPS
        partners = near[:, step % near.shape[1]]
        gaps = places[partners] - places
        pulls = rate * gaps / (1 + np.abs(gaps) ** 2)
        places += pulls - rate * _GRAVITY * places
        np.subtract.at(places, partners, pulls / 2)
        for shift in rng.integers(n, size=_PUSHES):
            gaps = places - places[np.roll(shuffled, shift)]
            squares = np.abs(gaps) ** 2
            places += gaps * (rate / ((_SOFTNESS + squares) * (1 + squares)))
    coordinates = np.column_stack([places.real, places.imag])
    return (coordinates - coordinates.min(axis=0)) / np.ptp(coordinates, axis=0)
