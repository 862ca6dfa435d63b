"""The published features of a trace. Each depends on the firing time alone."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from neurochaos.neurons.firing import Firing


def _total(per_point: np.ndarray, firing: Firing) -> np.ndarray:
    return np.concatenate([[0.0], per_point.cumsum()])[firing.times]


def _time(firing: Firing) -> np.ndarray:
    return firing.times.astype(np.float64)


def _rate(firing: Firing) -> np.ndarray:
    return _total(firing.orbit > firing.b, firing) / np.maximum(firing.times, 1)


def _energy(firing: Firing) -> np.ndarray:
    return _total(firing.orbit**2, firing)


def _entropy(firing: Firing) -> np.ndarray:
    rate = _rate(firing)
    shares = np.array([rate, 1 - rate])
    return np.abs((shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=0))


def _mean(firing: Firing) -> np.ndarray:
    return _total(firing.orbit, firing) / np.maximum(firing.times, 1)


FEATURES: dict[str, Callable[[Firing], np.ndarray]] = {
    "rate": _rate,
    "energy": _energy,
    "time": _time,
    "entropy": _entropy,
    "mean": _mean,
}


def check_features(
    features: str | Iterable[str], known: Sequence[str] = tuple(FEATURES)
) -> tuple[str, ...]:
    """The names as a tuple, or an error if one is unknown or repeated."""
    several = isinstance(features, Iterable) and not isinstance(features, str)
    names = tuple(map(str, features)) if several else (str(features),)
    if not names or len(set(names)) < len(names) or not set(names) <= set(known):
        raise ValueError(
            f"features must name one or more of {list(known)}, each once; got {features!r}."
        )
    return names


def step_features(firing: Firing, names: Sequence[str]) -> np.ndarray:
    """The features on each step of a neuron, with shape (n_steps, n_features)."""
    return np.array([FEATURES[name](firing) for name in names]).T
