"""Active learning: k-medoids of the unlabelled rows, weighted as in margin sampling."""

from numbers import Integral

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.data.catch_all import catch_all_code
from neurochaos.data.dataset import Dataset
from neurochaos.data.tags import Tags
from neurochaos.model.answers import Answers
from neurochaos.model.held_out import margins
from neurochaos.model.landscape import plain_points, smoothed
from neurochaos.model.learning import Learner
from neurochaos.model.tag_picks import tag_weights
from neurochaos.readout.geometry import squared_distances

MAX_PICKS = 1000
_CANDIDATES = 2000
_SWAP_ROUNDS = 3
_FOCUS = 0.1  # the part of the rows, by least margin, over which a row's weight falls e-fold
_COVER = 0.03  # the weight that every row keeps, so that a class with no label is still found
_HIDDEN = 0.3  # the weight of a row in the catch-all, where such a class would hide
# Classes are still being found up to this many labels for each that is known, and this many more.
_EARLY_A_CLASS, _EARLY = 3, 2
_MOST_FAR = 2
_LEAD = 3  # with this many more labels than any other, a class has had most of them
_FAR_APART = 8  # times the median squared distance to the nearest label


def pick(learner: Learner, examples: Dataset, n: int, answers: Answers | None = None) -> np.ndarray:
    """The positions of the `n` unlabelled examples that are most worth labelling.

    `examples` are the learner's rows, with the labels so far. The picks stand for the rows that
    are far from every label, and once there is a model, above all for those that it is unsure
    of. That model's `answers` for the examples save learning it again. While there are few labels,
    up to two picks go to outlying rows, where rare classes are.
    """
    if not isinstance(n, Integral) or not 1 <= n <= MAX_PICKS:
        raise ValueError(f"n must be a whole number from 1 to {MAX_PICKS:,}; got {n!r}.")
    taken = np.unique(learner.numbers[examples.labels.given])
    free = np.delete(np.arange(len(learner.pool)), taken)
    if len(free) <= n:
        return learner.firsts[free]
    taken, free = taken[spaced(len(taken), _CANDIDATES)], free[spaced(len(free), _CANDIDATES)]
    labels = learner.with_every_class(examples).labels
    is_tags, weights = isinstance(labels, Tags), np.ones(len(free))
    other = None if is_tags else catch_all_code(labels.classes, learner.options.other)
    counts, n_known = labels.counts, np.count_nonzero(labels.counts)
    # With fewer than two labels a class, the model cannot tell where it is unsure.
    if len(taken) >= 2 * n_known > 0 and learner.can_learn(examples):
        answers = (answers or learner.answer(learner.learn(examples))).select(learner.firsts[free])
        weights = tag_weights(answers, labels) if is_tags else _weights(answers, other)

    considered = np.concatenate([taken, free])
    points = plain_points(learner.pool, considered)
    smooth = smoothed(points)
    # Half-smoothed points still tell apart the rows on the two sides of a boundary.
    points += smooth
    far = np.empty(0, dtype=np.intp)
    if not is_tags and 0 < len(taken) <= _EARLY_A_CLASS * n_known + _EARLY:
        far = _far_picks(smooth, len(taken), n, counts, other)
    # The far picks count as taken for the rest.
    order = np.concatenate([np.arange(len(taken)), far])
    order = np.append(order, np.delete(np.arange(len(considered)), order))
    weights = np.delete(weights, far - len(taken))
    typical = order[k_medoids(points[order], len(taken) + len(far), n - len(far), weights)]
    return learner.firsts[considered[np.append(far, typical)]]


def _far_picks(
    points: np.ndarray, n_taken: int, n: int, counts: np.ndarray, other: int | None
) -> np.ndarray:
    """Of `n` picks, those that look for rare classes: each the farthest from all that are taken.

    This is farthest-first traversal (Gonzalez 1985). Such rows teach little about the common
    classes, so they are picked only if they stand far apart, or if one class has had most labels.
    """
    second, first = np.sort(np.append(0, counts))[-2:]
    is_stuck = (first - second >= _LEAD or not second) and counts.argmax() != other
    most = n if is_stuck or 2 * first > counts.sum() else (n + n_taken % 2) // 2
    nearest = squared_distances(points, points[:n_taken]).min(axis=1)
    nearest[:n_taken] = -1
    picks: list[int] = []
    while len(picks) < min(most, _MOST_FAR):
        if not is_stuck and nearest.max() <= _FAR_APART * np.median(nearest[n_taken:]):
            break
        picks.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, squared_distances(points, points[picks[-1:]])[:, 0])
        nearest[picks] = -1
    return np.array(picks, dtype=np.intp)


def _weights(answers: Answers, other: int | None) -> np.ndarray:
    """More for a row whose two likeliest classes are closer, and for one in the catch-all."""
    assert answers.probabilities is not None and answers.shares is not None
    # Estimated shares would steer the picks, which would then bear the estimate out.
    logits = answers.shares.undo(answers.probabilities)
    ranks = np.argsort(np.argsort(margins(logits), kind="stable"))
    weights = np.exp(-ranks / (_FOCUS * len(ranks))) + _COVER
    return weights if other is None else weights + _HIDDEN * answers.probabilities[:, other]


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
