"""A model's answers as columns, and a running count of them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from neurochaos._utils.wording import counted, listing
from neurochaos.io.table import Added

DOUBTFUL = 0.7  # a row with less confidence is worth a look
MISTAKEN = 0.5  # a label with more doubt is more likely a slip than not


def class_names(model: Any) -> list[str]:
    """The model's classes as a file spells them."""
    return [str(label) for label in model.classes_.tolist()]


def answer_columns(model: Any, X: Any) -> Added:
    """The class of each row and, if the model gives them, its confidence and unfamiliarity."""
    names = class_names(model)
    if not hasattr(model, "assess"):
        codes = pd.Index(model.classes_).get_indexer(model.predict(X) if len(X) else [])
        return {"predicted": pd.Categorical.from_codes(codes, names)}
    probabilities, unfamiliar = np.empty((0, len(names))), np.empty(0, dtype=bool)
    if len(X):
        probabilities, unfamiliar = model.assess(X)
    return {
        "predicted": pd.Categorical.from_codes(probabilities.argmax(axis=1), names),
        "confidence": probabilities.max(axis=1).astype(float).round(3),
        "unfamiliar": unfamiliar,
    }


def mistaken_labels(model: Any) -> np.ndarray:
    """The rows of the last fit whose label is very likely wrong, the likeliest first."""
    doubt = np.nan_to_num(getattr(model, "label_doubt_", np.empty(0)))
    return np.argsort(-doubt, kind="stable")[: np.sum(doubt > MISTAKEN)]


@dataclass
class Tally:
    """Counts of answers, leaving out the rows at the positions `labelled`."""

    labelled: Sequence[int] | np.ndarray = ()
    classes: Counter[str] = field(default_factory=Counter)
    flags: Counter[str] = field(default_factory=Counter)

    def answer(self, model: Any, X: Any, rows: np.ndarray) -> Added:
        """Answer these rows, and count the answers."""
        columns = answer_columns(model, X)
        new = ~np.isin(rows, self.labelled)
        self.classes.update(columns["predicted"][new].value_counts().to_dict())
        if "confidence" in columns:
            self.flags.update(
                doubtful=int(np.sum(columns["confidence"][new] < DOUBTFUL)),
                unfamiliar=int(np.sum(columns["unfamiliar"][new])),
            )
        return columns

    def notes(self, noun: str) -> list[str]:
        """The counts, in sentences."""
        if not self.classes.total():
            return [f"Every {noun} had a label already."]
        classes = listing((f"{name} ({n:,})" for name, n in self.classes.items() if n), 20)
        notes = [f"Labelled {counted(self.classes.total(), noun)}: {classes}."]
        if self.flags:
            notes.append(
                f"Of those, {self.flags['doubtful']:,} doubtful (confidence under {DOUBTFUL}) and "
                f"{self.flags['unfamiliar']:,} unfamiliar (unlike what the model has seen)."
            )
        return notes
