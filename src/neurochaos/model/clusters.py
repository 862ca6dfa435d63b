"""Clusters of alike rows that no label covers, for people who do not know their classes yet.

The rows are clustered without their labels, and the labels then only strike clusters out. So a
cluster stays as it is while labels are added elsewhere.
"""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.dataset import Dataset
from neurochaos.data.identity import TEXTS
from neurochaos.encoders.text.words import split_words
from neurochaos.model.landscape import plain_points, smoothed
from neurochaos.model.learning import Learner
from neurochaos.model.picks import k_medoids
from neurochaos.readout.geometry import squared_distances
from neurochaos.readout.pool import Pool

_SAMPLE_ROWS, _SEEDING_ROWS = 2000, 600
_MOST_CLUSTERS, _FEWEST_ROWS, _LLOYD_STEPS = 40, 3, 8
_WORDS, _TEXTS_READ, _CHARACTERS_READ = 5, 1000, 1000
_TEXTS_OF_A_CLUSTER = 100
# A telling word is in this share of a cluster's texts, and this many times rarer in the rest.
# The cluster also has this part of its uses, which leaves out words such as "the" in any language.
_LEAST_SHARE, _LEAST_LIFT, _LEAST_PART = 0.1, 3, 0.25


@dataclass(frozen=True, eq=False)
class Cluster:
    """`rows` are positions among the examples, the most typical first. None has a label.

    `words` are those that tell its texts from the others, the most telling first.
    """

    rows: np.ndarray
    words: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class _Clustering:
    """Each distinct row's cluster and squared distance from its centre, and each one's worth."""

    members: np.ndarray
    distances: np.ndarray
    worth: np.ndarray


def uncovered_clusters(learner: Learner, examples: Dataset, most: int = 8) -> list[Cluster]:
    """At most `most` clusters of the learner's `examples` in which no row has a label.

    The large and distinct ones come first.
    """
    clustering = _cluster(learner.pool)
    members, distances = clustering.members[learner.numbers], clustering.distances[learner.numbers]
    is_open = np.bincount(members, minlength=len(clustering.worth)) >= _FEWEST_ROWS
    is_open[members[examples.labels.given]] = False
    order = np.argsort(-clustering.worth, kind="stable")
    # Repeats come after all the distinct rows, so that the first few rows differ.
    is_repeat = learner.firsts[learner.numbers] != np.arange(len(members))
    by_typicality = np.lexsort((distances, is_repeat))
    chosen = [by_typicality[members[by_typicality] == n] for n in order[is_open[order]][:most]]

    columns = [part[TEXTS] for part in examples.values if TEXTS in part]
    if not columns or not chosen:
        return [Cluster(rows, ()) for rows in chosen]
    sample = learner.firsts[spaced(len(learner.firsts), _TEXTS_READ)]
    of_sample = _words_of(columns, sample)
    clusters = []
    for rows in chosen:
        distinct = rows[~is_repeat[rows]]
        inside = _words_of(columns, distinct[spaced(len(distinct), _TEXTS_OF_A_CLUSTER)])
        outside = [of_sample[at] for at in np.flatnonzero(members[sample] != members[rows[0]])]
        size = len(distinct) / len(learner.firsts)
        clusters.append(Cluster(rows, _telling_words(inside, outside, size)))
    return clusters


def _cluster(pool: Pool) -> _Clustering:
    """K-means on a smoothed sample, from its k-medoids. Every row then joins its nearest centre."""
    points = plain_points(pool, np.arange(len(pool)))
    sample = smoothed(points[spaced(len(points), _SAMPLE_ROWS)])
    # More clusters than there are likely to be classes, as a mixed one cannot be labelled at once.
    n_clusters = min(round(np.sqrt(len(points) / 2)), _MOST_CLUSTERS)
    seeds = sample[spaced(len(sample), _SEEDING_ROWS)]
    centres = seeds[k_medoids(seeds, 0, n_clusters, np.ones(len(seeds)))]
    for _ in range(_LLOYD_STEPS):
        nearest = squared_distances(sample, centres).argmin(axis=1)
        belongs = (np.unique(nearest)[:, None] == nearest).astype(np.float32)
        centres = belongs @ sample / belongs.sum(axis=1, keepdims=True)

    distances = squared_distances(points, centres)
    members, own = distances.argmin(axis=1), distances.min(axis=1)
    distances[np.arange(len(points)), members] = np.inf
    # The simplified silhouette: how much nearer a row is to its own centre than to the next.
    silhouettes = 1 - np.sqrt(own / (distances.min(axis=1) + 1e-30))
    return _Clustering(members, own, np.bincount(members, silhouettes, len(centres)))


def _words_of(columns: list[np.ndarray], rows: np.ndarray) -> list[set[str]]:
    """The different words of each row, without marks and numbers."""
    texts = (" ".join(column[row][:_CHARACTERS_READ] for column in columns) for row in rows)
    return [set(filter(_is_word, set(split_words(text)))) for text in texts]


def _is_word(word: str) -> bool:
    return len(word) > 1 and any(map(str.isalpha, word))


def _telling_words(inside: list[set[str]], outside: list[set[str]], size: float) -> tuple[str, ...]:
    """The words that add most to the Kullback-Leibler divergence of some texts from the rest.

    `inside` and `outside` are samples of the two, and `size` is the first's share of all texts.
    """
    here, elsewhere = (Counter(w for words in side for w in words) for side in (inside, outside))
    gains = {}
    for word, count in here.items():
        share = count / len(inside)
        lift = share * (len(outside) + 1) / (elsewhere[word] + 1)
        part = lift * size / (lift * size + 1 - size)
        if count > 1 and share >= _LEAST_SHARE and lift >= _LEAST_LIFT and part >= _LEAST_PART:
            gains[word] = share * np.log(lift)
    return tuple(sorted(gains, key=lambda word: (-gains[word], word))[:_WORDS])
