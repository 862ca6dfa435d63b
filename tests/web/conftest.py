import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from werkzeug.serving import make_server

from neurochaos.web.server import Doorway, make_app

EXAMPLES = Path(__file__).parents[2] / "examples"
PATIENCE = 60  # seconds, for a machine that is busy with other tests

# The page's clock stands still but for what a test adds to it, so that the timing of keys is exact
# on any machine. Each key comes after the next of `gaps`.
CLOCK = """
window.clock = performance.now();
window.gaps = [];
const stamps = new WeakMap();
performance.now = () => clock;
Object.defineProperty(Event.prototype, "timeStamp", { get() {
  if (!stamps.has(this) && this.type === "keydown") clock += gaps.shift() ?? 0;
  if (!stamps.has(this)) stamps.set(this, clock);
  return stamps.get(this);
} });
"""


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


def installed(*names):
    """The path of a browser. Outside CI, the test is skipped without it."""
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {names[0]} on PATH")
    return path


@pytest.fixture(scope="module")
def browser():
    path = installed("chromium")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        flags.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
        yield driver.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def tab(browser):
    """Opens an address in a tab. No script may fail, nor ask another host for anything."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(1000 * PATIENCE)
    context.add_init_script(CLOCK)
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


class Window:
    """What tests of the keys need of either browser. `faults` are the errors of its scripts."""

    def open(self, address, is_clock_real=False):
        self.go(address)
        self.wait("document.querySelector('#card .item[data-painted]')")
        if not is_clock_real:
            self.evaluate(f"(() => {{ {CLOCK} }})()")

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not self.evaluate(f"Boolean({condition})"):
            assert time.monotonic() < deadline and not self.faults, (condition, self.faults)
            time.sleep(0.01)

    def type(self, keys, gaps):
        """Press keys, each so many milliseconds after the last."""
        self.evaluate(f"window.gaps = {[int(gap) for gap in gaps]}")
        self.press(keys)


class Chromium(Window):
    def __init__(self, browser):
        self._page, self.faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
        self._page.on("pageerror", lambda error: self.faults.append(error))
        self._page.on("dialog", lambda dialog: dialog.accept())
        self.go, self.evaluate = self._page.goto, self._page.evaluate
        self.click = self._page.mouse.click

    def press(self, keys):
        for key in keys:
            self._page.keyboard.press(key)


# The codes that the WebDriver standard gives to keys that are no characters.
WEBDRIVER_KEYS = {
    "Backspace": "\ue003",
    "Tab": "\ue004",
    "Enter": "\ue006",
    "Escape": "\ue00c",
    "ArrowLeft": "\ue012",
    "ArrowDown": "\ue015",
}


class Firefox(Window):
    """Playwright needs its own build of Firefox. Any build speaks WebDriver BiDi."""

    def __init__(self, socket):
        self._socket, self._ids, self.faults = socket, count(), []
        self._ask("session.new", capabilities={})
        self._ask("session.subscribe", events=["log.entryAdded"])
        self._tab = self._ask("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 720}
        self._ask("browsingContext.setViewport", context=self._tab, viewport=size)

    def go(self, address):
        self._ask("browsingContext.navigate", context=self._tab, url=address, wait="complete")

    def evaluate(self, script):
        expression, target = f"JSON.stringify(({script}) ?? null)", {"context": self._tab}
        reply = self._ask(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def press(self, keys):
        codes = [WEBDRIVER_KEYS.get(key, key) for key in keys]
        self._act("key", [{"type": way, "value": c} for c in codes for way in ("keyDown", "keyUp")])

    def click(self, x, y):
        clicks = [{"type": way, "button": 0} for way in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}, *clicks])

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._ask("input.performActions", context=self._tab, actions=[source])

    def _ask(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE)))["type"] == "event":
            entry = reply["params"]
            # Firefox's own controls raise an AbortError if their sound goes before it has started.
            if entry["type"] == "javascript" and not entry["text"].startswith("AbortError"):
                self.faults.append(entry["text"])
        assert reply["type"] == "success", reply
        return reply["result"]


@pytest.fixture(scope="module")
def chromium(browser):
    return Chromium(browser)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path, profile = installed("firefox-esr", "firefox"), tmp_path_factory.mktemp("firefox")
    connect = pytest.importorskip("websockets.sync.client").connect
    # Offline, it reaches loopback alone. Remote control also turns off updates and telemetry.
    settings = {"network.dns.disabled": True, "network.proxy.type": 0, "fission.autostart": False}
    lines = (
        f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in settings.items()
    )
    (profile / "user.js").write_text("\n".join(lines))
    words = [path, "--headless", "--offline", "--no-remote", "--profile", profile]
    words += ["--remote-debugging-port=0", "about:blank"]
    with ExitStack() as stack:
        log = stack.enter_context((profile / "log").open("w"))
        process = subprocess.Popen(
            words, stdout=log, stderr=log, env=os.environ | {"HOME": str(profile)}
        )
        stack.enter_context(process)
        stack.callback(process.kill)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"ws://\S+(?=\n)", said := (profile / "log").read_text())):
            assert process.poll() is None and time.monotonic() < deadline, said
            time.sleep(0.05)
        socket = connect(f"{found[0]}/session", proxy=None, open_timeout=PATIENCE)
        yield Firefox(stack.enter_context(socket))


@pytest.fixture(params=["chromium", "firefox"])
def window(request, host):
    """A tab of each browser in turn. It leaves the page before the `host` stops."""
    window = request.getfixturevalue(request.param)
    yield window
    faults = list(window.faults)
    window.go("about:blank")
    window.faults.clear()
    assert not faults


@pytest.fixture
def host(visit):
    """Serves a visit from this process, with an `address`. Each way takes `delay()` seconds."""
    with ExitStack() as stack:

        def host(command, delay=lambda: 0):
            def slowly(*request):
                time.sleep(delay())
                reply = doorway(*request)
                time.sleep(delay())
                return reply

            visitor, server = visit(command), make_server("127.0.0.1", 0, slowly, threaded=True)
            doorway = Doorway(make_app(visitor.session, server.port, "secret", "ticket"))
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            stack.callback(doorway.close, visitor.session.announce)
            stack.callback(server.shutdown)
            visitor.address = f"http://127.0.0.1:{server.port}/secret/"
            return visitor

        yield host
