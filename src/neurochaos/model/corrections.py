"""Notice the answers of an earlier run that a person has typed over."""

from collections import Counter

import numpy as np

from neurochaos.data.dataset import Dataset
from neurochaos.data.labels import class_names
from neurochaos.data.spelling import meaning_key, tidy
from neurochaos.model.answers import Answers
from neurochaos.model.model import Model
from neurochaos.model.published import PublishedModel
from neurochaos.readout.geometry import squared_distances

_ROUNDING = 0.0015  # files keep three decimals of a confidence
_NEIGHBOURS = 3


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
    if np.mean(np.abs(confidence - answers.confidence)[is_filled] < _ROUNDING) > 0.9:
        return np.flatnonzero(differs & ~(np.abs(surprise) < _ROUNDING))  # a tie is no correction

    # A name that is no class was typed, unless so many rows have it that it once was a class.
    counts = Counter(texts)
    is_rare = np.array([counts[text] <= max(2, 0.02 * len(texts)) for text in texts])
    is_new_name = differs & (codes < 0) & is_rare
    usual = np.abs(surprise[~np.isnan(surprise)])
    limit = 0.3 + 3 * np.quantile(usual, 0.9) if len(usual) else np.inf
    candidates = np.flatnonzero(differs & (surprise > limit))
    if len(candidates):
        every = model.points(rows)
        distances = squared_distances(every[candidates], every)
        distances[np.arange(len(candidates)), candidates] = np.inf
        nearest = np.argsort(distances, axis=1)[:, :_NEIGHBOURS]
        candidates = candidates[(codes[nearest] == answers.codes[candidates, None]).all(axis=1)]
    return np.union1d(candidates, np.flatnonzero(is_new_name))
