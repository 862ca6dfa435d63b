import numpy as np
from scipy.stats import chisquare

from neurochaos.search.drawing import draw_rows
from neurochaos.search.log import GIVEN, RANDOM, RANKED, SearchLog
from neurochaos.search.marks import UNREAD

ORDER = np.arange(100)


def after_ranked(n_found, n_dry, seed=0):
    marks = np.array([1] * n_found + [0] * n_dry + [UNREAD] * (100 - n_found - n_dry))
    return SearchLog.start(100, seed).add(np.arange(n_found + n_dry), RANKED), marks


def test_the_best_rows_come_once_and_labels_out_of_turn_are_logged():
    marks = np.full(100, UNREAD)
    marks[[1, 50]] = 1, 0
    log, first = draw_rows(SearchLog.start(100), marks, ORDER, 2)
    log, second = draw_rows(log, marks, ORDER, 2)
    assert (first.tolist(), second.tolist()) == ([0, 2], [3, 4])
    assert log.ways.tolist() == [GIVEN] * 2 + [RANKED] * 4
    log, rest = draw_rows(log, marks, ORDER, 1000)
    assert len(rest) == 94 and sorted(log.rows) == list(range(100))


def test_random_rows_are_even_over_all_that_have_not_come_up():
    rows = [draw_rows(*after_ranked(10, 70, seed), ORDER, 3)[1] for seed in range(1000)]
    for column in np.transpose(rows):
        assert chisquare(np.bincount(column - 80, minlength=20)).pvalue > 0.001


def test_random_rows_wait_until_the_ranking_is_dry_and_a_find_is_followed_up():
    assert RANDOM not in draw_rows(*after_ranked(10, 10), ORDER, 10)[0].ways
    log, marks = after_ranked(10, 60)
    log, rows = draw_rows(log, marks, ORDER, 2)
    assert log.ways[-2:].tolist() == [RANDOM] * 2
    marks[rows] = 0, 1
    assert draw_rows(log, marks, ORDER, 7)[0].ways[-7:].tolist() == [RANKED] * 5 + [RANDOM] * 2


def test_half_the_rows_are_random_when_nothing_turns_up():
    log, _ = draw_rows(*after_ranked(0, 20), ORDER, 10)
    assert np.sum(log.ways == RANDOM) == 5
