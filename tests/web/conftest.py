import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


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
