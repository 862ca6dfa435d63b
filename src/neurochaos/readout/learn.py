"""Learn a readout from a pool of rows and some labels, and score the rows of each fold."""

import numpy as np

from neurochaos._utils.blocks import row_blocks
from neurochaos.readout.labelled import learn_from_labels
from neurochaos.readout.pool import Pool
from neurochaos.readout.ridge import SCORING_VALUES
from neurochaos.readout.scoring import Readout
from neurochaos.readout.unlabelled import learn_from_pool, pool_reach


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
    reach = pool_reach(len(pool) - len(labelled), *targets.shape)
    readouts = learn_from_labels(pool, labelled, targets, folds, prototypes, has_graph=reach > 0)
    if reach:
        subsets = [*(np.flatnonzero(~fold) for fold in folds), np.arange(len(labelled))]
        readouts = learn_from_pool(list(readouts), pool, labelled, targets, subsets, reach)
    held_out_scores = np.zeros(targets.shape)
    for fold in folds:
        readout, held = next(readouts), np.flatnonzero(fold)
        for rows in row_blocks(len(held), readout.width, SCORING_VALUES):
            held_out_scores[held[rows]] = readout.scores(pool.stimuli[labelled[held[rows]]])
    return next(readouts), held_out_scores
