"""Learn a readout from a pool of rows and some labels, and score the rows of each fold."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from neurochaos._utils.blocks import row_blocks, spaced
from neurochaos.readout.labelled import folds_share_metric, learn_from_labels
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout, nearness
from neurochaos.readout.stacking import learn_stack, most_stack_share
from neurochaos.readout.unlabelled import learn_from_pool, pool_reach

_SAMPLE_ROWS = 100


def learn_readout(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None = None,
) -> tuple[Readout, np.ndarray]:
    """The readout, and each labelled row's scores from one that did not see the row's fold.

    ``labelled`` has positions in the pool, ``targets`` their class shares (labelled, classes), and
    ``folds`` masks over them. ``stimuli @ prototypes.T`` are zero-shot scores. A row that is in
    no fold has scores of 0.
    """
    readouts = _readouts(pool, labelled, targets, folds, prototypes)
    scores = _score_folds(readouts, pool, labelled, targets, folds)
    stack, scores = learn_stack(pool, labelled, targets, folds, scores)
    return replace(next(readouts), stack=stack), scores


def folds_can_wait(pool: Pool, targets: np.ndarray) -> bool:
    """Whether the readout is the same without its folds, and they cost no more if done apart."""
    return not (most_stack_share(pool, targets) or folds_share_metric(pool, len(targets)))


def score_held_out(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None,
) -> np.ndarray:
    """The scores alone of ``learn_readout``, where the ``folds_can_wait``."""
    readouts = _readouts(pool, labelled, targets, folds, prototypes, needs_whole=False)
    return _score_folds(readouts, pool, labelled, targets, folds)


def _readouts(
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
    prototypes: np.ndarray | None,
    needs_whole: bool = True,
) -> Iterator[Readout]:
    """One without each fold, then one from all the labels if it `needs_whole`."""
    n_unlabelled = len(pool) - len(labelled)
    reach = pool_reach(n_unlabelled, *targets.shape)
    has_graph = reach > 0
    readouts = learn_from_labels(
        pool, labelled, targets, folds, prototypes, has_graph, needs_whole=needs_whole or has_graph
    )
    if reach:
        from_labels = list(readouts)
        # Rows far from every label set a scale at which the labelled rows cannot be told apart.
        others = np.delete(np.arange(len(pool)), labelled)[spaced(n_unlabelled, _SAMPLE_ROWS)]
        near_share = nearness(from_labels[-1].points(pool.stimuli[others])).mean()
        reach = pool_reach(round(near_share * n_unlabelled), *targets.shape)
        subsets = [*(np.flatnonzero(~fold) for fold in folds), np.arange(len(labelled))]
        readouts = (
            learn_from_pool(from_labels, pool, labelled, targets, subsets, reach)
            if reach
            else iter(from_labels)
        )
    return readouts


def _score_folds(
    readouts: Iterator[Readout],
    pool: Pool,
    labelled: np.ndarray,
    targets: np.ndarray,
    folds: list[np.ndarray],
) -> np.ndarray:
    held_out_scores = np.zeros(targets.shape)
    for fold in folds:
        readout, held = next(readouts), np.flatnonzero(fold)
        for rows in row_blocks(len(held), readout.width, SCORING_VALUES):
            held_out_scores[held[rows]] = readout.scores(pool.stimuli[labelled[held[rows]]])
    return held_out_scores
