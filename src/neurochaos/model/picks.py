"""Active learning: k-medoids of the unlabelled rows, weighted as in margin sampling."""

from numbers import Integral

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.dataset import Dataset
from neurochaos.data.tags import Tags
from neurochaos.model.answers import Answers
from neurochaos.model.held_out import margins
from neurochaos.model.learning import Learner
from neurochaos.model.tag_picks import tag_weights
from neurochaos.neurons.population import default_population
from neurochaos.readout.geometry import squared_distances

MAX_PICKS = 1000
_CANDIDATES = 2000
_SWAP_ROUNDS = 3
_FOCUS = 0.1  # the part of the rows, by least margin, over which a row's weight falls e-fold
_COVER = 0.03  # the weight that every row keeps, so that a class with no label is still found


def pick(learner: Learner, examples: Dataset, n: int, answers: Answers | None = None) -> np.ndarray:
    """The positions of the `n` unlabelled examples that are most worth labelling.

    `examples` are the learner's rows, with the labels so far. The picks stand for the rows that
    are far from every label, and once there is a model, above all for those that it is unsure
    of. That model's `answers` for the examples save learning it again.
    """
    if not isinstance(n, Integral) or not 1 <= n <= MAX_PICKS:
        raise ValueError(f"n must be a whole number from 1 to {MAX_PICKS:,}; got {n!r}.")
    taken = np.unique(learner.numbers[examples.labels.given])
    free = np.delete(np.arange(len(learner.pool)), taken)
    if len(free) <= n:
        return learner.firsts[free]
    taken, free = taken[spaced(len(taken), _CANDIDATES)], free[spaced(len(free), _CANDIDATES)]
    weights = np.ones(len(free))
    if isinstance(examples.labels, Tags):
        if learner.can_learn(examples):
            answers = answers or learner.answer(learner.learn(examples))
            weights = tag_weights(
                answers.select(learner.firsts[free]), learner.with_every_class(examples).labels
            )
    elif len(examples.labels.classes) > 1:
        answers = answers or learner.answer(learner.learn(examples))
        assert answers.probabilities is not None and answers.shares is not None
        # Estimated shares would steer the picks, which would then bear the estimate out.
        weights = _weights(answers.shares.undo(answers.probabilities[learner.firsts[free]]))
    considered = np.concatenate([taken, free])
    responses = default_population().respond(learner.pool.stimuli[considered])
    chosen = k_medoids(responses.reshape(len(considered), -1), len(taken), n, weights)
    return learner.firsts[considered[chosen]]


def _weights(logits: np.ndarray) -> np.ndarray:
    """More for a row whose two likeliest classes are closer."""
    ranks = np.argsort(np.argsort(margins(logits), kind="stable"))
    return np.exp(-ranks / (_FOCUS * len(ranks))) + _COVER


def k_medoids(points: np.ndarray, n_taken: int, n: int, weights: np.ndarray) -> np.ndarray:
    """`n` more points that, with the first `n_taken`, lie nearest to the rest.

    Each of the rest counts by its weight. As in PAM (Kaufman and Rousseeuw 1990), the picks are
    added greedily, then each is swapped for a better one.
    """
    points, weights = points.astype(np.float32), weights.astype(np.float32)
    free = points[n_taken:]
    costs = np.sqrt(squared_distances(free, free))
    ceiling = np.full(len(free), 2 * costs.max() + 1, dtype=np.float32)
    if n_taken:
        ceiling = np.sqrt(squared_distances(free, points[:n_taken]).min(axis=1))

    # What each point would cost in all, as the next pick. Few points change hands at a time.
    served, totals = np.zeros_like(ceiling), np.zeros(len(free))

    def best_beside(others: list[int]) -> int:
        now = np.minimum(ceiling, costs[others].min(axis=0, initial=np.inf))
        changed = np.flatnonzero(now != served)
        for block in row_blocks(len(changed), len(free)):
            rows = changed[block]
            gains = np.minimum(costs[rows], now[rows, None])
            gains -= np.minimum(costs[rows], served[rows, None])
            totals[:] += weights[rows] @ gains
        served[:] = now
        open_totals = totals.copy()
        open_totals[others] = np.inf
        return int(open_totals.argmin())

    picks: list[int] = []
    for _ in range(n):
        picks.append(best_beside(picks))
    for _ in range(_SWAP_ROUNDS if n <= 100 else 0):
        before = list(picks)
        for position in range(n):
            picks[position] = best_beside(picks[:position] + picks[position + 1 :])
        if picks == before:
            break
    return n_taken + np.array(picks, dtype=np.intp)
