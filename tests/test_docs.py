"""Every Python block and every `neurochaos` line in a shell block runs, a page at a time."""

import re
import shlex
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pytest
from PIL import Image

from neurochaos.cli import main
from neurochaos.networks.catalogue import ENGLISH, VISION

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
OPTIONAL = ("dask", "transformers")


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "photos").mkdir()
    for n, pixels in enumerate(np.random.default_rng(0).integers(0, 256, (4, 40, 40, 3), np.uint8)):
        Image.fromarray(pixels).save(tmp_path / "photos" / f"{n}.jpg")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "page", [p for p in PAGES if "```" in p.read_text("utf-8")], ids=lambda p: p.name
)
def test_examples_run(page, scratch, needs):
    if re.search("examples/(tickets|photos)", page.read_text("utf-8")):
        needs(ENGLISH, VISION)
    namespace = {}
    for language, code in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S):
        if language == "python":
            for module in OPTIONAL:
                if re.search(rf"^(from|import) {module}\b", code, re.M):
                    pytest.importorskip(module)
            exec(compile(code, page.name, "exec"), namespace)
        elif language == "sh":
            for arguments in re.findall(r"(?:^|/bin/)neurochaos (.*)", code, re.M):
                assert main(shlex.split(arguments)) == 0, arguments


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
