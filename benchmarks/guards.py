"""How often the guard on new data is wrong."""

from dataclasses import replace

import numpy as np
from datasets import load_table, table_names
from protocol import collect, with_unlabelled
from timing import print_table

from neurochaos.estimators.arguments import later_rows
from neurochaos.evaluation.draws import draw
from neurochaos.model.mismatch import find_mismatches

SEEDS = range(2)


def sound_batches(y, rest, rng):
    yield "3 rows", rng.choice(rest, 3, replace=False)
    yield "20 rows", rng.permutation(rest)[:20]
    yield "all the other rows", rest
    yield "the file's last 30 rows", np.sort(rest)[-30:]
    yield "one class", rest[y[rest] == y[rng.choice(rest)]]


def damaged_batches(model, rows):
    """The same rows with the model's weightiest column of numbers emptied or rescaled.

    Such a file counts only if the damage changes a tenth of its answers.
    """
    if model.schema.parts[0].kind == "number":
        column = model.importances[: len(model.schema.parts[0].columns)].argmax()
        for name, factor in (("empty", np.nan), ("x 1,000", 1000), ("x 10", 10), ("/ 100", 0.01)):
            values = rows.values_of(np.arange(len(rows)))
            values[0]["numbers"][:, column] *= factor
            yield f"main column {name}", replace(rows, values=values)


def measure_mismatches(name):
    X, y = load_table(name)
    for shots in (2, 5, 10):
        for seed in SEEDS:
            rng = np.random.default_rng(seed)
            labelled, others = draw(y, shots, seed)
            seen, rest = np.array_split(others, 2)
            new_class = y[labelled] == y[rng.choice(rest)]
            for unlabelled in (seen[:0], seen):
                model = with_unlabelled(X, y, labelled, unlabelled).model_
                rows = later_rows(X, model.examples, model.options)
                batches = {key: rows.select(at) for key, at in sound_batches(y, rest, rng)}
                right = model.answer(rows.select(rest)).codes
                for key, batch in damaged_batches(model, rows.select(rest)):
                    if np.mean(model.answer(batch).codes != right) >= 0.1:
                        batches[key] = batch
                for key, batch in batches.items():
                    yield {"batch": key, "refused": bool(find_mismatches(model, batch))}
            if len(set(y)) > 2:
                model = with_unlabelled(X, y, labelled[~new_class], seen[:0]).model_
                batch = X[y == y[labelled[new_class][0]]]
                found = find_mismatches(model, later_rows(batch, model.examples, model.options))
                yield {"batch": "a class that it never saw", "refused": bool(found)}


def mismatches():
    records = collect(measure_mismatches, table_names()).groupby("batch", sort=False)["refused"]
    rows = [(batch, len(own), f"{own.mean():.1%}") for batch, own in records]
    print_table(["new file", "files", "refused"], rows)


if __name__ == "__main__":
    mismatches()
