"""A space in which rows of one class lie close together.

A point has two parts. One is the neurons' responses, each input weighted by how well it
tells the classes apart. The other is the weighted stimuli, shrunk along the directions in which
rows of one class differ, which no neuron of a single input can see.
"""

from dataclasses import dataclass

import numpy as np

from neurochaos.neurons.population import Population
from neurochaos.readout.geometry import principal_axes

# Imagined rows, in which an input tells nothing, that temper what a few real ones say.
_PRIOR_ROWS = 6.0
_LEAST_RELEVANCE = 1.5
_RELEVANCE_POWER = 1.4
_STIMULUS_SHARE = 0.6
_SHRINKAGE = 0.7


@dataclass(frozen=True, eq=False)
class Metric:
    """Centres and gains for the responses and then the stimuli, and the shrinkage of the latter."""

    centre: np.ndarray
    gain: np.ndarray
    axes: np.ndarray
    shrink: np.ndarray
    # Each input's share of the variance of the responses, once they are weighted.
    importances: np.ndarray

    def place(self, features: np.ndarray) -> np.ndarray:
        """Rows of responses and stimuli as points. Labelled ones are about 1 apart."""
        points = features - self.centre
        points *= self.gain
        if len(self.axes):
            stimuli = points[:, -self.axes.shape[1] :]
            stimuli -= (stimuli @ self.axes.T * self.shrink) @ self.axes
        return points


def features_of(stimuli: np.ndarray, population: Population | None) -> np.ndarray:
    """Each row's responses, then its stimuli. Without neurons, a response is the stimulus."""
    responses = stimuli if population is None else population.respond(stimuli)
    return np.hstack([responses.reshape(len(stimuli), -1), stimuli])


def learn_metric(features: np.ndarray, targets: np.ndarray, width: int, weight: float) -> Metric:
    """Learn from the ``features_of`` rows of ``width`` inputs, and their class shares (n, k)."""
    n, n_classes = targets.shape
    targets = targets.astype(features.dtype)
    means = _class_means(features, targets)
    centre = means.mean(axis=0)
    centred = features - centre
    stimuli = centred[:, -width:].copy()
    total = row_weights(targets) @ np.square(centred, out=centred) / n
    between = np.minimum(means.var(axis=0), total)

    n_components = len(total) // width - 1
    own_between, own_total = (
        np.einsum("ij->i", variance[:-width].reshape(width, n_components))
        for variance in (between, total)
    )
    relevance = _relevance(own_between / (own_total + 1e-12), n, n_classes)
    of_inputs = _unit_weights(relevance, own_total)
    of_responses = np.repeat(of_inputs, n_components)
    # An input that tells nothing alone can help to cancel another's noise, so it is kept longer.
    of_stimuli = _unit_weights(np.sqrt(relevance), total[-width:])
    stimuli *= np.sqrt(of_stimuli)
    axes, shrink, variance_left = _shrinkage(stimuli, targets)

    # The stimuli count as far as there are rows to show how a class varies.
    share = _STIMULUS_SHARE * max(n - n_classes, 0) / n
    weights = np.concatenate([(1 - share) * of_responses, share / variance_left * of_stimuli])
    gain = np.sqrt(weights * (weight * max(n - 1, 1) / (2 * n)))
    return Metric(centre, gain.astype(features.dtype), axes, shrink, of_inputs * own_total)


def row_weights(targets: np.ndarray) -> np.ndarray:
    """Weights with mean 1 that give every class the same total."""
    return targets @ (len(targets) / targets.shape[1] / targets.sum(axis=0))


def _relevance(explained: np.ndarray, n: int, n_classes: int) -> np.ndarray:
    """Each input's F statistic, tempered, from the share of its variance that classes explain."""
    between = explained * n / max(n_classes - 1, 1) + _LEAST_RELEVANCE
    within = ((1 - explained) * n + _PRIOR_ROWS) / (n - n_classes + _PRIOR_ROWS)
    return (between / np.abs(within)) ** _RELEVANCE_POWER


def _shrinkage(stimuli: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The axes along which classes vary, how far to shrink each, and what is left of variance 1."""
    n, n_classes = targets.shape
    variances, axes = principal_axes(stimuli - targets @ _class_means(stimuli, targets))
    # More rows resolve more directions. With one a class there are none.
    floor = _SHRINKAGE * variances.sum() / max(n - n_classes, 1)
    shrink = (1 - np.sqrt(floor / (floor + variances))).astype(stimuli.dtype)
    lost = row_weights(targets) @ (stimuli @ axes.T) ** 2 @ (shrink * (2 - shrink)) / n
    return axes, shrink, max(1 - float(lost), 1e-6)


def _class_means(rows: np.ndarray, targets: np.ndarray) -> np.ndarray:
    return (targets / targets.sum(axis=0)).T @ rows


def _unit_weights(weights: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """The weights, scaled so that the weighted variances sum to 1."""
    return weights / (weights @ variances + 1e-30)
