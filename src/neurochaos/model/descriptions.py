"""The names and descriptions of classes, as the inputs of rows that said those things."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from neurochaos.data.options import Options
from neurochaos.data.spelling import as_phrase
from neurochaos.encoders.encoding import Encoding


def class_hints(encoding: Encoding, classes: Sequence[Any], options: Options) -> np.ndarray | None:
    """The hints (classes, inputs), with zeros for a class whose words tell nothing, or None."""
    descriptions = options.descriptions or {}
    owners, phrases = [], []
    for code, label in enumerate(classes):
        for phrase in filter(None, [as_phrase(str(label)), descriptions.get(label, "").strip()]):
            owners.append(code)
            phrases.append(phrase)
    found = encoding.hints(phrases, options) if phrases else None
    if found is None or not found.any():
        return None
    hints = np.zeros((len(classes), found.shape[1]), dtype=np.float32)
    np.add.at(hints, owners, found / np.bincount(owners)[owners, None])
    return hints
