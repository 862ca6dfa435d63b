"""The audit's guarantee, against errors that are placed to break it."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from neurochaos.model.audit import Audit, draw_audit
from neurochaos.model.proportions import measure
from neurochaos.model.risk import FIRST_RISK, next_risk

N = 1000
CONFIDENCE = np.linspace(1, 0.5, N)
ANSWERS = np.zeros(N, dtype=int)


def results(is_wrong, n=100, precision=0.95, repeats=200):
    """Audits of answers that are all 0, in falling confidence, of which some should be 1."""
    for seed in range(repeats):
        audit = draw_audit(ANSWERS, CONFIDENCE, n, precision, seed, accept_commonest=True)
        yield audit, audit.result(is_wrong[audit.rows].astype(int))


def falls_short(audit, result, is_wrong):
    unchecked = np.delete(is_wrong, audit.rows)[np.delete(result.accepted, audit.rows)]
    return unchecked.sum() > (1 - result.precision) * len(unchecked) + 1e-9


def is_rare(failures):
    """Whether these could be failures of a 90% guarantee."""
    return binomtest(int(sum(failures)), len(failures), 0.1, alternative="greater").pvalue > 0.02


@pytest.mark.parametrize("n", [100, 300, 900])
@pytest.mark.parametrize(
    "wrong",
    [np.arange(0, N, 18), np.arange(N - 52, N), np.arange(N - 250, N, 5), np.arange(300, 500, 8)],
    ids=["even", "last", "spread over the last", "in the middle"],
)
def test_accepted_rows_meet_the_precision_wherever_the_errors_lie(wrong, n):
    is_wrong, failures = np.isin(np.arange(N), wrong), []
    for audit, result in results(is_wrong, n):
        assert not (result.accepted & is_wrong)[audit.rows].any()
        failures.append(falls_short(audit, result, is_wrong))
    assert is_rare(failures)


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
def test_any_sizes_draw_from_every_band(n_rows, n):
    audit = draw_audit(np.zeros(n_rows), np.ones(n_rows), n, 0.9)
    assert len(set(audit.rows)) == min(n, n_rows)
    assert set(audit.bands[audit.rows]) == set(audit.bands)
    assert audit.result(np.zeros(len(audit.rows))).accuracy == 1


def test_an_audit_of_every_row_is_exact():
    ((_, result),) = results(np.arange(N) % 4 == 0, n=N, repeats=1)
    assert result.accuracy_interval == (0.75, 0.75) and result.accepted.sum() == 750


def passes_when_flawless(n_rows, n, precision, risk=FIRST_RISK, every=2):
    """Whether all is accepted that may be, if one answer in `every` is 1 and all are right."""
    answers = (np.arange(n_rows) % every == 0).astype(int)
    audit = draw_audit(
        answers, np.linspace(1, 0.5, n_rows), n, precision, risk=risk, accept_commonest=every == 2
    )
    result = audit.result(answers[audit.rows])
    assert len(audit.rows) <= n
    return bool(result.accepted[~np.isin(answers, result.withheld)].all())


def test_on_144_rows_every_size_from_the_least_on_passes():
    passes = [passes_when_flawless(144, n, 0.95) for n in range(1, 145)]
    assert passes == sorted(passes) and 0 < passes.index(True) < 60


@given(
    st.integers(2, 700),
    st.lists(st.floats(0, 1), min_size=2, max_size=8),
    st.lists(st.sampled_from([0.6, 0.8, 0.9, 0.95, 0.98, 0.99]), min_size=2, max_size=3),
    st.sampled_from([FIRST_RISK, 0.0075, 0.0001]),
)
def test_more_rows_or_a_lower_precision_are_never_weaker(n_rows, parts, precisions, risk):
    sizes = sorted(max(round(part * n_rows), 1) for part in parts)
    passes = np.array(
        [
            [passes_when_flawless(n_rows, n, p, risk) for n in sizes]
            for p in sorted(precisions)[::-1]
        ]
    ).astype(int)
    assert (np.diff(passes, axis=0) >= 0).all() and (np.diff(passes, axis=1) >= 0).all()


def test_a_large_audit_still_accepts_a_clean_top():
    is_wrong = np.random.default_rng(0).random(N) < np.linspace(0, 0.9, N) ** 5
    shares = [
        np.mean([result.accepted.mean() for _, result in results(is_wrong, n, repeats=20)])
        for n in (100, 200, 400, 600)
    ]
    assert min(shares[1:]) > shares[0] - 0.05 and shares[0] > 0.4


def test_more_rows_are_never_weaker_beside_a_withheld_class():
    passes = [passes_when_flawless(3000, n, 0.95, every=25) for n in range(2, 300, 3)]
    assert passes == sorted(passes) and passes[33] and not passes[0]


def test_always_answering_the_commonest_class_is_accepted_only_on_request():
    truth = (np.arange(N) % 42 == 41).astype(int)
    anyway = []
    for seed in range(30):
        audit = draw_audit(ANSWERS, CONFIDENCE, 100, 0.95, seed)
        result = audit.result(truth[audit.rows])
        assert audit.foreseen == result.withheld == (0,) and not result.accepted.any()
        assert "neurochaos.Search" in result.advice and not audit.too_small()
        anyway.append(audit.result(truth[audit.rows], accept_commonest=True).accepted.any())
    assert any(anyway)


def test_a_class_is_withheld_if_only_the_labels_show_how_common_it_is():
    answers, truth = (np.arange(N) >= 750).astype(int), (np.arange(N) >= 980).astype(int)
    for seed in range(30):
        audit = draw_audit(answers, CONFIDENCE, 100, 0.95, seed)
        result = audit.result(truth[audit.rows])
        assert not audit.foreseen and result.withheld == (0,) and not result.accepted.any()


@pytest.mark.parametrize(("every", "n"), [(25, 100), (16, 1500)], ids=["foreseen", "by the labels"])
def test_the_rows_beside_a_withheld_class_meet_the_precision_by_themselves(every, n):
    """The rare answers' errors are few among all the rows, but too many among their own."""
    answers, confidence = (np.arange(4000) % every == 0).astype(int), np.linspace(1, 0.5, 4000)
    is_wrong = np.arange(4000) % (every * 16) == 0
    failures = []
    for seed in range(100):
        audit = draw_audit(answers, confidence, n, 0.95, seed)
        result = audit.result((answers * ~is_wrong)[audit.rows])
        failures.append(falls_short(audit, result, is_wrong))
    assert is_rare(failures)


