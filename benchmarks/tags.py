"""Tags: F1, the count ranges, picks and speed.

Usage: python benchmarks/tags.py [SECTION ...] [--seeds 0 2]
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from protocol import collect, mean_and_spread, run_sections
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler, normalize
from timing import best_times, data_folder, print_table

from neurochaos import NeurochaosClassifier, NeurochaosTagger
from neurochaos.data.labels import UNLABELLED
from neurochaos.data.options import Options
from neurochaos.data.tags import Tags
from neurochaos.estimators.arguments import first_rows
from neurochaos.model.learning import Learner
from neurochaos.model.picks import pick

SHOTS = (2, 5, 10)
TEXT_SETS = ("nlupp_banking", "restaurant_reviews", "reuters")
SETS = ("music_emotions", "scene", *TEXT_SETS)


def load(name):
    """The inputs, the names of the tags, and each row's marks."""
    frame = pd.read_csv(data_folder() / "tags" / f"{name}.csv.gz", keep_default_na=False)
    lists = [set(cell.split(";")) - {""} for cell in frame["tags"]]
    names = sorted(set().union(*lists))
    marks = np.array([[name in own for name in names] for own in lists], dtype=np.int8)
    return frame.drop(columns=["tags", "language"], errors="ignore"), names, marks


def draw(marks, shots, seed):
    """From the rarest tag to the commonest, rows until `shots` have it; then as many with none."""
    rng, is_drawn = np.random.default_rng([shots, seed]), np.zeros(len(marks), dtype=bool)
    for tag in np.argsort(marks.sum(axis=0), kind="stable"):
        if (n_more := shots - marks[is_drawn, tag].sum()) > 0:
            is_drawn[rng.choice(np.flatnonzero(marks[:, tag] & ~is_drawn), n_more, False)] = True
    if len(untagged := np.flatnonzero(~marks.any(axis=1))):
        is_drawn[rng.choice(untagged, shots, replace=False)] = True
    return is_drawn


def at_random(n_rows, n, seed):
    return np.random.default_rng([n, seed]).permutation(n_rows) < n


def labelled(rows, names, marks, is_drawn):
    codes = np.where(is_drawn[:, None], marks, UNLABELLED).astype(np.int8)
    return replace(rows, labels=Tags(np.array(names, dtype=object), codes))


def f1(truth, answers):
    return {kind: f1_score(truth, answers, average=kind) for kind in ("micro", "macro")}


def judge(learner, rows, names, marks, is_drawn):
    """As `fit` on every row, but with the rows encoded once for all draws."""
    model = learner.learn(labelled(rows, names, marks, is_drawn))
    answers, truth = learner.answer(model).select(~is_drawn), marks[~is_drawn]
    low, high = model.trust.count_ranges(answers.probabilities).T
    counts = truth.sum(axis=0)
    return f1(truth, answers.codes) | {
        "ranges hold": np.mean((low <= counts) & (counts <= high)),
        "median width, in % of the count": np.median((high - low) / np.maximum(counts, 1)),
        "confidence": answers.confidence.mean(),
        "rows right": (answers.codes == truth).all(axis=1).mean(),
    }


def logistic(X, rows, marks, is_drawn):
    values = rows.values[0]
    if "embeddings" in values:
        inputs = normalize(values["embeddings"][:, 0].astype(float))
    else:
        inputs = StandardScaler().fit_transform(X)
    peer = LogisticRegression(C=10 if "embeddings" in values else 0.1, class_weight="balanced")
    answers = [peer.fit(inputs[is_drawn], y).predict(inputs[~is_drawn]) for y in marks[is_drawn].T]
    return f1(marks[~is_drawn], np.transpose(answers))


def measure(name, seeds):
    X, names, marks = load(name)
    rows = first_rows(X, Options())
    ours, control = Learner(rows, Options()), Learner(rows, Options(chaos=False))
    coded = [f"T{number}" for number in range(len(names))]
    for seed in seeds:
        for shots in SHOTS:
            is_drawn = draw(marks, shots, seed)
            for model, result in {
                "neurochaos": judge(ours, rows, names, marks, is_drawn),
                "no-chaos control": judge(control, rows, names, marks, is_drawn),
                "coded names": judge(ours, rows, coded, marks, is_drawn),
                "logistic regression": logistic(X, rows, marks, is_drawn),
            }.items():
                yield {"model": model, "seed": seed} | result
        for n in (20, 100, 400):
            result = judge(ours, rows, names, marks, at_random(len(marks), n, seed))
            yield {"model": f"{n} random rows", "seed": seed} | result


def report(records, rows="model"):
    values = records.columns.drop(["data", "model", "seed"])
    groups = records.groupby(rows, sort=False)
    lines = [[name, *(mean_and_spread(own, value) for value in values)] for name, own in groups]
    print_table([rows, *values], lines)


def accuracy(seeds):
    records = collect(measure, SETS, seeds)
    report(records)
    report(records[records["model"] == "neurochaos"], "data")


def measure_picks(name, seeds, n_labels=60, n_at_once=10):
    X, names, marks = load(name)
    every = first_rows(X, Options())
    for seed in seeds:
        kept = np.flatnonzero(at_random(len(marks), len(marks) * 4 // 5, seed))
        rows, truth, is_picked = every.select(kept), marks[kept], np.zeros(len(kept), dtype=bool)
        learner = Learner(rows, Options())
        for _ in range(n_labels // n_at_once):
            is_picked[pick(learner, labelled(rows, names, truth, is_picked), n_at_once)] = True
        for model, is_drawn in (
            ("picks", is_picked),
            ("random rows", at_random(len(kept), n_labels, seed)),
        ):
            found = {"tags with a label": truth[is_drawn].any(axis=0).mean()}
            result = judge(learner, rows, names, truth, is_drawn)
            yield {"model": model, "seed": seed} | result | found


def picks(seeds):
    report(collect(measure_picks, SETS, seeds))


def speed(seeds):
    rng, lines = np.random.default_rng(0), []
    for n_rows, n_labels in ((2000, 200), (10_000, 1000), (20_000, 20_000)):
        classes = np.arange(n_rows) % 40
        marks = np.eye(40)[classes] + (rng.random((n_rows, 40)) < 0.03) > 0
        X = marks @ rng.normal(size=(40, 100)) + rng.normal(size=(n_rows, 100))
        is_open = np.arange(n_rows) >= n_labels
        Y, y = np.where(is_open[:, None], np.nan, marks), np.where(is_open, np.nan, classes)
        fits = [
            lambda X=X, Y=Y: NeurochaosTagger().fit(X, Y),
            lambda X=X, y=y: NeurochaosClassifier().fit(X, y),
        ]
        for_tags, for_classes = best_times(fits, 3)
        times = (for_tags, for_classes, for_tags / for_classes)
        lines.append([f"{n_rows:,}", f"{n_labels:,}", *(f"{time:.2f}" for time in times)])
    print_table(["rows", "labelled", "40 tags, s", "40 classes, s", "ratio"], lines)


if __name__ == "__main__":
    run_sections({"accuracy": accuracy, "picks": picks, "speed": speed}, __doc__)
