"""The models that ours is measured against: scikit-learn's defaults on sensible inputs."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC

from neurochaos.data.dataset import Dataset
from neurochaos.data.signals import by_length, stretch
from neurochaos.encoders.encoding import learn_encoding
from neurochaos.encoders.kinds import KINDS
from neurochaos.neurons.population import default_population
from neurochaos.paper.chaosnet import ChaosNetClassifier

PAPER = "the paper's method"

# For each name, an unfitted model and its form of every row. No form depends on a label.
Entrants = dict[str, tuple[Any, Any]]


def peers(X: Any) -> Entrants:
    """The paper's method and the peers, with their inputs.

    They get tables, series and images as they are, texts and photos as their users would prepare
    them, and other kinds as the default model's own inputs.
    """
    if not isinstance(X, Dataset):
        return _image_peers(X) if np.ndim(X) > 2 else _table_peers(one_hot(X))
    parts = zip(X.schema.parts, X.values, strict=True)
    offers = [KINDS[part.kind].for_peers(values) for part, values in parts]
    if all("table" in offer for offer in offers):
        frames = [pd.DataFrame(offer["table"]) for offer in offers]
        table = pd.concat(frames, axis=1, ignore_index=True)
        return _table_peers(one_hot(table.mask(table.eq(""))))
    if len(offers) == 1 and offers[0]:
        groups = (_PEERS_OF[form](array) for form, array in offers[0].items())
        return {name: entrant for group in groups for name, entrant in group.items()}
    inputs = learn_encoding(X, default_population()).inputs(X.values)
    return {f"same inputs + {name}": entrant for name, entrant in _table_peers(inputs).items()}


def one_hot(table: Any) -> np.ndarray:
    """A table as floats, with a column of 0 and 1 for each category, and NaN for a lost number."""
    frame = pd.DataFrame(table).infer_objects()
    numbers = pd.get_dummies(frame, dtype=float).to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isfinite(numbers), numbers, np.nan)


def mean_filled(*steps: Any) -> Any:
    """A pipeline that first fills each missing number with its column's mean in ``fit``."""
    return make_pipeline(SimpleImputer(keep_empty_features=True), *steps)


def hog_features(images: np.ndarray) -> np.ndarray:
    """scikit-image's histograms of oriented gradients, on about 7 by 7 cells."""
    from skimage.feature import hog

    cell = [max(1, side // 7) for side in images.shape[1:3]]
    colour = -1 if images.ndim == 4 else None
    return np.array([hog(image, 9, cell, (2, 2), channel_axis=colour) for image in images])


@contextmanager
def few_shot_warnings_off() -> Iterator[None]:
    """Silence what scikit-learn's defaults say about very few rows."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        yield


def _classifiers() -> dict[str, Any]:
    return {
        "SVM": SVC(),
        "logistic regression": LogisticRegression(),
        "random forest": RandomForestClassifier(random_state=0),
        "extra trees": ExtraTreesClassifier(random_state=0),
    }


def _table_peers(numbers: np.ndarray) -> Entrants:
    scaled = {name: mean_filled(StandardScaler(), peer) for name, peer in _classifiers().items()}
    models = {PAPER: mean_filled(ChaosNetClassifier()), **scaled}
    return {name: (model, numbers) for name, model in models.items()}


def _image_peers(images: np.ndarray) -> Entrants:
    pixels = images.reshape(len(images), -1).astype(np.float32)
    pixels /= np.abs(pixels).max() or 1
    entrants = {PAPER: (ChaosNetClassifier(), images)}
    entrants |= {f"pixels + {name}": (peer, pixels) for name, peer in _classifiers().items()}
    if find_spec("skimage") and min(images.shape[1:3]) > 1:
        entrants["HOG + logistic regression"] = (LogisticRegression(), hog_features(images))
    return entrants


def _text_peers(texts: np.ndarray) -> Entrants:
    words = TfidfVectorizer(token_pattern=r"\w+|\S", ngram_range=(1, 2), sublinear_tf=True)
    ngrams = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(make_union(words, ngrams), LogisticRegression(C=10))
    return {"TF-IDF + logistic regression": (model, texts)}


def _embedding_peers(embeddings: np.ndarray) -> Entrants:
    points = normalize(embeddings.astype(np.float32))
    return {
        f"embedding + {PAPER}": (ChaosNetClassifier(), points),
        "embedding + logistic regression": (LogisticRegression(C=10), points),
        "embedding + SVM": (SVC(), points),
    }


def _series_peers(series: np.ndarray) -> Entrants:
    """Each series is one row of a table, resampled to the median length."""
    length = max(int(np.median([one.shape[1] for one in series])), 1)
    flat = np.full((len(series), len(series[0]), length), np.nan)
    for rows, stack in by_length(series):
        flat[rows] = stretch(stack, length)
    return _table_peers(flat.reshape(len(series), -1))


_PEERS_OF = {
    "images": _image_peers,
    "series": _series_peers,
    "texts": _text_peers,
    "embeddings": _embedding_peers,
}
