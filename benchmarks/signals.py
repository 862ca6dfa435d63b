"""Signals and sounds: accuracy, what the neurons are worth, drift, speed and growth.

    python benchmarks/signals.py [accuracy] [sounds] [noise] [drift] [speed] [growth]

With no section named, all of them run. The speed section needs aeon.
"""

import importlib.util
import os
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import nullcontext
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd
from joblib import cpu_count
from protocol import SHOTS, collect, print_by_shots
from scipy.io import wavfile
from scipy.stats import t as student
from timing import best_time, best_times, data_folder, print_table

from neurochaos import NeurochaosClassifier
from neurochaos.data.options import Options
from neurochaos.data.sound_files import read_sound
from neurochaos.encoders.signal import filters as signal_filters
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.model.learning import Learner

SEEDS = range(5)
USES = ("labels only", "with unlabelled rows")
# As many thresholds as the population has components, at the spacing that did best on other sets.
THRESHOLDS = np.linspace(-0.3, 0.3, 4)
COLD_START = """
import sys, numpy as np
from {module} import {name} as Classifier
data = np.load(sys.argv[1])
Classifier({arguments}).fit(data["X"], data["y"]).predict(data["test"])
"""


def signal_names():
    return sorted(path.stem for path in data_folder().glob("signals/*.npz"))


def load(name):
    """A stack of signals or an array of the paths of sounds, and the labels."""
    if (data_folder() / "sounds" / name).is_dir():
        paths = sorted(data_folder().glob(f"sounds/{name}/*/*"))
        return np.array(paths), np.array([path.parent.name for path in paths], dtype=object)
    with np.load(data_folder() / "signals" / f"{name}.npz") as arrays:
        return arrays["X"], arrays["y"].astype(object)


def plain_thresholds():
    """A context in which thresholds stand in for the neurons, with all else unchanged."""
    outputs = signal_filters.response_table(None) > THRESHOLDS
    return mock.patch.object(signal_filters, "response_table", lambda _: outputs.astype("f4"))


def measure(name, models):
    X, y = load(name)
    for model in models:
        choices = {"chaos": model != "chaos=False", "class_shares": "equal"}
        if model == "flat table":
            choices["kinds"] = "number"
        rows = X.reshape(len(X), -1) if model == "flat table" else X
        with plain_thresholds() if model == "thresholds" else nullcontext():
            # With unlabelled rows, every draw has the same rows, so they are encoded once.
            whole = first_rows(rows, Options(**choices))
            learner = Learner(whole, Options(**choices))
            for shots, seed in product(SHOTS, SEEDS):
                labelled, test = draw(y, shots, seed)
                alone = NeurochaosClassifier(**choices).fit(rows[labelled], y[labelled])
                given = np.full(len(y), None)
                given[labelled] = y[labelled]
                pooled = learner.learn(with_labels(whole, given, None, None))
                codes = learner.answer(pooled).probabilities[test].argmax(axis=1)
                answers = alone.predict(rows[test]), pooled.classes[codes]
                for use, own in zip(USES, answers, strict=True):
                    score = balanced_accuracy(y[test], own)
                    yield {"model": model, "use": use, "shots": shots, "seed": seed, "score": score}


def compare(names, rivals):
    """Print the default model beside its rivals, and return each one's score on each set."""
    records = collect(measure, names, ["default", *rivals])
    print_by_shots(records, ["use", "model"])
    return 100 * records.groupby(["use", "data", "model"]).score.mean().unstack()


def accuracy():
    rivals = ["chaos=False", "thresholds", "flat table"]
    scores, lines = compare(signal_names(), rivals), []
    for use, rival in product(USES, rivals):
        gains = scores.loc[use, "default"] - scores.loc[use, rival]
        low, high = student.interval(0.95, len(gains) - 1, gains.mean(), gains.sem())
        lines.append([use, rival, f"{gains.mean():+.2f} ({low:+.2f} to {high:+.2f})"])
    print_table(["use", "rival", "gain over it, with a 95% interval over sets"], lines)

    peers = pd.read_csv(data_folder().parent / "reference" / "peers_on_media.csv")
    by_set = scores[["default", "flat table"]].unstack(0)
    by_set.columns = [", ".join(column) for column in by_set.columns]
    by_set["MiniRocket"] = 100 * peers.groupby("set").balanced_accuracy.mean()
    print_table(["set", *by_set], by_set.round(1).itertuples())


def sounds():
    for folder in sorted(data_folder().glob("sounds/*/")):
        print(f"{folder.name}\n")
        compare([folder.name], ["chaos=False", "thresholds"])


