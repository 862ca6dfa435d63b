"""Time every command from start to finish, and print Markdown tables.

    python benchmarks/commands.py [start] [sizes] [stream] [ledger] [--repeats N] [--cpu]

start   `label` on the example, beside a script that labels it with extra trees
sizes   each command on tiny, usual and ten times larger files, tall and wide, beside a script
        that labels the same file with extra trees
stream  `predict` on 1 and 10 million rows, beside reading and writing them and nothing else
ledger  `label` as it makes a ledger, uses it and takes an edit, beside `-o -`, which has none

The data is synthetic. Times are the best of the repeats; memory is the peak resident size (Linux).
`--cpu` counts processor time in place of the clock, for a machine that is busy with other work.
`evaluate` makes 2 draws, not its usual 10.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from multiprocessing import get_context
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[1] / "examples" / "iris.csv"

SIZES = [  # the ending of the file, rows, and columns or pixels a side
    (".csv", 150, 4),
    (".csv", 10_000, 20),
    (".csv", 100_000, 20),
    (".csv", 200, 2_000),
    (".csv", 200, 20_000),
    (".xlsx", 1_000, 20),
    (".xlsx", 10_000, 20),
    (".parquet", 100_000, 20),
    ("", 300, 256),
    ("", 3_000, 256),
]

TABLE_PEER = """
import sys, pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
kind = sys.argv[1].rpartition(".")[2].replace("xlsx", "excel")
table = getattr(pd, "read_" + kind)(sys.argv[1])
X, known = table.drop(columns="label"), table["label"].notna()
scores = ExtraTreesClassifier().fit(X[known], table["label"][known]).predict_proba(X)
table = table.assign(predicted=scores.argmax(1), confidence=scores.max(1))
getattr(table, "to_" + kind)(sys.argv[2], index=False)
"""
IMAGE_PEER = """
import sys, pathlib, numpy as np, pandas as pd
from PIL import Image
from sklearn.ensemble import ExtraTreesClassifier
paths = sorted(pathlib.Path(sys.argv[1]).glob("*/*"))
X = np.array([np.ravel(Image.open(path).resize((32, 32))) for path in paths])
y = np.array([path.parent.name for path in paths])
known = y != "unlabelled"
answers = ExtraTreesClassifier().fit(X[known], y[known]).predict(X)
pd.DataFrame({"path": paths, "predicted": answers}).to_csv(sys.argv[2])
"""
COPIES = {
    "csv module": """
import csv, sys
with open(sys.argv[1], newline="") as source, open(sys.argv[2], "w", newline="") as target:
    csv.writer(target).writerows(csv.reader(source))
""",
    "pandas": """
import sys, pandas as pd
with open(sys.argv[2], "w") as target:
    for block in pd.read_csv(sys.argv[1], chunksize=50_000):
        block.to_csv(target, header=False, index=False)
""",
    "pyarrow": """
import sys, pyarrow.parquet as pq
source = pq.ParquetFile(sys.argv[1])
with pq.ParquetWriter(sys.argv[2], source.schema_arrow) as target:
    for block in source.iter_batches(50_000):
        target.write_batch(block)
