"""A new kind needs only its encoder and a line in `KINDS`."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from neurochaos import MismatchWarning, NeurochaosClassifier
from neurochaos.encoders import drift
from neurochaos.encoders.base import Encoder
from neurochaos.encoders.kinds import KINDS
from neurochaos.evaluation.peers import peers
from neurochaos.readout.settings import TABLES
from neurochaos.readout.views import View
from neurochaos.web.items import Items

X, y = pd.DataFrame({"word": ["a" * n for n in range(1, 21)]}), np.repeat(["short", "long"], 10)


@dataclass(frozen=True)
class LengthEncoder(Encoder):
    keeps = shown_as = "lengths"
    form = "text"

    @classmethod
    def find(cls, cells, free, options):
        return []

    @classmethod
    def read(cls, part, details, known):
        return {"lengths": np.array([[len(cell) or np.nan] for cell in part.first], dtype=float)}

    @classmethod
    def learn(cls, values, details, population):
        return cls()

    def encode(self, values):
        return np.nan_to_num(values["lengths"] / 20 - 0.5)

    @property
    def views(self):
        return [View("length", 1, TABLES)]

    @classmethod
    def faults(cls, known, new, codes):
        return drift.emptied(known["lengths"], new["lengths"], codes)

    @classmethod
    def for_peers(cls, values):
        return {"table": values["lengths"]}


def test_a_new_kind_is_learned_checked_shown_and_given_to_peers(monkeypatch):
    monkeypatch.setitem(KINDS, "length", LengthEncoder)
    model = NeurochaosClassifier(kinds="length").fit(X, y)
    assert model.score(X, y) > 0.9
    with pytest.warns(MismatchWarning, match="'word' is mostly empty"):
        model.predict(X.assign(word=""))
    examples = model.model_.examples
    (piece,) = Items(SimpleNamespace(source=None), None, examples).pieces
    assert (piece.form, piece.name) == ("text", "word")
    assert peers(examples)["SVM"][1].ravel().tolist() == list(range(1, 21))
