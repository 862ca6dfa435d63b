"""Answers from the names and descriptions of classes, with no labels and then with a few.

Usage: python benchmarks/descriptions.py [SECTION ...] [--seeds 0 4]
"""

import numpy as np
import pandas as pd
import tags
from protocol import SHOTS, collect, print_by_shots, run_sections
from sklearn.metrics import f1_score
from text_and_photos import BINS, as_misnamed, judge, load_table, set_names
from timing import data_folder, print_table

from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows, with_labels
from neurochaos.evaluation.draws import TEST_ROWS, draw
from neurochaos.model.learning import Learner

NONE, ONE = 0, 0.5  # in place of the labels a class: no label, and one label in all


def draws(y, seeds):
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(y))
        yield {"shots": NONE, "seed": seed}, order[:0], order[1 : TEST_ROWS + 1]
        yield {"shots": ONE, "seed": seed}, order[:1], order[1 : TEST_ROWS + 1]
        for shots in SHOTS:
            yield {"shots": shots, "seed": seed}, *draw(y, shots, seed)


def measure_classes(name, seeds):
    X, y = load_table("text", name)
    rows, names = first_rows(X, Options()), dict.fromkeys(sorted(set(y)), "")
    learners = {
        chaos: Learner(rows, Options(chaos, class_shares="equal", descriptions=names))
        for chaos in (True, False)
    }
    unaided = learners[True].learn(rows)
    for record, labelled, test in draws(y, seeds):
        model = "the same test rows, with no label"
        yield record | {"model": model} | judge(unaided, rows.select(test), y[test])
        variants = [("names as descriptions", True, y), ("no-chaos control", False, y)]
        if record["shots"] >= 1:
            variants.append(("misleading names", True, as_misnamed(y, record["seed"])))
        for model, chaos, truth in variants:
            given = np.full(len(y), None)
            given[labelled] = truth[labelled]
            fitted = learners[chaos].learn(with_labels(rows, given, None, None))
            yield record | {"model": model} | judge(fitted, rows.select(test), truth[test])


def classes(seeds):
    records = collect(measure_classes, set_names("text"), seeds)
    print_by_shots(records, overall=False)
    ours = records[records["model"] == "names as descriptions"]
    print(f"The interval holds in {100 * ours['held'].mean():.0f}% of the draws that have one.\n")
    first = ours[ours["shots"] == NONE]
    lines = []
    for name, own in [*first.groupby("data"), ("all", first)]:
        excess = np.mean(own["excess"].tolist(), axis=0)
        figures = own["score"].mean(), excess.sum(), np.abs(excess).sum()
        lines.append([name, *(f"{100 * figure:.1f}" for figure in figures)])
    print_table(["no labels", "accuracy", "excess confidence", f"error in {BINS} bins"], lines)


def measure_catch_all(name, seeds):
    X, y = load_table("text", name)
    rows, names = first_rows(X, Options()), sorted(set(y))
    learner = Learner(rows, Options())
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(names).tolist()
        for model, n_named in (("one", 1), ("half", len(names) // 2)):
            options = Options(descriptions=dict.fromkeys(order[:n_named], ""), other="other")
            own, truth = (
                learner.with_options(options),
                np.where(np.isin(y, order[:n_named]), y, "other"),
            )
            answers = own.answer(own.learn(rows))
            yield {
                "model": f"{model} of the classes named",
                "seed": seed,
                "accuracy": np.mean(answers.by_row() == truth),
                "named F1": f1_score(
                    truth, answers.by_row(), labels=order[:n_named], average="macro"
                ),
                "confidence": answers.confidence.mean(),
            }


def catch_all(seeds):
    tags.report(collect(measure_catch_all, ["ag_news", "banking77", "stackoverflow"], seeds))


def measure_tags(name, seeds):
    X, names, marks = tags.load(name)
    path = data_folder() / "tags" / f"{name}.classes.csv"
    codebook = dict(pd.read_csv(path).to_numpy()) if path.exists() else dict.fromkeys(names, "")
    rows = first_rows(X, Options())
    for chaos in (True, False):
        learner = Learner(rows, Options(chaos, descriptions=codebook))
        for seed in seeds:
            for n in (0, 1, 10, 100):
                is_drawn = tags.at_random(len(marks), n, seed)
                model = f"{n} random rows{'' if chaos else ', no-chaos control'}"
                result = tags.judge(learner, rows, names, marks, is_drawn)
                yield {"model": model, "seed": seed} | result


def of_tags(seeds):
    tags.report(collect(measure_tags, tags.TEXT_SETS, seeds))


if __name__ == "__main__":
    run_sections({"classes": classes, "catch_all": catch_all, "tags": of_tags}, __doc__)
