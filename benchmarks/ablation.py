"""What each part of the default model is worth, found by switching it off."""

from contextlib import ExitStack
from dataclasses import replace
from itertools import product
from unittest.mock import patch

import images
import tables
from datasets import image_names, load_table, table_names
from protocol import collect, paired_interval, with_unlabelled
from timing import print_table

from neurochaos.evaluation.draws import balanced_accuracy
from neurochaos.neurons.population import build_population
from neurochaos.readout.settings import IMAGES, TABLES

WHOLE = {"the whole model": {}}
NO_NEURONS = {"model.learning.default_population": lambda: None}
# Held-out scores change no answer when classes are taken to be equal, and cost most of a fit.
NO_FOLDS = {"model.lesson.held_out_rows": lambda *_: []}
MIXED = build_population(128, 3, 0.467354, 0.25, ["tent", "binary", "logistic"])


def settings(**changes):
    return {
        "encoders.number.encoder.TABLES": replace(TABLES, **changes),
        "encoders.category.TABLES": replace(TABLES, **changes),
        "encoders.image.encoder.IMAGES": replace(IMAGES, **changes),
    }


SHARED_PARTS = {
    "neurons": NO_NEURONS,
    "relevance of inputs": {"readout.metric._RELEVANCE_POWER": 0},
    "shrinkage within classes": {"readout.metric._SHRINKAGE": 1e12},
    "curved kernel": settings(sharpness=0.01),
}
TABLE_PARTS = SHARED_PARTS | {
    "pulling in long tails": {"encoders.number.scale._MOST_BEND": 0},
    "linear kernel": settings(linear=0),
    "tent map alone, against three maps": {"model.learning.default_population": lambda: MIXED},
}
IMAGE_PARTS = SHARED_PARTS | {
    "alignment": {"encoders.image.encoder._CLEAR_BORDER": 0},
    "tolerance of small moves": {"encoders.image.encoder._TOLERANCE": 0},
}
POOL_PARTS = {
    "graph": settings(graph_weight=0),
    "self-training and smoothing": settings(self_training=0, smoothing=0),
}
TABLE_POOL_PARTS = POOL_PARTS | {
    "proportions": {"encoders.number.encoder.learn_proportions": lambda _: None},
    "mixture": settings(mixture_odds=0),
}


def scores(variants, X, y, draws, unlabelled=False):
    for record, labelled, test in draws:
        asked = X.take(test, axis=0)
        for name, patches in variants.items():
            with ExitStack() as stack:
                for target, value in (NO_FOLDS | patches).items():
                    stack.enter_context(patch(f"neurochaos.{target}", value))
                model = with_unlabelled(X, y, labelled, test if unlabelled else test[:0])
            score = balanced_accuracy(y[test], model.predict(asked))
            yield record | {"model": name, "score": score}


def on_table(name, variants, seeds, unlabelled=False):
    X, y = load_table(name)
    return scores(variants, X, y, tables.draws(y, seeds), unlabelled)


def on_images(name, variants, seeds, unlabelled=False):
    X, y, test = images.load(name)
    draws = ((*draw, test[:3000]) for draw in images.draws(y, test, seeds, shots=(1, 2)))
    return scores(variants, X, y, draws, unlabelled)


def gains(records):
    """For each variant, what the whole model gains over it on each draw."""
    wide = records.pivot(index=["data", "shots", "seed"], columns="model", values="score")
    return wide.drop(columns=[*WHOLE]).rsub(wide[next(iter(WHOLE))], axis=0)


def parts(seeds):
    columns = []
    for measure, names, own, own_pooled, n in (
        (on_table, table_names(), TABLE_PARTS, TABLE_POOL_PARTS, len(seeds)),
        (on_images, image_names(), IMAGE_PARTS, POOL_PARTS, 3),
    ):
        alone = gains(collect(measure, names, WHOLE | own, seeds[:n]))
        pooled = gains(collect(measure, names, WHOLE | own_pooled, seeds[:3], True))
        columns.append({part: paired_interval(d) for part, d in [*alone.items(), *pooled.items()]})
    every = TABLE_PARTS | IMAGE_PARTS | TABLE_POOL_PARTS
    print_table(
        ["part", "tables", "images"], ([p, *(c.get(p, "") for c in columns)] for p in every)
    )


def tuned_control(seeds):
    """Search the control's constants on the tuning draws, then compare on these."""
    grid = {
        f"softness {softness}, sharpness {sharpness}, penalty {penalty}": NO_NEURONS
        | {"encoders.number.scale.SOFTNESS": softness}
        | {"encoders.category._SCALE": softness * 0.5**0.5}
        | settings(sharpness=sharpness, penalty=penalty)
        for softness, sharpness, penalty in product((1.5, 2.2, 3.0), (0.8, 1.3, 2), (0.2, 0.4))
    }
    tuning = collect(on_table, table_names(), grid, range(100, 110))
    best = tuning.groupby("model")["score"].mean().idxmax()
    gain = gains(collect(on_table, table_names(), WHOLE | {best: grid[best]}, seeds))[best]
    rows = [
        ("draws", paired_interval(gain)),
        ("tables", paired_interval(gain.groupby("data").mean())),
    ]
    print_table(["paired over", f"the neurons against the control at {best}"], rows)