def test_a_subset_is_not_accepted_on_the_strength_of_the_whole():
    answers = (np.arange(N) % 12 == 0).astype(int)
    for seed in range(10):
        audit = draw_audit(answers, CONFIDENCE, 100, 0.95, seed)
        labels = np.where(audit.bands[audit.rows] > 70, 0, answers[audit.rows])
        result = audit.result(labels)
        if result.withheld:
            assert not result.accepted.any() and "other answers" in result.advice
            assert audit.result(labels, accept_commonest=True).accepted.mean() > 0.3
            return
    pytest.fail("no class was withheld")


@pytest.mark.parametrize(("n_rows", "n"), [(1000, 100), (200, 100), (1000, 300)])
def test_the_bounds_of_each_class_hold(n_rows, n):
    rng, held, n_accepted = np.random.default_rng(0), [], 0
    answers = rng.choice(3, n_rows, p=[0.6, 0.3, 0.1])
    is_wrong = rng.random(n_rows) < 0.02 + np.linspace(0, 0.7, n_rows) ** 5
    truth = np.where(is_wrong, np.where(answers == 2, 3, 2), answers)  # no answer is 3
    for seed in range(100):
        audit = draw_audit(answers, np.linspace(1, 0.5, n_rows), n, 0.9, seed)
        result = audit.result(truth[audit.rows])
        right, hidden = [], []
        for name in range(3):
            own, is_accepted = result.classes[name], result.accepted & (answers == name)
            assert own.accepted == is_accepted.sum()
            right.append(own.right[0] <= np.sum(is_accepted & ~is_wrong))
            hidden.append(own.hidden[0] <= np.sum(is_wrong & (truth == name)) <= own.hidden[1])
        held.append([all(right), *hidden])
        n_accepted += result.classes[0].right[0]
    assert np.mean(held, axis=0).min() >= 0.9 and n_accepted > 100 * 0.05 * n_rows


def test_repeating_until_an_audit_passes_keeps_the_guarantee():
    is_wrong = np.arange(N) % 19 == 9

    def fails(run, shares_risk):
        risk = FIRST_RISK
        for repeat in range(5):
            audit = draw_audit(
                ANSWERS, CONFIDENCE, None, 0.95, [run, repeat], risk=risk, accept_commonest=True
            )
            if (result := audit.result(is_wrong[audit.rows].astype(int))).accepted.any():
                return falls_short(audit, result, is_wrong)
            risk = next_risk([risk]) if shares_risk else risk
        return False

    assert is_rare([fails(run, True) for run in range(80)])
    assert not is_rare([fails(run, False) for run in range(80)])


def test_the_risks_of_any_number_of_repeats_stay_within_a_tenth():
    spent = []
    for _ in range(40):
        spent.append(next_risk(spent))
    assert 0.0999 < sum(spent) < 0.1


@pytest.mark.parametrize("every", [19, 9])
def test_one_draw_keeps_the_guarantee_at_all_precisions_at_once(every):
    is_wrong, failures, shares = np.arange(N) % every == 4, [], []
    for audit, _ in results(is_wrong, repeats=100):
        labels = is_wrong[audit.rows].astype(int)
        judged = [audit.result(labels, p) for p in (0.5, 0.8, 0.89, 0.92, 0.95)]
        failures.append(any(falls_short(audit, result, is_wrong) for result in judged))
        shares.append(judged[0].accepted.mean())
    assert is_rare(failures) and np.mean(shares) > 0.8


def test_bands_that_cannot_show_the_precision_accept_no_unchecked_row():
    """Release 0.2.0 drew 100 of 144 rows from bands of one or two."""
    bands = np.repeat(np.arange(100), [1] * 56 + [2] * 44)
    audit = Audit(np.unique(bands, return_index=True)[1], np.arange(144) % 3, bands, 0.95)
    assert not np.delete(audit.result(audit.predicted[audit.rows]).accepted, audit.rows).any()
