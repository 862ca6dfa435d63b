"""Notice the answers of an earlier run that a person has typed over."""

from collections import Counter

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import meaning_key, tidy
from neurochaos.model.answers import Answers
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.readout.geometry import squared_distances

_ROUNDING = 0.0015  # files keep three decimals of a confidence
_FEWEST_ROWS, _LANDMARKS, _PENALTY = 20, 300, 0.01
_LEAST_SURPRISE = 0.2  # a typed answer's confidence is this much above the new model's
# The answers around it also miss it by this much, plus this many times their usual error. An error
# is seldom over 1, so a larger factor would hide even a plain correction in a noisy file.
_LEAST_ERROR, _SPREADS = 0.4, 2


def wrote(answers: Answers, confidence: np.ndarray) -> bool:
    """Whether these answers are the ones that a file with this `confidence` was given."""
    if answers.confidence is None or np.isnan(confidence).all():
        return False
    gaps = np.abs(confidence - answers.confidence)[~np.isnan(confidence)]
    return bool(np.mean(gaps < _ROUNDING) > 0.9)


def find_corrections(
    predicted: np.ndarray,
    confidence: np.ndarray,
    model: Model | PublishedModel,
    rows: Dataset,
    answers: Answers,
) -> np.ndarray:
    """The rows whose text in `predicted` no model wrote. `confidence` is NaN where there is none.

    `answers` are the model's for the same `rows`. If it is the model that wrote the file, every
    difference is a correction. If labels have been added since, many answers differ, so a
    correction must also contradict its own confidence and the earlier answers around it.
    """
    names = class_names(answers.classes)
    known = {meaning_key(name): code for code, name in enumerate(names)}
    known |= {name: code for code, name in enumerate(names)}
    texts = [tidy(text) for text in predicted]
    codes = np.array([known.get(text, known.get(meaning_key(text), -1)) for text in texts])
    is_filled = np.array([bool(text) for text in texts])
    differs = is_filled & (codes != answers.codes)
    if not differs.any():
        return np.empty(0, dtype=int)
    if isinstance(model, PublishedModel) or answers.probabilities is None:
        # With no confidence to compare, only a model that learned from other rows is known to be
        # the one that wrote the file.
        is_same = not rows.labels.given.any() and differs.mean() < 0.5
        return np.flatnonzero(differs & is_same)
    probability = answers.probabilities[np.arange(len(codes)), codes]
    surprise = np.where(codes >= 0, confidence - probability, np.nan)
    if wrote(answers, confidence):
        return np.flatnonzero(differs & ~(np.abs(surprise) < _ROUNDING))  # a tie is no correction

    # A name that is no class was typed, unless so many rows have it that it once was a class.
    counts = Counter(texts)
    is_rare = np.array([counts[text] <= max(2, 0.02 * len(texts)) for text in texts])
    is_typed = differs & (codes < 0) & is_rare
    is_scored = (codes >= 0) & np.isfinite(confidence)
    suspects = np.flatnonzero(differs & is_scored & (surprise > _LEAST_SURPRISE))
    if len(suspects) and is_scored.sum() >= _FEWEST_ROWS:
        scored = np.flatnonzero(is_scored)
        points = model.points(rows.select(scored))
        stands_out = _stands_out(points, codes[scored], confidence[scored], len(names))
        is_typed[np.intersect1d(suspects, scored[stands_out])] = True
    return np.flatnonzero(is_typed)


def _stands_out(
    points: np.ndarray, codes: np.ndarray, confidence: np.ndarray, n_classes: int
) -> np.ndarray:
    """The answers that the other rows' answers speak against, as a model is smooth."""
    rows = np.arange(len(codes))
    probabilities = np.outer((1 - confidence) / max(n_classes - 1, 1), np.ones(n_classes))
    probabilities[rows, codes] = confidence
    distances = squared_distances(points, points[spaced(len(points), _LANDMARKS)]).astype(float)
    design = np.exp(-distances / (distances.mean() + 1e-30))
    normal = design.T @ design + _PENALTY * np.eye(design.shape[1])
    influence = np.linalg.solve(normal, design.T).T
    # A ridge's error on a row that it has not seen follows from its error on all, in closed form.
    errors = probabilities - influence @ (design.T @ probabilities)
    errors /= 1 - np.vecdot(influence, design)[:, None]
    error = errors[rows, codes]
    is_outvoted = (probabilities - errors).argmax(axis=1) != codes
    return is_outvoted & (error > _LEAST_ERROR + _SPREADS * np.quantile(np.abs(error), 0.8))
