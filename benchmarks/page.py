"""How soon the labelling page answers a key, measured inside Chromium, and how soon it opens.

Needs Chromium on PATH and the extra `test`. Arguments choose sets by the start of their names.
"""

import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright
from timing import data_folder, print_table

SHOTS, KEYS = 3, 15
READING_MS = 450  # the page ignores a key that comes much sooner after its item

# For each key: the milliseconds until the next item is painted, until the label is shown as
# saved, until the side panel has the answers of a model that knows it, and until their accuracy.
WATCH = """() => {
  window.times = [];
  const card = document.querySelector("#card"), saved = document.querySelector("#saved");
  let count = Number(document.body.dataset.labels);
  addEventListener("keydown", (event) => {
    const [row, wanted, own] = [card.dataset.row, ++count, {}];
    const tests = {
      next: () => card.dataset.row && card.dataset.row !== row,
      saved: () => saved.textContent.startsWith("✓"),
      fresh: () => Number(document.body.dataset.learned) >= wanted,
      accuracy: () => Number(document.body.dataset.labels) >= wanted,
    };
    times.push(own);
    requestAnimationFrame(function look() {
      for (const name in tests) {
        if (!tests[name]()) continue;
        delete tests[name];
        setTimeout(() => (own[name] = performance.now() - event.timeStamp));
      }
      if (Object.keys(tests).length) requestAnimationFrame(look);
    });
  }, true);
}"""


def shared(name):
    return pd.read_csv(data_folder() / f"{name}.csv.gz", dtype={"class": str})


def tagged(name):
    frame = pd.read_csv(data_folder() / f"tags/{name}.csv.gz", keep_default_na=False)
    return frame.assign(tags=frame["tags"].replace("", "none"))


def blobs(n_rows):
    """Ten overlapping classes in 20 columns."""
    rng = np.random.default_rng(0)
    codes = rng.integers(10, size=n_rows)
    numbers = rng.normal(size=(10, 20))[codes] + rng.normal(0, 1.3, (n_rows, 20))
    frame = pd.DataFrame(numbers.round(3)).add_prefix("x")
    return frame.assign(**{"class": np.array(list("abcdefghij"))[codes]})


@contextmanager
def opened(browser, frame):
    """A tab on the frame with a few labels a class, and the seconds until its first item."""
    with tempfile.TemporaryDirectory() as folder:
        path, label = Path(folder, "data.csv"), "tags" if "tags" in frame else "class"
        names = frame[label].str.split(";").explode()
        is_kept = (names.groupby(names).cumcount() < SHOTS).groupby(level=0).any()
        frame.assign(**{label: frame[label].where(is_kept)}).to_csv(path, index=False)
        page, start = browser.new_page(), time.perf_counter()
        command = [sys.executable, "-m", "neurochaos", "open", path, "--no-browser"]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                addresses = (re.search(r"http://\S+", line) for line in server.stderr)
                page.goto(next(filter(None, addresses))[0])
                page.wait_for_selector("#card .item")
                yield page, time.perf_counter() - start
            finally:
                page.close()
                server.kill()


def press_keys(page, truth, is_hurried=False):
    """Label rows: as fast as the page allows, or each after the last one's answers.

    A row gets its true class. With tags there is no `truth`, and Enter saves the model's own.
    """
    keys = page.eval_on_selector_all(
        "#buttons [data-key]",
        "all => Object.fromEntries(all.map(b => [b.dataset.class, b.dataset.key]))",
    )
    for _ in range(KEYS):
        page.wait_for_selector("#card .item[data-painted]")
        page.wait_for_timeout(READING_MS)
        page.keyboard.press(keys[truth()] if truth else "Enter")
        if not is_hurried:
            page.wait_for_function("() => 'accuracy' in times.at(-1)", polling=100)
    page.wait_for_function("() => times.every(own => Object.keys(own).length === 4)", polling=100)
    return pd.DataFrame(page.evaluate("times.splice(0)"))


def spread(times):
    return f"{times.median():.0f} ({times.max():.0f})"


def measure(browser, name, frame):
    with opened(browser, frame) as (page, seconds):

        def truth():
            # The place counts the header, and counts from 1.
            return frame["class"].iloc[int(re.search(r"\d+", page.inner_text("#card h2"))[0]) - 2]

        page.evaluate(WATCH)
        known = None if "tags" in frame else truth
        calm, burst = press_keys(page, known), press_keys(page, known, is_hurried=True)
    times = [calm["next"], burst["next"], calm["saved"], calm["fresh"], calm["accuracy"]]
    return [name, f"{len(frame):,}", f"{seconds:.1f}", *map(spread, times)]


def main():
    sets = {
        "cell_segmentation, 56 columns": lambda: shared("tables/cell_segmentation"),
        "ag_news, text": lambda: shared("text/ag_news"),
        "nlupp_banking, 44 tags": lambda: tagged("nlupp_banking"),
        "10 classes, 20 columns": lambda: blobs(10_000),
        "the same, sampled": lambda: blobs(1_000_000),
    }
    header = [
        "data",
        "rows",
        "opens, s",
        "next item",
        "at 2 keys a second",
        "saved",
        "fresh answers",
        "fresh accuracy",
    ]
    print(f"Milliseconds after a key: the median of {KEYS} keys, and the slowest.\n")
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        chosen = [name for name in sets if name.startswith(tuple(sys.argv[1:]) or "")]
        print_table(header, (measure(browser, name, sets[name]()) for name in chosen))


if __name__ == "__main__":
    main()
