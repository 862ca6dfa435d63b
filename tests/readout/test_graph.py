import numpy as np

from neurochaos.readout.geometry import (
    neighbours,
)
from neurochaos.readout.graph import Graph


def points(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def test_the_short_series_gives_the_potential_of_the_whole_walk():
    found, distances = neighbours([points(0, 2500, 2)], [], 10)
    graph, sources = Graph(found, distances[0]), np.zeros((2500, 2))
    sources[:2] = (np.eye(2) - 0.5) / graph._degrees[:2]
    plain = np.zeros_like(sources)
    for _ in range(85):
        plain = graph.step(plain) + sources
    quick = graph.potentials(np.arange(2), np.eye(2), [np.arange(2)])[:, 0]
    assert np.linalg.norm(quick - plain) < 0.01 * np.linalg.norm(plain)


def test_folds_that_cross_the_graph_together_do_not_see_each_others_labels():
    labelled, targets = 7 * np.arange(9), np.eye(3)[np.arange(9) % 3]
    found, distances = neighbours([points(0, 400, 2)], [], 10)
    graph = Graph(found, distances[0])
    subsets = [np.arange(6), np.arange(3, 9), np.arange(9)]
    together = graph.potentials(labelled, targets, subsets)
    for number, rows in enumerate(subsets):
        alone = graph.potentials(labelled, targets, [rows])[:, 0]
        np.testing.assert_allclose(together[:, number], alone, atol=1e-6)
    assert not np.allclose(together[:, 0], together[:, 2])
