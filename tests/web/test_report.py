import re
import shlex
import subprocess
import sys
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
from neurochaos.web.map_layout import lay_out
from neurochaos.web.marks import mark_of
from neurochaos.web.media import trace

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
    assert "These are 12 of 100." in section(page, "doubtful")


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
    assert listed.tolist() == answers["label_confidence"].nsmallest(12).tolist()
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
    assert section(report(media_folder(kind)), "doubtful").count(picture) == 8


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
    assert page.eval_on_selector_all("td, pre, li, .map", too_wide) == 0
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
