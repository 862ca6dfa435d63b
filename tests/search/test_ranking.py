import subprocess
import sys

import numpy as np
import pytest

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows
from neurochaos.search.index import index_blocks, index_rows
from neurochaos.search.marks import UNREAD
from neurochaos.search.ranking import _fit_ridge, rank_rows

PLAIN = Options(pretrained=False)
FILLER = ["the", "of", "trial", "study", "patients", "result", "dose", "group", "effect", "week"]


def index_of(X, options=PLAIN):
    return index_rows(first_rows(X, options), options)


def marks_of(n_rows, relevant=(), irrelevant=()):
    marks = np.full(n_rows, UNREAD)
    marks[list(relevant)], marks[list(irrelevant)] = 1, 0
    return marks


@pytest.fixture(scope="module")
def texts():
    """The first five are about otters."""
    rng = np.random.default_rng(0)
    return [" ".join([*rng.choice(FILLER, 12), *["Otters"] * (row < 5)]) for row in range(200)]


def test_ridge_equals_the_direct_solution():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(40, 7)).astype("f4"), rng.uniform(0.1, 2, 40)
    targets = np.sign(X[:, 0])
    duals = np.linalg.solve(X @ X.T + 1 + np.diag(1 / weights), targets)
    np.testing.assert_allclose(_fit_ridge([X], targets, weights, True)[0], X.T @ duals, atol=1e-3)


def test_one_example_or_a_description_finds_texts_with_its_rare_word(texts):
    index = index_of(texts)
    described = rank_rows(index, marks_of(200), index.describe("otters"))
    assert set(described.order[:5]) == set(range(5))
    assert set(rank_rows(index, marks_of(200, [0])).order[:12]) >= set(range(5))
    ranking = rank_rows(index, marks_of(200, [0, 1], range(50, 70)))
    assert ranking.words()[0] == ranking.words(3)[0] == "otters"
    assert set(ranking.words(100)) <= set(texts[100].split())


def test_texts_without_spaces_and_empty_ones():
    index = index_of(["水獺在河里游泳", "今天天气很好", "", "我看见一只水獺", "明天会下雨吗"] * 2)
    ranking = rank_rows(index, marks_of(10, [0, 3], [1, 2]))
    assert ranking.words(n=1) == ["水獺"] and ranking.words(2) == []
    assert np.isfinite(ranking.scores).all()


@pytest.mark.parametrize("irrelevant", [(), range(100, 130)], ids=["nothing", "ordinary rows"])
@pytest.mark.parametrize("chaos", [True, False])
def test_least_ordinary_rows_come_first(irrelevant, chaos):
    X = np.random.default_rng(0).normal(size=(1500, 6))
    X[:5] = 6 * np.sign(X[:5])
    ranking = rank_rows(index_of(X, Options(chaos=chaos)), marks_of(1500, (), irrelevant))
    assert set(ranking.order[:8]) >= set(range(5))


def test_every_row_is_ranked_beyond_the_sample_that_encoders_learn_from():
    X = np.random.default_rng(0).normal(size=(25_000, 3))
    rare = np.arange(0, 25_000, 1000)
    X[rare] = [5, -5, 5] + X[rare] / 10
    assert set(rank_rows(index_of(X), marks_of(25_000, [0], [1])).order[:25]) == set(rare)


def test_blocks_give_the_same_ranking_as_all_rows_at_once(texts):
    rows, marks = first_rows(texts, PLAIN), marks_of(200, [0], [9])
    blocks = (rows.values_of(slice(start, start + 3)) for start in range(0, 200, 3))
    whole, in_blocks = index_rows(rows, PLAIN), index_blocks(rows, blocks, PLAIN)
    expected = rank_rows(whole, marks).scores
    np.testing.assert_allclose(rank_rows(in_blocks, marks).scores, expected, atol=1e-4)


def test_a_search_of_a_table_needs_no_slow_import():
    script = """
import sys
sys.modules["sklearn"] = sys.modules["scipy"] = None
import numpy as np
from neurochaos.data.frames import frame_cells
from neurochaos.data.options import Options
from neurochaos.encoders.reading import frame_schema, read_dataset
from neurochaos.search import bound, drawing, index, ranking
cells = frame_cells(np.arange(9.0)[:, None])
rows = read_dataset(cells, frame_schema(cells, Options()), Options())
marks = np.array([0, *[-1] * 7, 1])
assert ranking.rank_rows(index.index_rows(rows, Options()), marks).order[0] > 5
"""
    subprocess.run([sys.executable, "-c", script], check=True)
