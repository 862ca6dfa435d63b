from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.search.bound import RecallBound, bound_recall
from neurochaos.search.drawing import draw_rows
from neurochaos.search.log import RANDOM, RANKED, SearchLog
from neurochaos.search.marks import UNREAD


def logged(n_rows, ranked, random):
    """The log and marks of rows 0, 1, 2... with these marks, first ranked and then random."""
    marks = np.array([*ranked, *random, *[UNREAD] * (n_rows - len(ranked) - len(random))])
    log = SearchLog.start(n_rows).add(np.arange(len(ranked)), RANKED)
    return log.add(len(ranked) + np.arange(len(random)), RANDOM), marks


def plain_wealth(total, n_rows, ways, marks):
    """The gambler of docs/statistics.md, a draw at a time."""
    wealth, gone = 1.0, 0
    for place, (way, mark) in enumerate(zip(ways, marks, strict=True)):
        left = max(total - gone, 0)
        stake = min(max((total // 20 + 1) / max(left, 1), 0.5), 0.99)
        if way == RANDOM:
            wealth *= np.exp(stake * left / (n_rows - place)) * (1 - stake * (mark != 0))
        gone += mark != 0
    return wealth


@given(st.integers(0, 10_000))
def test_bound_is_the_greatest_total_whose_gambler_is_not_rich(seed):
    rng = np.random.default_rng(seed)
    ranked = rng.choice([1, 0, UNREAD], rng.integers(80), p=[0.7, 0.28, 0.02])
    random = [*rng.choice([1, 0, UNREAD], rng.integers(110), p=[0.02, 0.97, 0.01]), 0]
    log, marks = logged(200, ranked, random)
    found = np.sum(marks == 1)
    totals = range(found, np.sum(marks != 0) + 1)
    kept = [n for n in totals if plain_wealth(n, 200, log.ways, marks[log.rows]) < 10]
    assert bound_recall(log, marks).left == max(kept) - found


def test_exact_chance_of_ever_being_wrong_is_at_most_a_tenth():
    """Every way in which 2 hidden rows can fall among 24 random ones, after 19 were found."""
    wrong = []
    for places in permutations(range(24), 2):
        random = np.isin(np.arange(24), places).astype(int)
        bounds = (bound_recall(*logged(43, [1] * 19, random[:n])) for n in range(25))
        wrong.append(any(bound.found + bound.left < 21 for bound in bounds))
    assert 0.05 < np.mean(wrong) <= 0.1


def is_ever_wrong(order, truth, seed, is_careless):
    rng = np.random.default_rng(seed)
    log, marks = SearchLog.start(len(truth), seed), np.full(len(truth), UNREAD)
    while len(log) < len(truth):
        log, rows = draw_rows(log, marks, order, 10)
        if is_careless:
            # Puts off the relevant rows, labels some out of turn, and clears others.
            rows = log.waiting(marks)
            rows = rows[~truth[rows] | (rng.random(len(rows)) < 0.3)]
            marks[rng.choice(log.rows, 1)] = UNREAD
            rows = np.append(rows, rng.choice(np.flatnonzero(~truth), 2))
        marks[rows] = truth[rows]
        bound = bound_recall(log, marks)
        if bound.found + bound.left < truth.sum():
            return True
    return False


@pytest.mark.parametrize("is_careless", [False, True])
@pytest.mark.parametrize("hidden", [None, 3, 12, 45], ids=["useless", "3", "cluster", "adversary"])
def test_bound_holds_at_every_look_however_bad_the_ranking(hidden, is_careless):
    truth = np.arange(300) < 45
    order = np.roll(np.arange(300), -hidden) if hidden else np.arange(300) * 7 % 300
    wrong = [is_ever_wrong(order, truth, seed, is_careless) for seed in range(150)]
    assert sum(wrong) <= 24  # a true rate of 10% gives more in under 1% of such tests


def test_ranked_rows_and_labels_out_of_turn_are_no_evidence():
    log, marks = logged(1000, [1] * 40 + [0] * 500, [])
    marks[540:900], marks[900] = 0, 1
    assert bound_recall(log, marks) == RecallBound(found=41, left=99, read=901, random_read=0)


def test_a_clean_sample_stops_close_to_the_least_possible():
    # 6 hidden rows escape a sample of 32% of the rows with chance 0.1.
    assert not bound_recall(*logged(1100, [1] * 100, [0] * 315)).can_stop
    bound = bound_recall(*logged(1100, [1] * 100, [0] * 325))
    assert (bound.can_stop, bound.left, bound.recall) == (True, 5, 100 / 105)


def test_rows_drawn_ahead_cost_nothing_but_a_skipped_one_does():
    def left(random):
        return bound_recall(*logged(1100, [1] * 100, random)).left

    assert left([0] * 400 + [UNREAD] * 9) == left([0] * 400) < left([UNREAD] + [0] * 400)


def test_finds_that_refute_the_evidence_do_not_leave_a_bound_of_one():
    log, marks = logged(1100, [1] * 100, [0] * 400)
    marks[-7:] = 1
    assert bound_recall(log, marks).left > 0


def test_with_nothing_to_find_one_can_stop_after_nine_tenths():
    assert bound_recall(*logged(1000, [], [0] * 890)).recall == 0
    assert bound_recall(*logged(1000, [], [0] * 910)).can_stop
