"""How soon `open --find` answers a label through HTTP, with 100,000 rows and 2,000 labels.

The texts are the reviews' abstracts, read without a network, as embedding them would take hours.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
import pandas as pd
from page import blobs, spread
from timing import data_folder, print_table

N_ROWS, N_LABELS, KEYS = 100_000, 2000, 40


def table():
    frame = blobs(N_ROWS)
    return frame.assign(**{"class": np.where(frame["class"] == "a", "relevant", "irrelevant")})


def abstracts():
    """Each gets a word of its own, so that none repeats."""
    reviews = pd.concat(map(pd.read_csv, sorted((data_folder() / "find").glob("*.csv.gz"))))
    frame = reviews.sample(N_ROWS, replace=True, random_state=0).reset_index(drop=True)
    return frame.assign(title=frame["title"] + " row" + frame.index.astype(str))


def press_keys(address, truth):
    """The milliseconds until a label is saved, the next item has come, and the ranking is fresh."""
    opener = build_opener(ProxyHandler({}))
    headers = {"Origin": "/".join(address.split("/")[:3]), "Content-Type": "application/json"}

    def ask(path, body=None):
        request = Request(f"{address}0/{path}", body and json.dumps(body).encode(), headers)
        with opener.open(request) as response:
            return response.read().decode()

    def rows(query=""):
        return list(map(int, re.findall(r'data-row="(\d+)"', ask(f"cards?{query}"))))

    row, *_ = rows()
    for key in range(1, KEYS + 1):
        start, times = perf_counter(), {}
        ask("label", {"id": key, "labels": [[row, truth[row]]]})
        times["saved"] = perf_counter()
        row, *_ = rows()
        times["next item"] = perf_counter()
        state = json.loads(ask("state"))
        while state["nLearned"] < N_LABELS + key:
            state = json.loads(ask(f"state?version={state['version']}"))
        times["fresh ranking and bound"] = perf_counter()
        rows(f"current={row}")  # as the page does, to fetch one item ahead
        times["the item after"] = perf_counter()
        yield {name: 1000 * (time - start) for name, time in times.items()}


def measure(name, frame):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        frame.assign(**{"class": frame["class"][:N_LABELS]}).to_csv(path, index=False)
        command = [sys.executable, "-m", "neurochaos", "open", path, "--find", "relevant"]
        command += ["--no-browser", "--no-pretrained"]
        start = perf_counter()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                addresses = (re.search(r"http://\S+", line) for line in server.stderr)
                address, seconds = next(filter(None, addresses))[0], perf_counter() - start
                times = pd.DataFrame(press_keys(address, frame["class"]))
            finally:
                server.kill()
    return {"data": name, "opens, s": f"{seconds:.0f}", **times.apply(spread)}


if __name__ == "__main__":
    print(f"Milliseconds after a label is sent: the median of {KEYS}, and the slowest.\n")
    sets = {"table": table, "abstracts": abstracts}
    lines = [measure(name, sets[name]()) for name in sys.argv[1:] or sets]
    print_table(list(lines[0]), [list(line.values()) for line in lines])
