"""What the accuracy benchmarks share: running every data set, and averaging over draws."""

import argparse

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone
from timing import print_table

from neurochaos import NeurochaosClassifier, suggest
from neurochaos.evaluation.draws import balanced_accuracy
from neurochaos.evaluation.peers import few_shot_warnings_off

SHOTS = (1, 2, 5, 10)


def run_sections(sections, description):
    """Run the sections that the command line names, or all of them, on its seeds."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(sections))
    parser.add_argument("--seeds", nargs=2, type=int, default=(0, 9))
    args = parser.parse_args()
    for name in args.sections or sections:
        print(f"## {name}\n")
        sections[name](range(args.seeds[0], args.seeds[1] + 1))


def collect(measure, names, *args):
    """A frame of the records that `measure(name, *args)` yields for each data set."""

    def records(name):
        with few_shot_warnings_off():
            return [{"data": name, **record} for record in measure(name, *args)]

    parts = Parallel(n_jobs=-1)(delayed(records)(name) for name in names)
    return pd.DataFrame([record for part in parts for record in part])


def with_unlabelled(X, y, labelled, unlabelled, model=None):
    """A model that has seen the labelled rows and, without their labels, the others.

    It takes the classes to be equally likely, as balanced scores do.
    """
    labels = np.array([*y[labelled], *[None] * len(unlabelled)], dtype=object)
    rows = X.take(np.concatenate([labelled, unlabelled]), axis=0)
    return clone(model or NeurochaosClassifier()).set_params(class_shares="equal").fit(rows, labels)


def mean_and_spread(records, value="score", scale=100, digits=1):
    """The mean, and the standard deviation over seeds of the mean over data sets."""
    by_seed = scale * records.groupby("seed")[value].mean().dropna()
    return f"{by_seed.mean():.{digits}f} ± {by_seed.std():.{digits}f}" if len(by_seed) else ""


def print_by_shots(records, rows="model", overall=True, **style):
    shots = sorted(set(records["shots"]))
    lines = []
    for name, own in records.groupby(rows, sort=False):
        cells = [mean_and_spread(own[own["shots"] == n], **style) for n in shots]
        label = ", ".join(name) if isinstance(name, tuple) else name
        lines.append([label, *cells, *[mean_and_spread(own, **style)] * overall])
    print_table(["labels a class", *map(str, shots), *["mean"] * overall], lines)


def paired_interval(differences):
    """A mean difference in points, with its 95% interval."""
    mean, reach = 100 * differences.mean(), 196 * differences.sem()
    return f"{mean:+.2f} ({mean - reach:+.2f} to {mean + reach:+.2f})"


def picked_against_random(X, y, seeds, most_rows):
    """Label three rows a class in all, chosen or at random, then label the rest as `label` does."""
    n = 3 * len(set(y))
    for seed in seeds:
        rng = np.random.default_rng(seed)
        rows = rng.permutation(len(y))[: min(most_rows, len(y) * 9 // 10)]
        chosen = rows[suggest(X.take(rows, axis=0), n=n)]
        for model, picks in (("random", rng.choice(rows, n, replace=False)), ("suggest", chosen)):
            rest, interval = np.setdiff1d(rows, picks), None
            alone = predicted = y[picks[:1]].repeat(len(rest))
            if len(set(y[picks])) > 1:
                alone = with_unlabelled(X, y, picks, rest[:0]).predict(X.take(rest, axis=0))
                fitted = with_unlabelled(X, y, picks, rest)
                predicted, interval = fitted.transduction_[n:], fitted.accuracy_interval_
            # The interval speaks of the classes that the model knows.
            known = np.isin(y[rest], y[picks])
            score = balanced_accuracy(y[rest][known], predicted[known])
            yield {
                "model": model,
                "seed": seed,
                "accuracy, labels only": np.mean(alone == y[rest]),
                "balanced, labels only": balanced_accuracy(y[rest], alone),
                "accuracy, with unlabelled rows": np.mean(predicted == y[rest]),
                "balanced, with unlabelled rows": balanced_accuracy(y[rest], predicted),
                "interval holds": float(interval[0] <= score <= interval[1])
                if interval
                else np.nan,
            }


def print_picks(records, rows):
    values = records.columns.drop(["data", "model", "seed"])
    lines = [
        [", ".join(name), *(mean_and_spread(own, value) for value in values)]
        for name, own in records.groupby(rows, sort=False)
    ]
    print_table(["picks", *values], lines)
