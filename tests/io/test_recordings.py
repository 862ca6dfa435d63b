import numpy as np
import pytest

from neurochaos.data.signals import as_series
from neurochaos.io.recordings import read_recording

LEVELS = [3.5, 4.5, 4.5, 4.5, 2.5, 0.5, -1.5, 7.5, 1.5, 6.5]


def lines(between, order=1):
    return "".join([f"{400 + n}.0{between}{y}\n" for n, y in enumerate(LEVELS)][::order])


def jcamp(table, form="XYDATA=(X++(Y..Y))", first=400, n_points=10):
    settings = f"##FIRSTX={first}\n##LASTX=409\n##YFACTOR=0.1 $$ tenths\n##NPOINTS={n_points}\n"
    return f"##TITLE=a\n{settings}##{form}\n{table}\n##END=\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="a.asc"):
        (tmp_path / name).write_text(text, "utf-8")
        return read_recording(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        lines(","),
        lines("   ", -1),
        lines("\t").replace(".", ","),
        "#Wave\t\t#Intensity\n" + lines("\t"),
        "#Time (s)=\t10\n#Laser=\t532\n" + lines("\t"),
        "FIRSTX\t400\nXYDATA\n" + lines("\t") + "\n[Comments]\nGain\t2\n",
        "PE IR\n-1\n4.0\n0\n#DATA\n" + lines(" ") + ">>>>>End<<<<<\n",
        " ".join(map(str, LEVELS)),
        jcamp("400 35 45 45 45 25\n405+5-15+75 15 65"),
        jcamp("400C5J0%Tk0U\n406a5R0o0N0\n409F5"),
        jcamp("400 65 15 75-15 5 25D5UC5", first=418),
        jcamp(";".join(f"{n},{10 * y}" for n, y in enumerate(LEVELS)), "XYPOINTS=(XY..XY)"),
    ],
    ids=range(12),
)
def test_a_spectrum_is_the_same_as_any_instrument_writes_it(read, text):
    np.testing.assert_allclose(as_series(read(text)), [LEVELS])


def test_names_and_gaps_are_kept(read):
    rows = [f"{n} {'NaN NaN' if n == 2 else f'{y} {-y}'}\n" for n, y in enumerate(LEVELS)]
    recording = read("# time left right\n" + "".join(rows), "a.dat")
    assert recording.dtype.names == ("left", "right")
    np.testing.assert_array_equal(recording["left"], [*LEVELS[:2], np.nan, *LEVELS[3:]])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("Measured on day 3\nwith lamp 2\n", "not numbers"),
        (jcamp("400 35 45"), "2 points, and declares 10"),
        (jcamp("1,2", "PEAK TABLE=(XY..XY)"), "not one spectrum"),
    ],
    ids=range(3),
)
def test_what_is_no_whole_spectrum_says_why(read, text, reason):
    with pytest.raises(ValueError, match=reason):
        read(text)