""",
}


def write_data(path, rows, size, labels):
    """Three overlapping classes, of which the first `labels` rows say which they are."""
    import numpy as np
    import pandas as pd
    from PIL import Image
    from pyarrow import Table, csv

    rng = np.random.default_rng(rows)
    codes = np.arange(rows) % 3
    names = np.array(["a", "b", "c", None])[np.where(np.arange(rows) < labels, codes, 3)]
    centres = np.random.default_rng(0).normal(size=(3, size if path.suffix else 8 * 8 * 3))
    X = (centres[codes] + 2 * rng.normal(size=(rows, centres.shape[1]))).round(3)
    if path.suffix:
        table = pd.DataFrame(X).add_prefix("x").assign(label=names)
        if path.suffix == ".csv":  # pandas would take minutes
            csv.write_csv(Table.from_pandas(table), path, csv.WriteOptions(quoting_style="none"))
        else:
            getattr(table, "to_" + path.suffix[1:].replace("xlsx", "excel"))(path, index=False)
        return
    for number, (row, name) in enumerate(zip(X, names, strict=True)):
        (folder := path / (name or "unlabelled")).mkdir(parents=True, exist_ok=True)
        pixels = (128 + 25 * row).clip(0, 255).astype(np.uint8).reshape(8, 8, 3)
        Image.fromarray(pixels).resize((size, size)).save(folder / f"{number}.jpg")


def make(name, rows, size, labels):
    # In another process: a child's peak memory starts from the size of its parent.
    with get_context("spawn").Pool(1) as pool:
        pool.apply(write_data, (Path(name), rows, size, labels))
    return name


def measure(repeats, *arguments):
    """The seconds and peak megabytes of `python ARGUMENTS`."""
    runs = []
    for _ in range(repeats):
        with tempfile.TemporaryFile("w+") as log:
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, *arguments], stdout=log, stderr=log)
            _, process.returncode, usage = os.wait4(process.pid, 0)
            clock, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
            runs.append((cpu if "--cpu" in sys.argv else clock, usage.ru_maxrss / 1024))
            if process.returncode:
                log.seek(0)
                sys.exit(log.read())
    return min(runs)


def ours(repeats, command):
    return measure(repeats, "-m", "neurochaos", *command.split())


def show(*cells, header=False):
    print("\n" * header + "| " + " | ".join(cells) + " |", flush=True)
    if header:
        print("|---" * len(cells) + "|")


def start(repeats):
    Path("iris.csv").write_text(EXAMPLE.read_text().replace("species", "label"))
    rounds = [
        (
            measure(1, "-c", TABLE_PEER, "iris.csv", "peer.csv")[0],
            ours(1, "label iris.csv -o out.csv --force")[0],
            ours(1, "--help")[0],
        )
        for _ in range(2 * repeats + 1)
    ]
    script, label, help_ = map(min, zip(*rounds, strict=True))
    show("extra-trees script", "`label` on the example", "faster by", "`--help`", header=True)
    show(f"{script:.2f} s", f"{label:.2f} s", f"{script / label:.1f}x", f"{help_:.2f} s")


def sizes(repeats):
    names = ["label", "label --report", "suggest", "audit", "predict", "teach", "info", "evaluate"]
    show("seconds", "extra-trees script", *(f"`{name}`" for name in names), header=True)
    for number, (ending, rows, size) in enumerate(SIZES):
        data = make(f"few{number}{ending}", rows, size, 15)
        full = make(f"full{number}{ending}", rows, size, rows)
        out = f"out{ending or '.csv'}"
        # The script reads pixels. `network_speed.py` times pictures that go through a network.
        commands = [
            f"label {data} -o {out} --save model --force --no-pretrained",
            f"label {data} -o {out} --report page.html --force --no-pretrained",
            f"suggest {data} -o picks-{out} --force --no-pretrained",
            f"audit {out} -o audit-{out} --force",
            f"predict model {data} -o {out} --force",
            f"teach model {data} -o taught --force",
            "info model",
            f"evaluate {full} --draws 2 --plot curves.png --force --no-pretrained",
        ]
        peer = TABLE_PEER if ending else IMAGE_PEER
        times = [measure(repeats, "-c", peer, data, f"peer-{out}")[0]]
        times += [ours(repeats, command)[0] for command in commands]
        shape = f"{rows:,} by {size:,}, {ending}" if ending else f"{rows:,} JPEGs, {size} pixels"
        show(shape, *(f"{seconds:.1f}" for seconds in times))


def stream(repeats):
    ours(1, f"label {make('few.csv', 1000, 8, 15)} --save model --force")
    show("rows of 8 numbers", "`predict`", "peak memory", "reading and writing alone", header=True)
    for ending, libraries in {".csv": ["csv module", "pandas"], ".parquet": ["pyarrow"]}.items():
        for rows in (1_000_000, 10_000_000):
            data, out = make(f"large{ending}", rows, 8, 0), f"out{ending}"
            seconds, memory = ours(repeats, f"predict model {data} -o {out} --force")
            floors = {
                name: measure(repeats, "-c", COPIES[name], data, f"copy-{out}")[0]
                for name in libraries
            }
            alone = "; ".join(
                f"{name} {t:.1f} s ({seconds / t:.1f}x)" for name, t in floors.items()
            )
            show(f"{rows:,}, {ending}", f"{seconds:.1f} s", f"{memory:.0f} MB", alone)


def ledger(repeats):
    stages = ["no ledger", "first run", "again", "after an edit"]
    show("rows of 8 numbers", *stages, header=True)
    for rows in (150, 1_000_000, 4_000_000):
        command, rounds = f"label {make('data.csv', rows, 8, 15)} --label label -o", []
        for _ in range(repeats if rows > 150 else 10 * repeats):
            for name in ("data.csv.labels.db", "out.csv"):
                Path(name).unlink(missing_ok=True)
            runs = [ours(1, f"{command} {output}") for output in ("-", "out.csv", "out.csv")]
            with Path("out.csv").open("r+b") as file:
                file.seek(file.read(9999).index(b",,") + 2)
                answer = file.read(1)
                file.seek(-1, os.SEEK_CUR)
                file.write(b"b" if answer == b"a" else b"a")
            rounds.append([*runs, ours(1, f"{command} out.csv")])
        best = map(min, zip(*rounds, strict=True))
        show(f"{rows:,}", *(f"{seconds:.2f} s, {memory:.0f} MB" for seconds, memory in best))


def main():
    parts = {part.__name__: part for part in (start, sizes, stream, ledger)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--cpu", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in args.parts:
            parts[name](args.repeats)


if __name__ == "__main__":
    main()
