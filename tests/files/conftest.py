import numpy as np
import pandas as pd
import pytest

from neurochaos.io.formats import open_table
from neurochaos.io.recipe import Choices
from neurochaos.io.table import Hints
from neurochaos.io.table_data import TableData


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
        return TableData(open_table(path, Hints(**hints)))

    def read(self, source, label=None, hints=None, **choices):
        return self.open(source, **hints or {}).examples(Choices(label, **choices))

    def rewrite(self, source, label=None, answer="a", name=None):
        def constant(X, rows):
            return {
                "predicted": pd.Categorical([answer] * len(rows)),
                "confidence": np.full(len(rows), 0.5),
                "unfamiliar": np.zeros(len(rows), dtype=bool),
            }

        data = self.open(source)
        target = self.folder / name if name else data.default_output()
        data.write(target, data.examples(Choices(label)).recipe, constant)
        return target


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Tables(tmp_path_factory.mktemp("tables"))
