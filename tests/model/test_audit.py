"""The audit's guarantee, against errors that are placed to break it."""

from itertools import product

import numpy as np
import pytest
from scipy.stats import binomtest

from neurochaos.model.audit import _chance_to_pass, draw_audit
from neurochaos.model.proportions import measure

N = 1000
CONFIDENCE = np.linspace(1, 0.5, N)
ANSWERS = np.zeros(N, dtype=int)


def results(is_wrong, n=100, precision=0.95, repeats=200):
    """Audits of answers that are all 0, in falling confidence, of which some should be 1."""
    for seed in range(repeats):
        audit = draw_audit(ANSWERS, CONFIDENCE, n, precision, seed)
        yield audit, audit.result(is_wrong[audit.rows].astype(int))


@pytest.mark.parametrize("n", [100, 300])
@pytest.mark.parametrize(
    "wrong",
    [np.arange(0, N, 18), np.arange(N - 52, N), np.arange(N - 250, N, 5), np.arange(300, 500, 8)],
    ids=["even", "last", "spread over the last", "in the middle"],
)
def test_accepted_rows_meet_the_precision_wherever_the_errors_lie(wrong, n):
    is_wrong, failures = np.isin(np.arange(N), wrong), []
    for audit, result in results(is_wrong, n):
        assert not (result.accepted & is_wrong)[audit.rows].any()
        unchecked = np.delete(is_wrong, audit.rows)[np.delete(result.accepted, audit.rows)]
        failures.append(unchecked.sum() > 0.05 * len(unchecked))
    assert binomtest(int(sum(failures)), len(failures), 0.1, alternative="greater").pvalue > 0.02


@pytest.mark.parametrize("widths", [(2, 3, 5, 8), (4, 4, 4, 4), (1, 1, 6, 6, 7)])
@pytest.mark.parametrize("precision", [0.5, 0.7, 0.9])
def test_the_bound_covers_every_placing_of_the_errors(widths, precision):
    widths, worst = np.array(widths), np.zeros(2)
    for errors in product(*(range(width + 1) for width in widths)):
        if sum(errors) > (1 - precision) * (widths - 1).sum() + 1e-9:
            found = np.ones(1)
            for rate in errors / widths:
                found = np.convolve(found, [1 - rate, rate])
            worst = np.maximum(worst, found.cumsum()[:2])
    for allowed in (0, 1):
        bound = _chance_to_pass(widths, precision, allowed)
        assert worst[allowed] <= bound + 1e-12 or bound > 0.25


def test_a_clean_top_is_accepted():
    shares = [result.accepted.mean() for _, result in results(np.arange(N) >= 600, repeats=10)]
    assert min(shares) > 0.57


@pytest.mark.parametrize("precision", [None, 0.95])
def test_the_intervals_hold_and_the_estimates_are_fair(precision):
    is_wrong = np.random.default_rng(0).random(N) < np.linspace(0, 0.8, N) ** 2
    found = [result for _, result in results(is_wrong, precision=precision)]
    truth = 1 - is_wrong.mean()
    for intervals in ([r.accuracy_interval for r in found], [r.share_intervals[0] for r in found]):
        low, high = np.transpose(intervals)
        assert np.mean((low <= truth) & (truth <= high)) >= 0.9 and np.mean(high - low) < 0.22
    assert np.mean([result.accuracy for result in found]) == pytest.approx(truth, abs=0.01)


@pytest.mark.parametrize("n_right", [0, 7, 40])
def test_equal_weights_give_the_exact_binomial_interval(n_right):
    found = measure(np.arange(40) < n_right, np.ones(40), 10**9)
    assert np.allclose(found.interval, binomtest(n_right, 40).proportion_ci(0.9), atol=1e-6)


def test_an_audit_that_accepts_nothing_says_what_would_help():
    ((_, small),) = results(np.zeros(N), n=20, repeats=1)
    least = int(small.advice.split("at least ")[1].split()[0])
    ((_, enough),) = results(np.zeros(N), n=least, repeats=1)
    ((_, failed),) = results(np.arange(N) % 3 == 0, repeats=1)
    assert not small.accepted.any() and enough.accepted.all() and not enough.advice
    assert not failed.accepted.any() and "lower precision" in failed.advice


@pytest.mark.parametrize(("n_rows", "n"), [(1, 1), (5, 100), (101, 100), (130, 100), (9999, 3)])
def test_any_sizes_give_one_row_from_each_band(n_rows, n):
    audit = draw_audit(np.zeros(n_rows), np.ones(n_rows), n, 0.9)
    assert sorted(audit.bands[audit.rows]) == list(range(min(n, n_rows)))
    assert audit.result(np.zeros(len(audit.rows))).accuracy == 1


def test_an_audit_of_every_row_is_exact():
    ((_, result),) = results(np.arange(N) % 4 == 0, n=N, repeats=1)
    assert result.accuracy_interval == (0.75, 0.75) and result.accepted.sum() == 750
