"""Accuracy and trust with hundreds of labels: `python benchmarks/many_labels.py [SECTION ...]`.

tables  the tables with at least 900 rows and at most 400 columns
texts   the sets of short texts
other   the same for any tables NAME.csv.gz, with the label in `class`, in NEUROCHAOS_OTHER_TABLES

A seed draws up to 2,000 rows, and the first 100 or 500 are labelled. The score is plain accuracy
on the rest, which our model sees without their labels. The constants were chosen with seeds from
100. The other tables were in view only for the choice of the ridge's penalty.
"""

import numpy as np
import pandas as pd
import text_and_photos
from datasets import load_table, other_tables, table_names
from protocol import collect, mean_and_spread, paired_interval, run_sections
from sklearn.ensemble import HistGradientBoostingClassifier
from timing import print_table

from neurochaos import NeurochaosClassifier
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows
from neurochaos.evaluation.curves import CONTROL
from neurochaos.evaluation.draws import balanced_accuracy
from neurochaos.evaluation.peers import mean_filled, peers

OURS, ALONE = "neurochaos", "neurochaos, labels only and equal shares"
LABELS, MOST_ROWS = (100, 500), 2000
FEWEST_ROWS, MOST_COLUMNS = 900, 400
BINS = 10


def draws(y, seeds):
    for seed in seeds:
        rows = np.random.default_rng(seed).permutation(len(y))[:MOST_ROWS]
        for n in LABELS:
            yield {"labels": n, "seed": seed}, rows[:n], rows[n:]


def judge(model, asked, truth):
    probabilities = model.predict_proba(asked)
    predicted, confidence = model.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    # The interval speaks of the classes that the model knows.
    known, (low, high) = np.isin(truth, model.classes_), model.accuracy_interval_
    return {
        "score": np.mean(predicted == truth),
        "excess": np.bincount(bins, confidence - (predicted == truth), BINS) / len(truth),
        "held": float(low <= balanced_accuracy(truth[known], predicted[known]) <= high),
    }


def measure(X, y, entrants, seeds):
    """`entrants` are the peers, each with its form of every row."""
    for record, labelled, test in draws(y, seeds):
        seen, labels = np.concatenate([labelled, test]), [*y[labelled], *[None] * len(test)]
        ours = {
            OURS: NeurochaosClassifier().fit(X.take(seen), labels),
            CONTROL: NeurochaosClassifier(chaos=False).fit(X.take(seen), labels),
            ALONE: NeurochaosClassifier().fit(X.take(labelled), y[labelled]),
        }
        for name, model in ours.items():
            yield record | {"model": name} | judge(model, X.take(test), y[test])
        for name, (peer, rows) in entrants.items():
            score = peer.fit(rows[labelled], y[labelled]).score(rows[test], y[test])
            yield record | {"model": name, "score": score}


def on_table(name, load, seeds):
    X, y = load(name)
    if len(X) >= FEWEST_ROWS and X.shape[1] <= MOST_COLUMNS:
        forest, numbers = peers(X)["extra trees"]
        entrants = {
            "extra trees": (forest, numbers),
            "gradient boosting": (mean_filled(HistGradientBoostingClassifier()), numbers),
        }
        yield from measure(X, y, entrants, seeds)


def on_texts(name, seeds):
    X, y = text_and_photos.load_table("text", name)
    entrants = peers(first_rows(X, Options()))
    chosen = {key: entrants[key] for key in entrants if key.endswith("logistic regression")}
    return measure(X, y, chosen, seeds)


def report(records):
    def by_labels(rows, cell):
        return [cell(rows[rows["labels"] == n]) for n in LABELS]

    def lead(rows):
        paired = rows.merge(records[records["model"] == OURS], on=["data", "labels", "seed"])
        return paired_interval(paired["score_y"] - paired["score_x"])

    def calibration_error(rows):
        return f"{100 * np.abs(np.mean(rows['excess'].tolist(), axis=0)).sum():.1f}"

    models = dict(list(records.groupby("model", sort=False)))
    print(f"{records['data'].nunique()} sets\n")
    print_table(
        ["labels", *map(str, LABELS), *(f"our lead at {n}" for n in LABELS)],
        (
            [name, *by_labels(rows, mean_and_spread), *by_labels(rows, lead)]
            for name, rows in models.items()
        ),
    )
    print_table(
        ["labels", *(f"{what} at {n}" for what in ("ECE", "interval holds") for n in LABELS)],
        (
            [
                name,
                *by_labels(models[name], calibration_error),
                *by_labels(models[name], lambda rows: f"{rows['held'].mean():.0%}"),
            ]
            for name in (OURS, ALONE)
        ),
    )
    most = records[records["labels"] == LABELS[-1]]
    by_set = 100 * pd.pivot_table(most, "score", "data", "model", sort=False)
    print_table([f"at {LABELS[-1]} labels", *by_set], by_set.round(1).itertuples())


def tables(seeds):
    report(collect(on_table, table_names(), load_table, seeds))


def texts(seeds):
    report(collect(on_texts, text_and_photos.set_names("text"), seeds))


def other(seeds):
    report(collect(on_table, *other_tables(), seeds))


if __name__ == "__main__":
    run_sections({section.__name__: section for section in (tables, texts, other)}, __doc__)