def noise():
    """Spoken digits with 2 s of white noise on each side, for a model of 5 trimmed ones a class."""
    paths, y = load("spoken_digits")
    draws = [draw(y, 5, seed) for seed in SEEDS]
    models = [NeurochaosClassifier().fit(paths[labelled], y[labelled]) for labelled, _ in draws]
    rng, lines = np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        noisy = np.array([Path(folder) / path.name for path in paths])
        for decibels in (-np.inf, -40, -30):
            for path, target in zip(paths, noisy, strict=True):
                (samples,), rate = read_sound(path)
                spread = np.abs(samples).max() * 10 ** (decibels / 20)
                before, after = rng.normal(0, spread, (2, 2 * rate))
                wavfile.write(target, rate, np.concatenate([before, samples, after], dtype="f4"))
            scores = [
                100 * balanced_accuracy(y[test], model.predict(noisy[test]))
                for model, (_, test) in zip(models, draws, strict=True)
            ]
            lines.append([decibels, f"{np.mean(scores):.1f} ± {np.std(scores, ddof=1):.1f}"])
    print_table(["noise, in dB from the highest sample", "accuracy"], lines)


def drift():
    """Spectra from a later batch, as a table, given to a model of 5 labels a class."""
    changes = {
        "none": lambda X: X,
        "offset of 0.3": lambda X: X + 0.3,
        "tilt of 0.3": lambda X: X + np.linspace(0, 0.3, X.shape[1]),
        "gain of 1.2": lambda X: 1.2 * X,
        "shift of one column": lambda X: np.hstack([X[:, :1], X[:, :-1]]),
    }
    lines = []
    for name in ("Coffee", "Ham", "Strawberry"):
        X, y = load(name)
        for kinds in (None, "number"):
            scores = []
            for labelled, test in (draw(y, 5, seed) for seed in SEEDS):
                model = NeurochaosClassifier(kinds=kinds).fit(X[labelled, 0], y[labelled])
                answers = [model.predict(change(X[test, 0])) for change in changes.values()]
                scores.append([100 * balanced_accuracy(y[test], own) for own in answers])
            lines.append([name, "flat table" if kinds else "signal", *np.mean(scores, 0).round(1)])
    print_table(["set", "read as", *changes], lines)


def speed():
    """Fit on 5 labels a class and predict up to 500 rows. MiniRocket gets its better `n_jobs`."""
    if not importlib.util.find_spec("aeon"):
        print("Skipped the speeds: aeon is not installed.\n")
        return
    from aeon.classification.convolution_based import MiniRocketClassifier

    models = [NeurochaosClassifier(), *(MiniRocketClassifier(n_jobs=n) for n in {1, cpu_count()})]
    times = {}
    for name in signal_names():
        X, y = load(name)
        labelled, test = draw(y, 5, 0)
        data = {"X": X[labelled], "y": y[labelled].astype(str), "test": X[test]}
        calls = [lambda m=m, d=data: m.fit(d["X"], d["y"]).predict(d["test"]) for m in models]
        ours, *theirs = best_times(calls, repeats=3)
        times[name] = ours, min(theirs)
    times["all 20"] = tuple(np.sum(list(times.values()), axis=0))
    times |= {f"{name}, in {when}": pair for when, pair in cold_times(data).items()}
    lines = [[name, f"{a:.3f}", f"{b:.3f}", f"{b / a:.1f}x"] for name, (a, b) in times.items()]
    print_table(["seconds to fit and predict", "neurochaos", "MiniRocket", "ratio"], lines)


def cold_times(data):
    """New processes: with Numba's cache on disk, and without it, as after installing aeon."""
    rocket = "aeon.classification.convolution_based"
    ours = COLD_START.format(module="neurochaos", name="NeurochaosClassifier", arguments="")
    theirs = COLD_START.format(module=rocket, name="MiniRocketClassifier", arguments="n_jobs=-1")
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder) / "data.npz", **data)

        def run(program, **variables):
            command = [sys.executable, "-c", program, path]
            return lambda: subprocess.run(command, check=True, env=os.environ | variables)

        own, cached = best_times([run(ours), run(theirs)], repeats=2)
        [uncached] = best_times([run(theirs, NUMBA_CACHE_DIR=folder)], repeats=1)
    return {"a new process": (own, cached), "the first process ever": (own, uncached)}


def growth():
    """Label every row of some random walks, from 5 labels in each of 4 classes."""
    lines = []
    for n_rows, length in ((500, 500), (5000, 500), (500, 5000)):
        X = np.random.default_rng(0).standard_normal((n_rows, 1, length)).cumsum(axis=2)
        y = [row % 4 if row < 20 else None for row in range(n_rows)]
        seconds = best_time(lambda X=X, y=y: NeurochaosClassifier().fit(X, y), repeats=2)
        tracemalloc.start()
        NeurochaosClassifier().fit(X, y)
        lines.append([n_rows, length, f"{seconds:.2f}", tracemalloc.get_traced_memory()[1] >> 20])
        tracemalloc.stop()
    print_table(["rows", "length", "seconds", "peak MiB"], lines)


if __name__ == "__main__":
    sections = {f.__name__: f for f in (accuracy, sounds, noise, drift, speed, growth)}
    for section in sys.argv[1:] or sections:
        print(f"## {section}\n")
        sections[section]()
