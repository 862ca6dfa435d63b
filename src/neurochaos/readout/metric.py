"""Metric learning: a space in which rows of one class lie close together.

A point has two parts. One is the neurons' responses, each input weighted by its F statistic. The
other is the weighted stimuli after a regularised within-class whitening, which removes
correlations that no neuron of a single input can see.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.neurons.population import Population
from neurochaos.readout.geometry import greatest, principal_axes, product

# Pseudo-observations, in which an input tells nothing, that shrink its F statistic.
_PRIOR_ROWS = 6.0
_LEAST_RELEVANCE = 1.5
_RELEVANCE_POWER = 1.4
_STIMULUS_SHARE = 0.6
_SHRINKAGE = 0.7
# A spread of stimuli that spans only a few steps of the population's response.
_STEP = 0.02
_FEWEST_INPUTS, _MOST_INPUTS, _NEARLY_ALL = 64, 1024, 0.75
_BLOCK_VALUES, _CACHED_VALUES = 1_000_000, 250_000


@dataclass(frozen=True, eq=False)
class Metric:
    """Centres and gains for the responses to some ``inputs`` and then for their stimuli.

    The stimuli lose the share ``shrink`` along each of the ``axes``. Without a ``population``, a
    response is the stimulus itself.
    """

    inputs: np.ndarray
    population: Population | None
    centre: np.ndarray
    gain: np.ndarray
    axes: np.ndarray
    shrink: np.ndarray
    importances: np.ndarray

    def place(self, stimuli: np.ndarray, memo: dict[bytes, np.ndarray] | None = None) -> np.ndarray:
        """Rows as points. Metrics that place the same rows can share their responses in a memo."""
        if memo is None:
            points = _features(stimuli, self.inputs, self.population)
            points -= self.centre
        else:
            key = self.inputs.tobytes()
            if key not in memo:
                memo[key] = _features(stimuli, self.inputs, self.population)
            points = memo[key] - self.centre
        return self._stretch(points)

    def _stretch(self, points: np.ndarray) -> np.ndarray:
        """Turn centred features into points, in place."""
        points *= self.gain
        if len(self.axes):
            last = points[:, -len(self.inputs) :]
            last -= product(product(last, self.axes.T) * self.shrink, self.axes)
        return points


def learn_metric(
    stimuli: np.ndarray,
    columns: slice,
    population: Population | None,
    targets: np.ndarray,
    weight: float,
) -> Metric:
    """Learn from these ``columns`` of the labelled rows, and their class shares (rows, classes).

    The rows' mean squared distance from each other is then ``weight``.
    """
    return learn_and_place(stimuli, columns, population, targets, weight)[0]


def learn_and_place(
    stimuli: np.ndarray,
    columns: slice,
    population: Population | None,
    targets: np.ndarray,
    weight: float,
) -> tuple[Metric, np.ndarray]:
    """``learn_metric``, and the rows as points, for which their responses are at hand."""
    n, n_classes = targets.shape
    targets = targets.astype(stimuli.dtype)
    inputs = columns.start + _select_inputs(stimuli[:, columns], targets)
    width, features = len(inputs), _features(stimuli, inputs, population)
    centre, between, total = _centre_in_place(features, targets)

    n_components = len(total) // width - 1
    response_between, response_total = (
        np.einsum("ij->i", variance[:-width].reshape(width, n_components))
        for variance in (between, total)
    )
    relevance = _relevance(response_between / (response_total + 1e-12), n, n_classes)
    # Rows that share every step have no spread of responses, and rounding must not be magnified.
    of_responses = _unit_weights(relevance, response_total) * (response_total.max() > 1e-12)
    # An input that tells nothing alone can help to cancel another's noise, so it is kept longer.
    of_stimuli = _unit_weights(np.sqrt(relevance), total[-width:])
    axes, shrink, variance_left = _shrinkage(features[:, -width:] * np.sqrt(of_stimuli), targets)

    # The stimuli count as far as there are rows to show how a class varies.
    share = _STIMULUS_SHARE * max(n - n_classes, 0) / n
    # They take over where the rows lie so close that the neurons' steps cannot tell them apart.
    share += (1 - share) * math.exp(-total[-width:].max() / _STEP**2)
    importances = (1 - share) * of_responses * response_total + share * of_stimuli * total[-width:]
    weights = np.concatenate(
        [np.repeat((1 - share) * of_responses, n_components), share / variance_left * of_stimuli]
    )
    gain = np.sqrt(weights * (weight * max(n - 1, 1) / (2 * n))).astype(stimuli.dtype)
    metric = Metric(inputs, population, centre, gain, axes, shrink, weight * importances)
    return metric, metric._stretch(features)


def place(
    metrics: Sequence[Metric], stimuli: np.ndarray, memo: dict[bytes, np.ndarray] | None = None
) -> np.ndarray:
    """Rows as points in the spaces of all the metrics, side by side."""
    parts = [metric.place(stimuli, memo) for metric in metrics]
    return parts[0] if len(parts) == 1 else np.hstack(parts)


def row_weights(targets: np.ndarray) -> np.ndarray:
    """Weights with mean 1 that give every class the same total."""
    return targets @ (len(targets) / targets.shape[1] / targets.sum(axis=0))


def _features(stimuli: np.ndarray, inputs: np.ndarray, population: Population | None) -> np.ndarray:
    """Each row's responses to these inputs, then their stimuli."""
    is_one_run = inputs[-1] - inputs[0] < len(inputs)
    stimuli = stimuli[:, inputs[0] : inputs[-1] + 1] if is_one_run else stimuli.take(inputs, axis=1)
    responses = stimuli if population is None else population.respond(stimuli)
    responses = responses.reshape(len(stimuli), math.prod(responses.shape[1:]))
    features = np.empty_like(stimuli, shape=(len(stimuli), responses.shape[1] + len(inputs)))
    return np.concatenate([responses, stimuli], axis=1, out=features)


