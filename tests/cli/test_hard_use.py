"""Real processes: stopped, starved of disk or memory, or cut off from their reader."""

import gzip
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and limits")


def start(command, setup=""):
    program = f"import sys, resource\n{setup}\nfrom neurochaos.cli import main\nsys.exit(main())"
    return subprocess.Popen(
        [sys.executable, "-c", program, *command.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"},
    )


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


# Stops the command once it has written part of its output.
PAUSE = """
import signal, time
from neurochaos.project.export import Answering
from neurochaos._utils import limits
signal.signal(signal.SIGINT, signal.default_int_handler)
limits.BLOCK_ROWS = limits.UNLABELLED_ROWS = 20
answer = Answering.read_and_answer
def pause(self, block, rows):
    if rows[0] > 100:
        print("midway", flush=True)
        time.sleep(60)
    return answer(self, block, rows)
Answering.read_and_answer = pause
"""


@pytest.mark.parametrize(("stop", "status"), [("SIGINT", 130), ("SIGTERM", 130), ("SIGKILL", -9)])
def test_a_stop_midway_changes_nothing(run, stop, status):
    Path("out.csv").write_text("old")
    before = files()
    with start("label iris.csv --label species --model paper -o out.csv --force", PAUSE) as process:
        assert process.stdout.readline() == "midway\n"
        process.send_signal(getattr(signal, stop))
        assert "Traceback" not in process.communicate(timeout=30)[1]
    assert (process.returncode, files()) == (status, before)


@pytest.mark.parametrize("command", ["teach m iris.csv", "predict m iris.xlsx"])
def test_a_full_disk_changes_nothing(run, command):
    run("label iris.csv --save m")
    pd.read_csv("iris.csv").to_excel("iris.xlsx", index=False)
    before = files()
    process = start(command, "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))")
    error = process.communicate(timeout=60)[1]
    assert "File too large" in error and error.count("\n") == 1
    assert (process.returncode, files()) == (1, before)


def test_a_closed_pipe_is_quiet(run):
    with start("label iris.csv --model paper -o -") as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == ("", 141)


def endless_line():
    with gzip.open("in", "wb", 1) as file:
        file.writelines([b"1," * 1_000_000] * 30)


def many_columns():
    Path("in").write_text(("1.5," * 200_000 + "a\n") * 3)


def many_classes():
    Path("in").write_text("x,label\n" + "".join(f"1.5,class {i}\n" for i in range(5000)))


def packed_workbook():
    with (
        zipfile.ZipFile("in", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        member.writelines([bytes(10_000_000)] * 51)


def far_cell():
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD5000"] = 1
    book.save("in")


def huge_image():
    Path("in/a").mkdir(parents=True)
    Image.new("1", (13_000, 13_000)).save("in/a/huge.png", compress_level=1)


@pytest.mark.parametrize(
    "make", [endless_line, many_columns, many_classes, packed_workbook, far_cell, huge_image]
)
def test_past_a_limit_the_refusal_is_quick_and_small(run, make):
    make()
    caps = (
        "resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))\n"
        "resource.setrlimit(resource.RLIMIT_CPU, (15, 15))"
    )
    process = start("label in --label label", caps)
    error = process.communicate(timeout=120)[1]
    assert "which is the limit" in error and error.count("\n") == 1
    assert process.returncode == 1
