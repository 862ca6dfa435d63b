import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos.cli import build_parser, steps
from neurochaos.web.server import make_app
from neurochaos.web.session import Session, Targets

EXAMPLES = Path(__file__).parents[2] / "examples"
ORIGIN = "http://127.0.0.1:8000"


@pytest.fixture
def flowers(tmp_path, monkeypatch):
    """The true species of flowers.csv, which is in the working folder and has no labels."""
    monkeypatch.chdir(tmp_path)
    frame = pd.read_csv(EXAMPLES / "iris-complete.csv")
    frame.insert(0, "sample_id", [f"S{number}" for number in range(150)])
    frame.drop(columns="species").to_csv("flowers.csv", index=False)
    return frame["species"].tolist()


@pytest.fixture
def media_folder(tmp_path, monkeypatch):
    """Makes a folder of low and high items of some kind, and returns its name."""
    import soundfile
    from PIL import Image

    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)

    def make(kind):
        for number in range(12):
            name = ["low", "high"][number % 2]
            wave = np.sin(np.arange(1024) * (0.1 if name == "low" else 0.8))
            wave = 0.5 * wave + rng.normal(0, 0.1, 1024)
            folder = Path(kind, name if number < 4 else "unlabelled")
            folder.mkdir(parents=True, exist_ok=True)
            if kind == "sounds":
                soundfile.write(folder / f"{number}.aiff", wave, 8000)
            elif kind == "signals":
                pd.DataFrame({"x": wave, "y": -wave}).to_csv(folder / f"{number}.csv", index=False)
            else:
                pixels = (2000 + 1500 * wave.reshape(32, 32)).astype(np.uint16)
                Image.fromarray(pixels).save(folder / f"{number}.tif")
        return kind

    return make


class Visitor:
    """Asks what the page would, of a session in this process."""

    def __init__(self, command):
        args = build_parser().parse_args(["open", *command.split()])
        with ExitStack() as stack:
            workspace = stack.enter_context(steps.workspace(args, may_be_new=True))
            self.session = Session(workspace, Targets(args.output, args.report, args.save))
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

    def state(self):
        """The state, once the model has seen every label."""
        state = self.get("state").json
        while state["isLearning"]:
            state = self.get("state", version=state["version"]).json
        return state

    @property
    def labels(self):
        names = self.session.labelling.workspace.examples.labels.by_row()
        return {row: name for row, name in enumerate(names) if name}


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


@pytest.fixture
def serve():
    """Starts `neurochaos open` in a process of its own, which gets an `address`."""
    with ExitStack() as stack:

        def serve(command, **more):
            words = [sys.executable, "-m", "neurochaos", "open", *command.split()]
            process = subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **more)
            stack.enter_context(process)
            stack.callback(process.kill)
            said = ""
            while not (found := re.search(r"http://\S+", said)):
                line = process.stderr.readline()
                assert line, said
                said += line
            process.address = found[0]
            return process

        yield serve


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def tab(browser):
    """Opens an address in a tab. No script may fail, nor ask another host for anything."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 800}), []
    context.set_default_timeout(20_000)
    context.on("weberror", lambda error: faults.append(error.error))
    context.on("dialog", lambda d: d.accept() if d.type == "beforeunload" else faults.append(d))
    context.on("console", lambda line: "Content Security" in line.text and faults.append(line))
    own = ("http://127.0.0.1:", "file:", "data:")
    context.on("request", lambda request: request.url.startswith(own) or faults.append(request))

    def open_tab(address):
        page = context.new_page()
        page.goto(address)
        return page

    yield open_tab
    context.close()
    assert not faults