def _select_inputs(stimuli: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """All the columns, or of very many, those with the greatest Fisher scores."""
    if stimuli.shape[1] <= _MOST_INPUTS:
        return np.arange(stimuli.shape[1])
    (n, n_classes), most = targets.shape, _MOST_INPUTS
    blocks = row_blocks(stimuli.shape[1], n, _CACHED_VALUES)  # of columns
    parts = [_centre_in_place(stimuli[:, block].copy(), targets) for block in blocks]
    _, between, total = np.hstack(parts)
    # At one row a class, the last term leaves the columns with the widest gaps.
    ratios = between / (total - between + total.mean() / n + 1e-30)
    if n >= stimuli.shape[1]:
        # So many rows show which columns tell more than chance could. A few may tell nearly all.
        told, tries = n * ratios - (n_classes - 1), math.log(stimuli.shape[1])
        is_sure = told > 2 * tries + 2 * math.sqrt((n_classes - 1) * tries)
        if is_sure.any() and told[is_sure].sum() > _NEARLY_ALL * told.sum():
            most = min(max(2 * int(is_sure.sum()), _FEWEST_INPUTS), most)
    return greatest(ratios, most)


def _centre_in_place(rows: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each column's mean, its variance between classes, and in all, with the classes equal."""
    means = _class_means(rows, targets)
    centre = means.mean(axis=0)
    rows -= centre
    weights = row_weights(targets) / len(rows)
    blocks = row_blocks(len(rows), rows.shape[1], _BLOCK_VALUES)
    total = np.sum([weights[block] @ np.square(rows[block]) for block in blocks], axis=0)
    return centre, np.minimum(means.var(axis=0), total), total


def _relevance(explained: np.ndarray, n: int, n_classes: int) -> np.ndarray:
    """Each input's F statistic, tempered, from the share of its variance that classes explain."""
    between = explained * n / max(n_classes - 1, 1) + _LEAST_RELEVANCE
    within = ((1 - explained) * n + _PRIOR_ROWS) / (max(n - n_classes, 0) + _PRIOR_ROWS)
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
