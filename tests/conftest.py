import os
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings

from neurochaos.io.table import Hints
from neurochaos.networks.files import DownloadError, network_file
from neurochaos.project.added_columns import ANSWERS
from neurochaos.project.choices import Choices
from neurochaos.project.reading import open_source
from neurochaos.project.workspace import Workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference values."""
    folder = os.environ.get("NEUROCHAOS_DATA")
    if not folder:
        pytest.skip("NEUROCHAOS_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session", autouse=True)
def temporary_cache(tmp_path_factory):
    """Keep the tests' embeddings out of the user's cache."""
    with mock.patch.dict(os.environ, NEUROCHAOS_CACHE=str(tmp_path_factory.mktemp("cache"))):
        yield


@pytest.fixture(scope="session")
def needs():
    """Download some networks. Outside CI, skip the test if the model hub cannot be reached."""

    def download(*networks):
        try:
            return [network_file(one, name, None) for one in networks for name in one.hashes]
        except DownloadError as error:
            if os.environ.get("CI"):
                raise
            pytest.skip(str(error))

    return download


@pytest.fixture
def cluster():
    """A Dask client of two worker processes on loopback, which restart if they are killed."""
    distributed = pytest.importorskip("distributed")
    with (
        mock.patch.dict(os.environ),  # starting a worker sets thread limits there
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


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
