import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from neurochaos.io.recordings import read_recording

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def recordings(run):
    """Waves of two periods, two of each labelled. A file's name tells its kind."""
    rng = np.random.default_rng(0)
    for number in range(20):
        kind, period = [("quick", 9), ("slow", 25)][number % 2]
        times = np.arange(rng.integers(80, 200))
        x, y = np.sin(2 * np.pi * (times / period + rng.random((2, 1))))
        table = pd.DataFrame({"time": times / 50, "x": x, "y": 9.8 + y, "note": "ok"}).round(3)
        path = Path("walks", kind if number < 4 else "", f"{kind}{number}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        if number % 3:
            table.to_csv(path, index=False)
        else:
            table[["time", "y", "x"]].to_csv(path, index=False, sep=";", decimal=",")
    shutil.copytree(EXAMPLES / "sounds", "sounds")
    shutil.copy(EXAMPLES / "spectra.csv", ".")


@pytest.mark.parametrize(
    ("data", "shown"), [("walks", "a signal"), ("spectra.csv", "a signal"), ("sounds", "sounds")]
)
def test_every_command(run, recordings, data, shown):
    printed = run(f"label {data} -o answers.csv --save a.model")
    assert shown in printed.out + printed.err
    run(f"predict a.model {data} -o again.csv")
    first, again = (
        pd.read_csv(name).filter(like="predicted").iloc[:, 0]
        for name in ("answers.csv", "again.csv")
    )
    assert first.nunique() > 1
    assert first.dropna().equals(again[first.notna()])
    run(f"suggest {data} -n 2")
    run(f"teach a.model {data}")
    assert "keeps" in run("info a.model").out


def test_recordings_that_do_not_fit_are_named_and_the_rest_labelled(run, recordings):
    Path("walks/other.csv").write_text("time,a,b\n0,1,2\n1,3,1\n2,2,5\n")
    Path("walks/words.csv").write_text("name,place\nAda,here\nBo,there\n")
    printed = run("label walks -o answers.csv")
    assert "other.csv (its columns are a, b, and not x, y)" in printed.out + printed.err
    assert "words.csv (it has no column of measurements)" in printed.out + printed.err
    answers = pd.read_csv("answers.csv").dropna(subset="label_predicted")
    assert len(answers) >= 16
    assert all(row.label_predicted in row.path for row in answers.itertuples())


@pytest.mark.parametrize(
    "text",
    [
        "5\n7\n6\n9\n",
        "x0,x1,x2,x3\n5,7,6,9\n",
        "Raman shift,userAcceleration\n1,5\n2,7\n9,6\n30,9\n",
        "0.1,5\n0.2,7\n0.3,6\n0.4,9\n",
        "Wavenumber;Absorbance\n900;9\n850;6\n700;7\n400;5\n",
        ",Time (s),volts,label,subject_id\n0,0.0,5,1,8\n1,0.1,7,1,8\n2,0.3,6,1,8\n3,0.4,9,1,8\n",
        "when,volts\n2024-01-01,5\n2024-01-02,7\n2024-01-03,6\n2024-01-04,9\n",
    ],
)
def test_only_measurements_are_channels(tmp_path, text):
    (tmp_path / "one.csv").write_text(text)
    assert np.ravel(read_recording(tmp_path / "one.csv").tolist()).tolist() == [5, 7, 6, 9]


def test_a_long_recording_is_read_whole_and_odd_ones_are_refused(tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("volts\n" + "1.5\n-2\n" * 30_000)
    assert read_recording(path)["volts"].sum() == -15_000
    path.write_text("volts\n" + "1.5\n-2\n" * 100_001)
    with pytest.raises(ValueError, match="more than 200,000 lines"):
        read_recording(path)
    path.write_text("t,volts\n" + "".join(f"{t},{t % 7 or 'OVER'}\n" for t in range(1, 50)))
    with pytest.raises(ValueError, match="'volts' has many cells that are not numbers"):
        read_recording(path)
