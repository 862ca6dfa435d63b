from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from neurochaos.io.added import ANSWERS
from neurochaos.io.choices import Choices
from neurochaos.io.reading import open_source
from neurochaos.io.table import Hints
from neurochaos.workspace import Workspace


def as_frame(dataset):
    columns = {}
    for part, values in zip(dataset.schema.parts, dataset.values, strict=True):
        (array,) = values.values()
        for name, column in zip(part.columns, array.T, strict=True):
            is_number = part.kind == "number"
            columns[name] = column if is_number else pd.Categorical([c or None for c in column])
    return pd.DataFrame(columns)


class Tables:
    """Makes files, reads them, and writes them back with a fixed answer."""

    def __init__(self, folder):
        self.folder = folder

    def save(self, content, name="in.csv"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def open(self, source, **hints):
        path = self.save(source) if isinstance(source, str | bytes) else source
        return open_source(path, Hints(**hints))

    def read(self, source, label=None, hints=None, **choices):
        workspace = Workspace(self.open(source, **hints or {}), Choices(label, **choices))
        reading, examples = workspace.reading, workspace.examples
        return SimpleNamespace(
            X=as_frame(examples),
            y=examples.labels.by_row(),
            labelled=examples.labels.given,
            label=reading.label,
            rows=reading.rows,
            places=[workspace.place(row) for row in range(len(examples))],
            notes=reading.notes,
            problems=reading.problems.notes(workspace.source),
        )

    def rewrite(self, source, label=None, answer="a", name=None):
        def constant(block, rows):
            return {
                "predicted": pd.Categorical([answer] * len(rows)),
                "confidence": np.full(len(rows), 0.5),
                "unfamiliar": np.zeros(len(rows), dtype=bool),
            }

        workspace = Workspace(self.open(source), Choices(label))
        target = self.folder / name if name else workspace.source.default_output()
        workspace.write(target, constant, ANSWERS)
        return target


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Tables(tmp_path_factory.mktemp("tables"))
