"""Rows of a set of any kind, encoded once as a project does, to learn from again and again."""

from dataclasses import replace

import numpy as np
import pandas as pd
from datasets import load_images, load_table, table_names
from timing import data_folder

from neurochaos.data.labels import UNLABELLED, Labels
from neurochaos.data.options import Options
from neurochaos.estimators.arguments import first_rows
from neurochaos.model.learning import Learner

KINDS = ("tables", "images", "text", "photos", "signals", "sounds")


def set_names(*kinds):
    """Names such as `text/trec`. Of the images, only the sets with large classes."""
    names = {"tables": table_names(), "images": ["fashion_mnist", "mnist"]}
    for kind in set(kinds) - set(names):
        names[kind] = pd.read_csv(data_folder() / kind / "INDEX.tsv", sep="\t")["name"]
    return [f"{kind}/{name}" for kind in kinds for name in names[kind]]


def load_set(name):
    """`X` in a form that has `take`, and labels as text."""
    kind, own = name.split("/")
    path = data_folder() / name
    if kind == "tables":
        return load_table(own)
    if kind == "text":
        frame = pd.read_csv(f"{path}.csv.gz", dtype=str, keep_default_na=False)
        X, y = frame[["text"]], frame["class"]
    elif kind == "images":
        X, y = load_images(own)[2:]
    elif kind == "signals":
        with np.load(f"{path}.npz") as arrays:
            X, y = arrays["X"], arrays["y"]
    else:
        files = sorted(path.glob("*/*"))
        X, y = pd.DataFrame({"path": files}), [file.parent.name for file in files]
    return X, np.array(y).astype(str).astype(object)


class LabelledPool:
    """Some rows of a set. `truth` has the position of each row's class in `classes`."""

    def __init__(self, name, X, y, rows):
        options = Options(kinds="signal" if name.startswith("signals/") else None)
        self.dataset = first_rows(X.take(rows, axis=0), options)
        self.classes, self.truth = np.unique(y[rows], return_inverse=True)
        self.learner = Learner(self.dataset, options)

    def examples(self, labelled, audited=()):
        codes, marks = np.full(len(self.truth), UNLABELLED), np.zeros(len(self.truth), dtype=bool)
        marks[list(audited)] = True
        codes[labelled], codes[marks] = self.truth[labelled], self.truth[marks]
        labels = Labels(self.classes, codes).select(slice(None))
        return replace(self.dataset, labels=labels, audited=marks)

    def learn(self, labelled, audited=(), shares="auto"):
        """A model of these rows' labels, and its answers for all the rows."""
        self.learner.options = replace(self.learner.options, class_shares=shares)
        model = self.learner.learn(self.examples(labelled, audited))
        return model, self.learner.answer(model)
