"""Time tags, a catch-all and descriptions beside plain classes, in Python and as commands.

Usage: python benchmarks/jobs.py

The tables are synthetic, with 20 numbers a row, 10 classes or tags, and 100 labels. The peer is
extra trees, which learns from the labelled rows alone. The texts are read without a network.
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from timing import best_times, print_table

from neurochaos import NeurochaosClassifier, NeurochaosTagger

SIZES, N_LABELS = (200, 20_000, 200_000), 100
NAMES = np.array(["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "owl", "yak"])


def make(n_rows):
    """A table, texts, and for each row a class and the marks of its tags."""
    rng, codes = np.random.default_rng(0), np.arange(n_rows) % len(NAMES)
    marks = (codes[:, None] == np.arange(len(NAMES))) | (rng.random((n_rows, len(NAMES))) < 0.05)
    X = marks @ rng.normal(size=(len(NAMES), 20)) + rng.normal(size=(n_rows, 20))
    words = ["".join(letters) for letters in rng.choice(list(ascii_lowercase), (500, 6))]
    texts = [" ".join(row) for row in np.c_[NAMES[codes], rng.choice(words, (n_rows, 6))].tolist()]
    return pd.DataFrame(X.round(4)).add_prefix("x"), texts, NAMES[codes], marks


def in_python(X, texts, y, marks):
    is_known = np.arange(len(X)) < N_LABELS
    some, some_marks = np.where(is_known, y, None), np.where(is_known[:, None], marks, np.nan)
    described = NeurochaosClassifier(descriptions=dict.fromkeys(NAMES, ""), pretrained=False)

    def peer(labels):
        return ExtraTreesClassifier().fit(X[is_known], labels[is_known]).predict(X)

    calls = {
        "classes": partial(NeurochaosClassifier().fit, X, some),
        "a catch-all": partial(NeurochaosClassifier(other="yak").fit, X, some),
        "extra trees, classes": partial(peer, y),
        "tags": partial(NeurochaosTagger().fit, X, some_marks),
        "extra trees, tags": partial(peer, marks),
        "texts, labelled": partial(NeurochaosClassifier(pretrained=False).fit, texts, some),
        "texts, described": partial(described.fit, texts, None),
    }
    return dict(zip(calls, best_times(list(calls.values()), 1 + (len(X) < 10**5)), strict=True))


def command(frame, *options):
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder) / "data.csv", index=False)
        start = time.perf_counter()
        words = [sys.executable, "-m", "neurochaos", "label", path, *options]
        subprocess.run(words, check=True, capture_output=True)
        return time.perf_counter() - start


def as_commands(X, texts, y, marks):
    is_known = np.arange(len(X)) < N_LABELS
    classes = X.assign(label=np.where(is_known, y, ""))
    lists = pd.Series([";".join(NAMES[row]) for row in marks[is_known]])
    columns = pd.DataFrame(marks[is_known].astype(int), columns=NAMES, dtype="Int64")
    names = "--classes", ",".join(NAMES), "--no-pretrained"
    return {
        "`label`, classes": command(classes),
        "`label`, a catch-all": command(classes, "--other", "yak"),
        "`label`, tags in lists": command(X.assign(tags=lists)),
        "`label`, tags in columns": command(X.join(columns), *(f"--label={n}" for n in NAMES)),
        "`label`, texts, described": command(pd.DataFrame({"text": texts, "label": ""}), *names),
    }


if __name__ == "__main__":
    times = [in_python(*data) | as_commands(*data) for data in map(make, SIZES)]
    lines = ([name, *(f"{at_size[name]:.2f}" for at_size in times)] for name in times[0])
    print_table(["seconds", *(f"{size:,} rows" for size in SIZES)], lines)
