import re
import shlex
import subprocess
import sys
from base64 import b64decode
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from neurochaos._utils import limits
from neurochaos.cli import main
from neurochaos.data.sound_files import read_sound
from neurochaos.model.answers import DOUBTFUL
from neurochaos.web.map_layout import lay_out
from neurochaos.web.map_names import place_names
from neurochaos.web.marks import mark_of
from neurochaos.web.traces import trace

HOSTILE = ["<script>alert(1)</script>", "می\u200cرود & 猫", '_"><img src=x onerror=alert(1)>']
LONG = [f"Intensity_MeanIntensity_Nucleus_Corrected_{dye}" for dye in ("GFP", "RFP", "YFP", "CFP")]


def report(*words):
    assert main(["label", *words, "--report", "page.html"]) == 0
    return Path("page.html").read_text("utf-8")


def section(page, name):
    return page.split(f'<section id="{name}">')[1].split("</section>")[0]


def text_of(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def ids_in(html):
    return [int(number) for number in re.findall(r"sample_id S(\d+)", text_of(html))]


@pytest.fixture
def odd_file(flowers):
    labels = pd.Series(flowers).map(dict(zip(dict.fromkeys(flowers), HOSTILE, strict=True)))
    labels = labels.where(np.arange(150) % 3 == 0).mask(np.arange(150) == 3, HOSTILE[2])
    frame = pd.read_csv("flowers.csv").set_axis(["sample_id", *LONG], axis=1)
    frame.loc[4, LONG[3]] = 5925920
    frame.assign(label=labels).to_csv("<i>'s.csv", index=False)
    return "<i>'s.csv"


def test_the_report_is_complete_self_contained_and_escaped(odd_file):
    page = report(odd_file)
    assert not re.search("<(script|link|a |img)|<i>", page)
    assert '<meta name="generator" content="neurochaos">' in page
    assert all(text in text_of(page) for text in [*HOSTILE, *LONG, odd_file])
    assert ids_in(section(page, "suspects"))[0] == 3
    assert "5925920" in text_of(section(page, "unfamiliar"))
    shares = re.findall(r"· <b>(\d+)%", section(page, "doubtful"))
    assert shares and max(map(int, shares)) <= 100 * DOUBTFUL


def test_the_reports_advice_can_be_followed_to_the_letter(odd_file, flowers):
    picks = section(report(odd_file, "--ignore", LONG[0]), "picks")
    column, file, command = map(unescape, re.findall("<code>(.*?)</code>", picks)[:3])
    sheet, rows = pd.read_csv(file), ids_in(picks)
    sheet.loc[rows, column] = HOSTILE[0]
    sheet.to_csv(file, index=False)
    assert main(shlex.split(command)[1:]) == 0
    again = text_of(Path("page.html").read_text("utf-8"))
    assert len(rows) == 12 and "from your 62" in again and "Using 3 columns" in again


def test_the_most_doubtful_rows_are_those_of_the_whole_file(odd_file, monkeypatch):
    monkeypatch.setattr(limits, "UNLABELLED_ROWS", 20)
    monkeypatch.setattr(limits, "BLOCK_ROWS", 40)
    page = report(odd_file, "-o", "out.csv")
    answers = pd.read_csv("out.csv").query("label.isna()")
    listed = answers["label_confidence"][ids_in(section(page, "doubtful"))]
    doubtful = answers["label_confidence"][answers["label_confidence"] < DOUBTFUL]
    assert len(listed) and listed.tolist() == doubtful.nsmallest(12).tolist()
    unfamiliar = answers.index[answers["label_unfamiliar"]]
    assert len(set(ids_in(section(page, "unfamiliar"))) & set(unfamiliar)) == min(
        12, len(unfamiliar)
    )


def test_a_row_is_named_by_the_id_that_tells_most_rows_apart(odd_file):
    frame = pd.read_csv(odd_file)
    frame.insert(0, "plate_id", [f"P{row // 2}" for row in range(150)])
    frame.to_csv("plates.csv", index=False)
    assert ids_in(section(report("plates.csv"), "suspects"))[0] == 3


def test_every_one_of_many_classes_is_listed_with_its_own_mark(flowers):
    names = [f"class {number}" for number in range(50)]
    pd.read_csv("flowers.csv").assign(label=names + [""] * 100).to_csv("many.csv", index=False)
    page = report("many.csv")
    table = text_of(page.split('<table class="classes">')[1].split("</table>")[0])
    assert all(f"{name} 1 " in table for name in names)
    assert len(set(map(mark_of, range(50)))) == 50
    assert "No label could be checked" in page


@pytest.mark.parametrize("kind", ["pictures", "sounds", "signals"])
def test_each_kind_of_file_is_pictured(media_folder, kind):
    picture = 'class="traces"' if kind == "signals" else 'src="data:image/webp;base64,'
    assert section(report(media_folder(kind)), "picks").count(picture) == 8


def test_a_sound_can_be_played(media_folder):
    sounds = re.findall(
        r'<audio controls[^>]*base64,([^"]+)', page := report(media_folder("sounds"))
    )
    Path("heard.mp3").write_bytes(b64decode(sounds[0]))
    samples, rate = read_sound(Path("heard.mp3"))
    pitch = np.abs(np.fft.rfft(samples[0], rate)).argmax()
    assert min(abs(pitch - step * 8000 / (2 * np.pi)) for step in (0.1, 0.8)) < 10
    assert len(sounds) >= 8 and "media-src data:" in page


@pytest.mark.parametrize("data", ["spectra.csv", "spectra"])
def test_spectra_have_their_axis_and_one_scale(flowers, data):
    axis, rng = np.arange(400, 701, 10), np.random.default_rng(0)
    spectra = np.exp(-(((axis - rng.normal(550, 30, (12, 1))) / 90) ** 2)).round(3)
    spectra *= np.array([1, 1, 1, 1, 0.5, 10, 1, 1, 1, 1, 1, 1])[:, None]
    labels = ["a", "b"] * 2 + [""] * 8
    pd.DataFrame(spectra, columns=axis).assign(label=labels).to_csv("spectra.csv", index=False)
    for row, (spectrum, label) in enumerate(zip(spectra, labels, strict=True)):
        Path("spectra", label).mkdir(parents=True, exist_ok=True)
        recording = pd.DataFrame({"nm": axis, "light": spectrum})[::-1]
        recording.to_csv(Path("spectra", label, f"{row}.csv"), index=False)
    picks = section(report(data, "--kind", "signal"), "picks")
    assert {
        text_of(html) for html in re.findall('"axis">(.*?)</div>', picks.replace("<bdi>", " "))
    } == {"400 550 700"}
    tops = sorted(map(float, re.findall("<span><span>(.*?)<", picks)))
    assert tops[0] > 0.98 and tops[-2] <= 1 and tops[-1] > 9.8
    band_heights = sorted(map(float, re.findall(r'<rect[^>]*height="(.*?)"', picks)))
    assert band_heights[0] == pytest.approx(10, abs=0.5)


def test_the_report_says_what_it_could_not_test_or_show(flowers):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 7))).add_prefix("x")
    frame[30:] += 20
    labels = pd.Series({**dict.fromkeys(range(8), "a"), **dict.fromkeys(range(30, 38), "b")})
    frame.assign(label=labels).to_csv("sure.csv", index=False)
    page = report("sure.csv")
    assert "None: the model is at least" in section(page, "doubtful")
    assert "shows 4 of its 7 inputs" in page and "could not be tested" not in page
    frame.assign(label=labels.mask(labels.index == 0, "lone")).to_csv("lone.csv", index=False)
    Path("page.html").unlink()
    assert "could not be tested on lone" in text_of(report("lone.csv"))


