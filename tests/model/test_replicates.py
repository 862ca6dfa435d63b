import numpy as np

from neurochaos import NeurochaosClassifier
from neurochaos.model.replicates import link_near_copies


def test_tight_clusters_are_not_taken_for_copies(clouds):
    corners = np.arange(40) % 4
    X = np.column_stack([corners % 2, corners // 2]) + clouds([40], width=2)[0] / 100
    model = NeurochaosClassifier().fit(X, np.isin(corners, [0, 3]))
    assert model.accuracy_interval_[0] > 0.85 and not model.model_.trust.may_be_guessing


def test_copies_are_linked_across_the_blocks_of_a_large_class():
    stimuli = np.random.default_rng(0).normal(size=(900, 60))
    stimuli[450:] = stimuli[449::-1] + 1e-3
    rows = np.arange(900)
    units = link_near_copies(stimuli, rows, np.zeros(900, dtype=int), rows)
    assert units.tolist() == [*range(450), *range(449, -1, -1)]
