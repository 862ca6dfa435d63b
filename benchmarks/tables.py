"""Accuracy on the tables, with and without unlabelled rows."""

import numpy as np
from datasets import load_table, other_tables, table_names
from protocol import (
    SHOTS,
    collect,
    picked_against_random,
    print_by_shots,
    print_picks,
    with_unlabelled,
)
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading

from neurochaos import NeurochaosClassifier
from neurochaos.evaluation.curves import CONTROL
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.evaluation.peers import mean_filled, one_hot, peers


def draws(y, seeds, shots=SHOTS):
    for n in shots:
        for seed in seeds:
            yield {"shots": n, "seed": seed}, *draw(y, n, seed)


def label_spreading(numbers, y, labelled, test):
    classes, codes = np.unique(y[labelled], return_inverse=True)
    rows = mean_filled(StandardScaler()).fit_transform(numbers[np.concatenate([labelled, test])])
    model = LabelSpreading("knn", n_neighbors=10, alpha=0.8).fit(
        rows, np.concatenate([codes, np.full(len(test), -1)])
    )
    return classes[model.transduction_[len(labelled) :]]


def our_models():
    return {
        "neurochaos": NeurochaosClassifier(class_shares="equal"),
        CONTROL: NeurochaosClassifier(chaos=False, class_shares="equal"),
    }


def measure(name, load, seeds):
    X, y = load(name)
    ours = our_models()
    entrants = {key: (model, X) for key, model in ours.items()} | peers(X)
    del entrants["random forest"]  # never ahead of extra trees, and the slowest
    numbers = one_hot(X)
    for record, labelled, test in draws(y, seeds):
        answers = {
            key: model.fit(rows.take(labelled, axis=0), y[labelled]).predict(
                rows.take(test, axis=0)
            )
            for key, (model, rows) in entrants.items()
        }
        for key, model in ours.items():
            fitted = with_unlabelled(X, y, labelled, test, model)
            answers[f"{key}, with unlabelled rows"] = fitted.transduction_[len(labelled) :]
        # Each half of the test rows is predicted by a model that saw only the other half.
        first, second = np.array_split(test, 2)
        answers["neurochaos, with half as many, on rows never seen"] = np.concatenate(
            [
                with_unlabelled(X, y, labelled, seen).predict(X.take(asked))
                for seen, asked in ((second, first), (first, second))
            ]
        )
        answers["label spreading, with unlabelled rows"] = label_spreading(
            numbers, y, labelled, test
        )
        for key, predicted in answers.items():
            yield record | {"model": key, "score": balanced_accuracy(y[test], predicted)}


def measure_iris(name):
    X, y = load_table(name)
    for record, labelled, test in draws(y, range(200), shots=[2]):
        for key, model in our_models().items():
            for label, seen in ((key, test[:0]), (f"{key}, with unlabelled rows", test)):
                predicted = with_unlabelled(X, y, labelled, seen, model).predict(X.take(test))
                yield record | {"model": label, "score": balanced_accuracy(y[test], predicted)}


def accuracy(seeds):
    print_by_shots(collect(measure, table_names(), load_table, seeds))
    print("Iris, over 200 draws:\n")
    print_by_shots(collect(measure_iris, ["iris"]), overall=False)


def other(seeds):
    print_by_shots(collect(measure, *other_tables(), seeds))


def suggestions(seeds):
    def picks(name):
        return picked_against_random(*load_table(name), seeds, most_rows=500)

    print_picks(collect(picks, table_names()), ["model"])
