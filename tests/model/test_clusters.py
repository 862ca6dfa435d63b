import numpy as np
import pytest

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.model.clusters import uncovered_clusters
from neurochaos.model.learning import Learner


def opened(X):
    options = Options(pretrained=False)
    rows = first_rows(X, options)
    return Learner(rows, options), rows


def test_clusters_are_pure_and_begin_with_typical_rows(clouds):
    X, y = clouds([60] * 4, gap=8)
    clusters = uncovered_clusters(*opened(X), most=5)
    assert len(clusters) == 5
    for cluster in clusters:
        assert len(set(y[cluster.rows])) == 1 and cluster.words == ()
        distances = np.linalg.norm(X[cluster.rows] - X[cluster.rows].mean(axis=0), axis=1)
        assert distances[:3].mean() < distances[-3:].mean()


def test_a_label_strikes_out_its_cluster_and_changes_no_other(clouds, hidden):
    X, y = clouds([60] * 4, gap=8)
    learner, rows = opened(X)
    first, *rest = uncovered_clusters(learner, rows, most=100)
    labelled = with_labels(rows, hidden(y, first.rows[-1:]), None, None)
    for again in (learner, opened(X)[0]):
        after = uncovered_clusters(again, labelled, most=100)
        assert [c.rows.tolist() for c in after] == [c.rows.tolist() for c in rest]
    assert uncovered_clusters(learner, with_labels(rows, y, None, None)) == []


def test_texts_have_telling_words_and_repeats_come_last():
    rng = np.random.default_rng(0)
    topics = ["refund invoice charge", "password login locked", "parcel courier late"]
    fillers = ["please", "today", "again", "thanks", "help", "now", "still", "hello"]
    texts = [f"the {t} {' '.join(rng.choice(fillers, 2))}, 42" for t in topics for _ in range(8)]
    texts = [*dict.fromkeys(texts), texts[0]]
    clusters = uncovered_clusters(*opened(texts))
    assert {frozenset(c.words[:3]) for c in clusters} == {frozenset(t.split()) for t in topics}
    assert not {"the", "42", ","} & {word for c in clusters for word in c.words}
    assert len(texts) - 1 in [c.rows[-1] for c in clusters]


@pytest.mark.parametrize("n", [2, 3, 5, 9])
def test_a_few_rows_are_no_trouble(n):
    clusters = uncovered_clusters(*opened(np.arange(n, dtype=float)[:, None] ** 2))
    rows = [row for cluster in clusters for row in cluster.rows]
    assert len(rows) == len(set(rows)) and bool(rows) == (n > 2)
