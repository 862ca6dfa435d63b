import base64
import os
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PIL import Image
from sklearn.datasets import load_digits, load_iris

import neurochaos
from neurochaos import plots
from neurochaos.cli import main

HOSTILE = ["<script>alert(1)</script>", r"$\bad{$ & 猫", '_"><img src=x onerror=alert(1)>']


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)

    def pictures(self, kind):
        return [a["src"] for tag, a in self.tags if tag == "img" and a.get("class") == kind]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    X, y = load_iris(return_X_y=True, as_frame=True)
    labels = pd.Series(HOSTILE)[y].where(np.arange(150) % 3 == 0).to_numpy(copy=True)
    labels[3] = HOSTILE[2]
    X.rename(columns=lambda name: f"<b>{name}").assign(label=labels).to_csv(folder / "<i>.csv")
    assert main(["label", str(folder / "<i>.csv"), "--report", str(folder / "page.html")]) == 0
    return folder / "page.html"


def test_the_page_is_complete_self_contained_and_escaped(report):
    page = Page(report.read_text("utf-8"))
    assert not {"script", "i", "link", "a"} & {tag for tag, _ in page.tags}
    assert all(a["src"].startswith("data:image/") for tag, a in page.tags if tag == "img")
    assert {*HOSTILE, "<i>.csv", "<b>petal width (cm)", "What to label next"} <= {*page.texts}
    assert page.texts[page.texts.index("Labels that look mistaken") :].count("line 5") == 1
    assert len(page.pictures("plot")) == 3
    drawing = ElementTree.fromstring(base64.b64decode(page.pictures("plot")[0].split(",")[1]))
    assert {*HOSTILE[:2]} <= {*drawing.itertext()}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_a_browser_draws_the_page(report, tmp_path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync"
    flags += " --disable-background-networking --disable-component-update --window-size=1040,900"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    places = [f"--user-data-dir={tmp_path}/profile", f"--screenshot={tmp_path}/shot.png"]
    command = ["chromium", *flags.split(), *places, "--enable-logging=stderr", report.as_uri()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    assert not re.search("CONSOLE|Content Security Policy", done.stderr)
    pixels = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB")).reshape(-1, 3)
    for colour in [(31, 119, 180), (255, 127, 14), (44, 160, 44)]:  # the three classes' dots
        assert np.all(pixels == colour, axis=1).sum() > 300


def test_images_get_thumbnails(tmp_path):
    digits = load_digits(n_class=2)
    for number, (pixels, digit) in enumerate(zip(digits.images[:30], digits.target, strict=False)):
        folder = tmp_path / "digits" / (str(digit) if number < 4 else "unlabelled")
        folder.mkdir(parents=True, exist_ok=True)
        Image.fromarray((pixels * 15).astype(np.uint8)).save(folder / f"{number}.png")
    assert main(["label", str(tmp_path / "digits"), "--report", str(tmp_path / "page.html")]) == 0
    assert len(Page((tmp_path / "page.html").read_text("utf-8")).pictures("thumbnail")) >= 24


def test_plots_show_the_models_own_figures():
    X, y = load_iris(return_X_y=True)
    model = neurochaos.NeurochaosClassifier().fit(X[::10], y[::10])
    dots = plots.class_map(model, X, ax=Figure().subplots()).collections[0]
    assert len(dots.get_offsets()) == 150
    bars = plots.class_counts(model, X, Figure().subplots()).patches
    assert [bar.get_width() for bar in bars] == sorted(np.bincount(model.predict(X)), reverse=True)
    top = plots.importances(model, Figure().subplots()).get_yticklabels()[0]
    assert top.get_text() == f"x{model.feature_importances_.argmax()}"