@given(st.integers(0, 1000))
def test_names_on_the_map_differ_fit_and_keep_off_other_classes(seed):
    rng, size, codes = np.random.default_rng(seed), np.array([600, 420]), np.arange(120) % 4
    places = (rng.uniform(0, size, (4, 2))[codes] + rng.normal(0, 12, (120, 2))).clip(0, size)
    classes = [f"intensity_of_{dye}_in_the_nucleus" for dye in "abc"] + ["猫" * 8]
    names = place_names({name: slot for slot, name in enumerate(classes)}, codes, places, size)
    assert names and len({name.text for name in names}) == len(names)
    for name in names:
        assert name.width / 2 <= name.x <= 600 - name.width / 2 and 9 < name.y < 411
        code = next((n for n, dye in enumerate("abc") if f"_{dye}" in name.text[11:14]), 3)
        under = codes[(np.abs(places - [name.x, name.y]) < [name.width / 2, 9]).all(axis=1)]
        assert np.sum(under != code) <= 3


def test_pages_need_neither_scikit_learn_nor_matplotlib(odd_file):
    script = f"""
import sys
sys.modules["sklearn"] = sys.modules["matplotlib"] = None
import neurochaos.web.server
from neurochaos.cli import main
assert main(["label", {odd_file!r}, "--report", "page.html"]) == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_browser_shows_all_of_it_on_a_phone(odd_file, tab):
    report(odd_file)
    page = tab(Path("page.html").resolve().as_uri())
    page.set_viewport_size({"width": 390, "height": 800})
    too_wide = "cells => cells.filter(cell => cell.getBoundingClientRect().right > 390).length"
    assert page.eval_on_selector_all("td, pre, li, .map, .map text", too_wide) == 0
    assert page.locator(".classes .mark").first.bounding_box()["height"] >= 12
    backgrounds = set()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_the_map_keeps_clusters_apart():
    rng, groups = np.random.default_rng(0), np.arange(300) % 6
    places = lay_out(4 * np.eye(20)[groups] + rng.normal(0, 0.5, (300, 20)))
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(300)
    assert np.mean(groups[distances.argmin(axis=1)] == groups) > 0.97


@pytest.mark.parametrize("points", [np.eye(2), np.zeros((5, 3)), np.arange(3.0)[:, None]])
def test_any_few_points_have_a_place(points):
    assert np.isfinite(lay_out(points)).all()


@given(arrays(float, st.integers(0, 2000), elements=st.floats(-1e9, 1e9) | st.just(np.nan)))
def test_a_trace_has_no_gap_as_a_number_and_keeps_the_extremes(samples):
    heights = [float(y) for y in re.findall(r" ([^ML]+)", trace(samples).path)]
    measured = samples[~np.isnan(samples)]
    assert bool(heights) == bool(len(measured)) and len(heights) <= 800
    if len(measured) and np.ptp(measured):
        assert (min(heights), max(heights)) == (0, 100)
