"""Estimators leave the caller's process as they found it, and refuse what is too large."""

import copy
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest
from sklearn.base import clone
from threadpoolctl import threadpool_info, threadpool_limits

import neurochaos as nc
from neurochaos._utils.blocks import run_blocks
from neurochaos._utils.threads import one_blas_thread

X = np.random.default_rng(0).random((1500, 400))  # large enough for threads
LABELS = np.arange(1500) % 3
PARTLY = np.where(np.arange(1500) < 9, LABELS, np.nan)
CASES = {
    "features": (nc.ChaosFeatures(scaling=(0, 1)), X, LABELS),
    "population": (nc.ChaosPopulation(), X, LABELS),
    "coupled": (nc.CoupledLayer(), X, LABELS),
    "chaosnet": (nc.ChaosNetClassifier(), X, LABELS),
    "search": (nc.ChaosNetClassifierCV({"q": [0.1, 0.2]}, cv=2), X, LABELS),
    "table": (nc.NeurochaosClassifier(), X[:, :20], PARTLY),
    "images": (nc.NeurochaosClassifier(), np.float32(X[:200]).reshape(-1, 20, 20), PARTLY[:200]),
}


def answers(model, rows):
    names = ("transform", "predict_proba", "decision_function")
    return next(getattr(model, name)(rows) for name in names if hasattr(model, name))


def process_state():
    return threadpool_info(), np.random.get_state()[1].tobytes(), np.geterr()  # noqa: NPY002


@pytest.mark.parametrize("name", CASES)
def test_threads_agree_and_nothing_of_the_callers_changes(name):
    model, rows, y = copy.deepcopy(CASES[name])
    before = process_state()
    expected = answers(model.fit(rows, y), rows)
    with ThreadPoolExecutor(4) as pool:
        shared = [pool.submit(answers, model, rows) for _ in range(3)]
        own = [pool.submit(lambda: answers(clone(model).fit(rows, y), rows)) for _ in range(2)]
    for result in shared + own:
        np.testing.assert_allclose(result.result(), expected, atol=1e-4)
    assert process_state() == before
    np.testing.assert_array_equal(rows, CASES[name][1])
    rows[:] = 0  # the model must have kept a copy, not a view
    if hasattr(model, "model_"):
        model.partial_fit(CASES[name][1][:1], y[:1])
    np.testing.assert_allclose(answers(model, CASES[name][1]), expected, atol=1e-4)


def test_blas_is_restored_when_the_first_of_two_overlapping_calls_ends_first():
    before, entered, may_leave = threadpool_info(), threading.Event(), threading.Event()

    def second_call():
        with one_blas_thread():
            entered.set()
            may_leave.wait()

    with ThreadPoolExecutor(1) as pool:
        with one_blas_thread():
            pool.submit(second_call)
            entered.wait()
        may_leave.set()
    assert threadpool_info() == before


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_works_after_its_parent_did():
    script = f"""
import os, runpy, signal
test = runpy.run_path({__file__!r})
def work():
    for model, rows, y in test["CASES"].values():
        test["answers"](model.fit(rows, y), rows)
    # Enough rows for the search for neighbours to use threads.
    test["nc"].NeurochaosClassifier().fit(test["X"].reshape(-1, 100), test["PARTLY"].repeat(4))
work()
if os.fork() == 0:
    signal.alarm(100)
    work()
    os._exit(7)
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "7"


def test_the_library_writes_no_file_so_an_install_can_be_read_only():
    script = f"""
import os, runpy, sys
test = runpy.run_path({__file__!r})
def note_writes(event, args):
    if event == "os.mkdir" or (event == "open" and args[2] & (os.O_WRONLY | os.O_RDWR)):
        print(args[0], end="")
sys.addaudithook(note_writes)
for model, rows, y in test["CASES"].values():
    test["answers"](model.fit(rows, y), rows)
"""
    written = subprocess.check_output([sys.executable, "-B", "-c", script], text=True)
    assert written.replace(os.devnull, "") == ""


def test_each_way_to_limit_threads_is_obeyed(monkeypatch):
    def threads_used():
        return len(set(run_blocks(lambda rows: threading.get_ident(), 10_000, 1000)))

    with threadpool_limits(1):
        assert threads_used() == 1
    with joblib.parallel_config(n_jobs=1):
        assert threads_used() == 1
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert threads_used() == 1


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="needs Linux's limits")
def test_input_past_a_limit_is_refused_within_a_cap_on_memory_and_time():
    script = """
import resource, numpy as np, neurochaos as nc
fit = nc.NeurochaosClassifier().fit
fit([[0], [1]], [0, 1])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
words = np.array([f"w{n}" for n in range(300)], dtype=object)
for call in (
    lambda: nc.Neuron(epsilon=1e-12),
    lambda: fit(np.broadcast_to(0.0, (1000, 10_000_000)), np.arange(1000) % 2),
    lambda: fit(np.arange(100_000)[:, None], np.arange(100_000)),
    lambda: fit(np.tile(words[:, None], (2, 1000)), np.arange(600) % 2),
    lambda: fit(np.broadcast_to(0.0, (2, 100_000, 100_000)), [0, 1]),
    lambda: nc.suggest([[0], [1]], n=10**9),
):
    try:
        call()
    except ValueError as error:
        print(error)
"""
    lines = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    causes = ["epsilon must", "columns;", "classes;", "categories;", "pixels;", "n must"]
    assert [cause in line for cause, line in zip(causes, lines, strict=True)] == [True] * 6
