"""Do tuning, layers, mixed maps or hybrids help? Each variant beside its no-chaos control."""

import sys

import numpy as np
import pandas as pd
from datasets import load_table, table_names
from scipy.stats import ttest_1samp
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, StandardScaler
from sklearn.svm import SVC
from timing import print_table

from neurochaos import (
    AutoChaosNetClassifier,
    ChaosFeatures,
    ChaosNetClassifier,
    ChaosNetClassifierCV,
    CoupledLayer,
)
from neurochaos.evaluation.draws import balanced_accuracy, draw
from neurochaos.evaluation.paper import NoChaosControl
from neurochaos.evaluation.peers import few_shot_warnings_off, mean_filled, one_hot

SHOTS, DRAWS = (2, 5, 10), 5
FOUR = ("rate", "energy", "time", "entropy")
TUNED = "tuned `q`, `b` and `epsilon`"


def pair_means(stimuli):
    return np.add.reduceat(stimuli, np.arange(0, stimuli.shape[1], 2), axis=1) / 2


def variants(X, y, seed):
    """Each variant's model and its control. Whatever is chosen, is chosen from X and y alone."""
    later = {"features": FOUR, "scaling": "column"}
    search = ChaosNetClassifierCV(scoring="balanced_accuracy", **later).fit(X, y)
    tuned = later | search.best_params_
    cosine, stimuli = NoChaosControl(scaling="column"), MinMaxScaler(clip=True)
    yield "the paper's method", ChaosNetClassifier(), NoChaosControl()
    yield "four features, a range for each column", ChaosNetClassifier(**later), cosine
    yield "AutochaosNet, the mean", AutoChaosNetClassifier(), cosine
    yield "AutochaosNet, the mean and the rate", AutoChaosNetClassifier(("mean", "rate")), cosine
    yield TUNED, search.best_estimator_, cosine
    yield (
        "tuned, a second layer",
        make_pipeline(ChaosFeatures(**tuned), ChaosNetClassifier(**tuned)),
        cosine,
    )
    yield (
        "tuned, the coupled layer",
        make_pipeline(
            CoupledLayer(**search.best_params_, scaling="column"),
            ChaosNetClassifier(**tuned | {"scaling": (0, 1)}),
        ),
        make_pipeline(stimuli, FunctionTransformer(pair_means), NoChaosControl()),
    )
    for name, changes in {
        "three maps": [{"map": name} for name in ("tent", "binary", "logistic")],
        "three tents": [{"q": (tuned["q"] + shift) % 1} for shift in (0, 0.31, 0.62)],
    }.items():
        union = make_union(*(ChaosFeatures(**tuned | change) for change in changes))
        yield f"tuned, {name} on each input", make_pipeline(union, NoChaosControl()), cosine
    for name, learner in {
        "an SVM": SVC(),
        "logistic regression": LogisticRegression(),
        "50 extra trees": ExtraTreesClassifier(50, random_state=seed),
    }.items():
        hybrid = make_pipeline(ChaosFeatures(**tuned), StandardScaler(), learner)
        yield f"tuned, before {name}", hybrid, make_pipeline(stimuli, StandardScaler(), learner)


def scores():
    for table in table_names():
        print(table, file=sys.stderr)
        frame, y = load_table(table)
        numbers = one_hot(frame)
        for shots in SHOTS:
            for seed in range(DRAWS):
                known, test = draw(y, shots, seed)
                filler = mean_filled().fit(numbers[known])
                X, rows = filler.transform(numbers[known]), filler.transform(numbers[test])
                for name, *models in variants(X, y[known], seed):
                    called = (model.fit(X, y[known]).predict(rows) for model in models)
                    yield table, shots, name, *(100 * balanced_accuracy(y[test], c) for c in called)


def gain(by_table):
    """The mean of paired differences, with its 95% interval over the tables."""
    if not by_table.any():
        return ""
    low, high = ttest_1samp(by_table, 0).confidence_interval()
    return f"{by_table.mean():+.1f} ({low:+.1f} to {high:+.1f})"


def rows(results):
    tuned = results[results["variant"] == TUNED].groupby("table")["chaos"].mean()
    for name, own in results.groupby("variant", sort=False):
        by_shots = own.groupby("shots")["chaos"].mean()
        chaos, control = (own.groupby("table")[column].mean() for column in ("chaos", "control"))
        figures = (f"{value:.1f}" for value in (*by_shots, chaos.mean(), control.mean()))
        yield name, *figures, gain(chaos - control), (chaos > control).sum(), gain(chaos - tuned)


if __name__ == "__main__":
    with few_shot_warnings_off():
        results = pd.DataFrame(scores(), columns=["table", "shots", "variant", "chaos", "control"])
    header = ["mean", "control", "gain over the control", "tables won", "gain over tuning alone"]
    print_table(["variant", *map(str, SHOTS), *header], rows(results))
