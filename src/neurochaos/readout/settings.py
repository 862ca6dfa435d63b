"""The constants in which kinds of input differ.

The classes of images form clean clusters, which those of a table seldom do. So images are fitted
more closely, and the graph and the scores are trusted further.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np


@dataclass(frozen=True)
class Settings:
    # The ridge on the labelled rows: its RBF kernel's gamma, its linear part and its penalty.
    sharpness: float
    linear: float
    penalty: float
    # The graph's principal axes, its weight against that ridge, and the steps that smooth it.
    dimensions: int
    graph_weight: float
    smoothing: int
    # The ridge on all rows, its rounds of self-training, and its odds against the other ridge.
    pool_sharpness: float
    pool_landmarks: int
    pool_penalty: float
    self_training: int
    pool_odds: float
    # The prior temperature, over log(classes). A graph makes the scores of a few labels look
    # surer than they are, so with a graph up to the share ``pool_discount`` is taken off.
    temperature: float
    pool_discount: float
    # The linear part of the kernel of the ridge on all rows.
    pool_linear: float = 0.0
    # From 0 to 1, how far each class's scores are standardised over the pool before they spread.
    balance: float = 0.0
    # The odds of a mixture of Gaussians against the ridges, before the evidence lowers them.
    mixture_odds: float = 0.0
    # Inputs that are already the responses of neurons need no more of them.
    neurons: bool = True
    # A view whose labelled stimuli spread less than this counts for less, and is not magnified.
    least_spread: float = 0.0
    # The variance of the labels that no view explains, when the evidence weighs the views.
    label_noise: float = 0.06
    # Inputs that each mean something alone, as a table's columns do, also feed the rough ridge.
    rough: bool = False
    # Tables range from clean to very noisy, so their labels choose the penalty, starting from ours.
    adapts_penalty: bool = False


def blend_settings(settings: Sequence[Settings], weights: np.ndarray) -> Settings:
    """The weighted mean of each constant, for the steps that several views take together."""
    if all(other == settings[0] for other in settings):
        return settings[0]
    means = {}
    for field in fields(Settings):
        mean = float(weights @ [getattr(one, field.name) for one in settings])
        means[field.name] = mean if field.type is float else field.type(round(mean))  # type: ignore[operator]
    return Settings(**means)  # type: ignore[arg-type]


TABLES = Settings(
    sharpness=1.3,
    linear=0.25,
    penalty=0.4,
    dimensions=24,
    graph_weight=4.0,
    smoothing=0,
    pool_sharpness=0.7,
    pool_landmarks=100,
    pool_penalty=0.004,
    self_training=2,
    pool_odds=2.0,
    temperature=3.3,
    pool_discount=0.6,
    mixture_odds=5.0,
    rough=True,
    adapts_penalty=True,
)
IMAGES = Settings(
    sharpness=0.5,
    linear=0.0,
    penalty=0.1,
    dimensions=96,
    graph_weight=15.0,
    smoothing=12,
    pool_sharpness=2.0,
    pool_landmarks=1000,
    pool_penalty=0.0003,
    self_training=0,
    pool_odds=6.0,
    temperature=4.8,
    pool_discount=0.0,
)
# For wide views made by a network or by many filters, whose classes are broad, even clusters.
EMBEDDINGS = Settings(
    sharpness=0.5,
    linear=0.0,
    penalty=0.1,
    dimensions=48,
    graph_weight=4.0,
    smoothing=2,
    pool_sharpness=1.0,
    pool_landmarks=100,
    pool_penalty=0.002,
    self_training=2,
    pool_odds=4.0,
    temperature=4.8,
    pool_discount=0.0,
    balance=1.0,
)
