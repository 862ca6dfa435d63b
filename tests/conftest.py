import os
import re
import shutil
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from PIL import Image

from neurochaos.cli import build_parser, main, options, steps
from neurochaos.io.folder import open_source
from neurochaos.io.outputs import Outputs
from neurochaos.io.table import Hints
from neurochaos.networks.files import DownloadError, network_file
from neurochaos.project.added_columns import ANSWERS
from neurochaos.project.choices import Choices
from neurochaos.project.opening import open_project
from neurochaos.project.project import LABELLED, Request
from neurochaos.project.writing import write_table
from neurochaos.web.server import make_app
from neurochaos.web.session import Session, Targets

ORIGIN = "http://127.0.0.1:8000"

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


@contextmanager
def opened(path, **request):
    with Outputs([Path(path)], force=True) as outputs:
        yield open_project(Request(Path(path), **request), outputs)


@pytest.fixture
def project():
    """Opens a project, for the rest of the test."""
    with ExitStack() as stack:
        yield lambda path, **request: stack.enter_context(opened(path, **request))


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
        self.folder = self._root = folder

    def save(self, content, name="in.csv"):
        self.folder = Path(tempfile.mkdtemp(dir=self._root))  # away from the last file's ledger
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def open(self, source, **hints):
        path = self.save(source) if isinstance(source, str | bytes) else source
        return open_source(path, Hints(**hints))

    def read(self, source, label=None, hints=None, **choices):
        path = self.save(source) if isinstance(source, str | bytes) else source
        with opened(path, hints=Hints(**hints or {}), choices=Choices(label, **choices)) as project:
            reading, examples = project.reading, project.examples
        return SimpleNamespace(
            X=as_frame(examples),
            y=examples.labels.by_row(),
            labelled=examples.labels.given,
            label=reading.label,
            rows=reading.rows,
            places=[project.place(row) for row in range(len(examples))],
            notes=reading.notes,
            problems=reading.problems.notes(project.source),
        )

    def rewrite(self, source, label=None, answer="a", name=None):
        def constant(block, rows):
            return {
                "predicted": pd.Categorical([answer] * len(rows)),
                "confidence": np.full(len(rows), 0.5),
                "unfamiliar": np.zeros(len(rows), dtype=bool),
            }

        path = self.save(source) if isinstance(source, str | bytes) else source
        target = self.folder / name if name else None
        with opened(path, choices=Choices(label), output=target, writes=LABELLED) as project:
            write_table(project, constant, ANSWERS)
        return project.target


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    return Tables(tmp_path_factory.mktemp("tables"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a folder that holds iris.csv, and checks its exit status."""
    shutil.copy(Path(__file__).parents[1] / "examples" / "iris.csv", tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        try:
            result = main(command.split())
        except SystemExit as stop:
            result = stop.code
        out, err = capsys.readouterr()
        assert result == status, err
        assert status == 0 or err.count("\n") == 1
        return SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def iris(run):
    """The example with all its labels."""
    return pd.read_csv("iris.csv").assign(
        species=np.repeat(["setosa", "versicolor", "virginica"], 50)
    )


@pytest.fixture
def shapes(run):
    """A folder of noisy bars, two of each kind labelled; a file's name tells its kind."""
    rng = np.random.default_rng(0)
    for number in range(24):
        kind = ["across", "upright"][number % 2]
        side = int(rng.integers(40, 90))
        pixels = rng.integers(0, 40, (side, side), dtype=np.uint8)
        pixels[side // 2 - 4 : side // 2 + 4, 6:-6] = 255
        path = Path(
            "shapes", kind if number < 4 else "", f"{kind}{number}.{'png' if number % 3 else 'jpg'}"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.T if number % 2 else pixels).save(path)


@pytest.fixture
def rare(run):
    """The true label of each id in rare.csv, which has no labels. The rare rows lie apart."""
    rng, ids = np.random.default_rng(0), [f"S{number}" for number in range(300)]
    is_rare = rng.random(300) < 0.14
    numbers = rng.normal(size=(300, 3)) + 4 * is_rare[:, None]
    frame = pd.DataFrame(numbers.round(3), pd.Index(ids, name="id")).add_prefix("x")
    frame.to_csv("rare.csv")
    return pd.Series(np.where(is_rare, "rare", "not rare"), ids)


class Visitor:
    """Asks what the page would, of a session in this process."""

    def __init__(self, command):
        args = build_parser().parse_args(["open", *command.split()])
        with ExitStack() as stack:
            outputs = stack.enter_context(steps.outputs(args))
            request = steps.request(args, may_be_new=True, is_page=True, **options.search_of(args))
            words = ["open", *command.split()]
            self.session = Session(request, outputs, Targets(args.report, args.save), words)
            stack.callback(self.session.close)
            self.stop = stack.pop_all().close
        self.client = make_app(self.session, 8000, "secret", "ticket").test_client()
        self._ids = count()

    def get(self, path, **query):
        address = f"{ORIGIN}/secret/{self.session.reading}/{path}"
        return self.client.get(address, query_string=query)

    def send(self, action, status=200, **body):
        address = f"{ORIGIN}/secret/{self.session.reading}/{action}"
        body = {"id": next(self._ids), **body}
        response = self.client.post(address, json=body, headers={"Origin": ORIGIN})
        assert response.status_code == status, response.text
        return response.json["result"] if status == 200 else response.text

    def label(self, labels):
        self.send("label", labels=list(labels.items()))

    def rows(self, **query):
        """The rows of the cards that the page would get."""
        return list(map(int, re.findall(r'data-row="(\d+)"', self.get("cards", **query).text)))

    def state(self):
        """The state, once the model has seen every label."""
        state = self.get("state").json
        while state["isLearning"]:
            state = self.get("state", version=state["version"]).json
        return state

    @property
    def labels(self):
        names = self.session.project.examples.labels.by_row()
        return {row: name for row, name in enumerate(names) if name is not None}


@pytest.fixture
def visit():
    """Opens some data, after stopping the last visit as abruptly as a kill would."""
    visitors = []

    def visit(command):
        if visitors:
            visitors.pop().stop()
        visitors.append(Visitor(command))
        return visitors[0]

    yield visit
    for visitor in visitors:
        visitor.stop()
