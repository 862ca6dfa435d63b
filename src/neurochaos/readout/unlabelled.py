"""Improve readouts with the unlabelled rows, by label propagation and self-training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurochaos._utils.blocks import run_blocks, spaced
from neurochaos.readout.graph import Graph
from neurochaos.readout.metric import place
from neurochaos.readout.mixture import Mixture, learn_mixture
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout
from neurochaos.readout.softmax import softmax

# With more labels than this a graph adds little, and its cost is not linear.
_MOST_LABELS_FOR_A_GRAPH = 5000
_SHARPNESS = 8.0
_MIXTURE_ROWS = 1500


def pool_reach(n_unlabelled: int, n_labelled: int, n_classes: int) -> float:
    """From 0 to 1, what a graph can add: less as labels grow, and nothing for tiny classes."""
    if n_labelled > _MOST_LABELS_FOR_A_GRAPH:
        return 0.0
    density = np.clip(np.log(max(n_unlabelled, 1) / (5 * n_classes)) / np.log(4), 0, 1)
    return float(density * np.sqrt(n_classes / n_labelled))


def learn_from_pool(
    readouts: list[Readout],
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    subsets: list[np.ndarray],
    reach: float,
) -> Iterator[Readout]:
    """Improve each readout, using only the subset of the labelled rows that it learned from."""
    all_scores = _label_scores(readouts, pool)
    # Readouts that weigh the views alike have one graph, and cross it more quickly together.
    is_one_graph = all(np.array_equal(other.weights, readouts[0].weights) for other in readouts)
    numbers = list(range(len(readouts)))
    for together in [numbers] if is_one_graph else [[number] for number in numbers]:
        graph = pool.graph(readouts[together[0]].weights, targets.shape[1])
        potentials = graph.potentials(labelled, targets, [subsets[i] for i in together])
        for i, potential in zip(together, potentials.swapaxes(0, 1), strict=True):
            rows, known = labelled[subsets[i]], targets[subsets[i]]
            yield _improve(readouts[i], pool, graph, rows, known, all_scores[i], potential, reach)


def _label_scores(readouts: list[Readout], pool: Pool) -> np.ndarray:
    """The scores (readouts, rows, classes) that the labels give the whole pool."""
    n_classes = len(readouts[0].ridge.intercept)
    all_scores = np.empty((len(readouts), len(pool), n_classes), dtype=np.float32)

    def score(rows: slice) -> None:
        stimuli, memo = pool.stimuli[rows], dict[bytes, np.ndarray]()
        for scores, readout in zip(all_scores, readouts, strict=True):
            scores[rows] = readout.ridge_scores(stimuli, place(readout.metrics, stimuli, memo))

    run_blocks(score, len(pool), readouts[-1].width, SCORING_VALUES)
    return all_scores


def _improve(
    readout: Readout,
    pool: Pool,
    graph: Graph,
    rows: np.ndarray,
    targets: np.ndarray,
    scores: np.ndarray,
    potential: np.ndarray,
    reach: float,
) -> Readout:
    """``scores`` and ``potential`` are what the labelled ``rows`` say of all rows of the pool."""
    settings, solver = readout.settings, pool.solver(targets.shape[1])
    pool_share = settings.pool_odds * reach / (1 + settings.pool_odds * reach)
    offset = settings.balance * pool_share * scores.mean(axis=0)
    scores = scores - offset

    def pseudo_labels(evidence: np.ndarray) -> np.ndarray:
        """Class shares that are nearly 0 or 1, except where classes are close."""
        if settings.balance:
            evidence = evidence / (evidence.std(axis=0) + 1e-30) ** settings.balance
        shares = softmax((_SHARPNESS * _unit_spread(evidence)).astype(np.float32))
        shares[rows] = targets
        return shares

    def blended(coefficients: np.ndarray) -> np.ndarray:
        return scores + pool_share * (solver.fitted(coefficients) - scores)

    graph_weight = settings.graph_weight * np.sqrt(targets.shape[1] / len(targets))
    shares = pseudo_labels(_unit_spread(scores) + graph_weight * _unit_spread(potential))
    for _ in range(settings.smoothing):
        shares = graph.step(shares)
        shares[rows] = targets
    coefficients = solver.solve(readout.weights, shares)
    for _ in range(settings.self_training):
        coefficients = solver.solve(readout.weights, pseudo_labels(blended(coefficients)))
    mixture = None
    if settings.mixture_odds:
        shares, odds = pseudo_labels(blended(coefficients)), settings.mixture_odds * pool_share
        mixture = _mixture(pool, readout.weights, rows, shares, odds)
    return replace(
        readout,
        ridge=replace(readout.ridge, intercept=readout.ridge.intercept - offset),
        pool_ridge=solver.ridge(readout.weights, coefficients),
        pool_share=pool_share,
        mixture=mixture,
    )


def _mixture(
    pool: Pool, weights: np.ndarray, rows: np.ndarray, shares: np.ndarray, odds: float
) -> Mixture | None:
    """A Gaussian mixture in the view with the greatest weighted prior odds of one."""
    view = int(np.argmax(weights * [view.settings.mixture_odds for view in pool.views]))
    others = np.delete(np.arange(len(pool)), rows)
    sample = np.concatenate([rows, others[spaced(len(others), _MIXTURE_ROWS)]])
    points = pool.points[view][sample]
    return learn_mixture(pool.projections[view], points, shares[sample], len(rows), odds)


def _unit_spread(scores: np.ndarray) -> np.ndarray:
    """The scores, scaled so that the mean square length of a row is 1."""
    return scores / (np.sqrt(np.vdot(scores, scores) / len(scores)) + 1e-30)
