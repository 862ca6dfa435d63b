import re
from pathlib import Path

import pandas as pd
import pytest

HOSTILE = '<img src=x onerror="alert(1)">'


def current_row(page):
    """Look at the item for long enough to label it."""
    page.wait_for_selector("#card .item[data-painted]")
    page.evaluate("clock += 1000")
    return int(page.get_attribute("#card", "data-row"))


def type_label(page, name):
    row = current_row(page)
    page.keyboard.type(name)
    page.keyboard.press("Enter")
    return row


def wait_for_labels(page, count):
    page.wait_for_selector(f'body[data-labels="{count}"]')


def exported(page, name="flowers.labelled.csv"):
    page.keyboard.press("Control+s")
    page.keyboard.press("Enter")
    page.wait_for_selector("#written li")
    page.keyboard.press("Escape")
    return pd.read_csv(name)["label"].dropna().to_dict()


def fits(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("document.documentElement.scrollWidth") <= 390


def test_from_no_labels_to_an_audit_by_the_keyboard_alone(flowers, serve, tab):
    page, given = tab(serve("flowers.csv --no-browser").address), {}
    page.wait_for_selector("body[data-asking]")
    page.keyboard.press("1")
    for count in range(1, 10):
        name = flowers[current_row(page)]
        given[type_label(page, name)] = name
        wait_for_labels(page, count)
    assert page.inner_text("#saved").startswith("✓ Saved") and "%" in page.inner_text("#accuracy")

    row = current_row(page)
    page.keyboard.press("2")
    assert current_row(page) != row
    page.keyboard.press("ArrowLeft")
    page.wait_for_selector(f'#card[data-row="{row}"]')
    wait_for_labels(page, 9)
    while page.get_attribute("#card", "data-row") == str(row):  # a new guess needs a new look
        current_row(page)
        given[row] = page.inner_text("#card [data-painted] [data-do=confirm] .class")
        page.keyboard.press("Enter")
    skipped = current_row(page)
    page.keyboard.press("ArrowRight")
    assert current_row(page) != skipped
    assert exported(page) == given

    page.keyboard.type("]]]")
    page.fill("#start-audit [name=n]", "20")
    page.select_option("#start-audit select", "0.8")
    page.keyboard.press("Enter")
    for _ in range(20):
        name = flowers[current_row(page)]
        assert not re.search("setosa|versicolor|virginica", page.inner_text("#card"))
        type_label(page, name)
    page.wait_for_selector("#audit-state h2:has-text('You can')")
    for _ in range(5):
        page.keyboard.press("]")
        assert fits(page)


def test_many_classes_many_rows_and_hostile_text(flowers, serve, tab):
    names = [HOSTILE, "catfish", *(f"kind {number}" for number in range(48))]
    frame = pd.read_csv("flowers.csv").assign(sample_id=[f"{HOSTILE}{n}" for n in range(150)])
    frame = frame.assign(label=names + [""] * 100).rename(columns={frame.columns[1]: HOSTILE})
    frame.to_csv("flowers.csv", index=False)
    page, given = tab(serve("flowers.csv --no-browser").address), dict(enumerate(names))
    given[current_row(page)] = "kind 47"
    page.keyboard.type("47 kin")
    page.keyboard.press("ArrowDown")  # from a new class to the one that matches
    page.keyboard.press("Enter")
    given[type_label(page, "cat")] = "cat"
    wait_for_labels(page, 52)
    assert HOSTILE in page.inner_text("#card") and HOSTILE in page.inner_text("#side")

    page.keyboard.type("=fish")
    page.keyboard.press("ArrowDown")
    page.keyboard.type("cat")
    page.keyboard.press("Enter")
    page.wait_for_selector("#buttons [data-class=catfish]", state="detached")
    page.keyboard.press("Escape")
    given[1] = "cat"

    page.keyboard.type("/>14")
    page.wait_for_selector("#shown:text('of 11')")
    page.keyboard.press("Enter")
    page.keyboard.press("Control+a")
    page.wait_for_selector("#list tr[data-painted]")
    look = "lines => (clock += 1000, lines.map(line => Number(line.dataset.row)))"
    seen = page.eval_on_selector_all("#list tr[data-painted]", look)
    page.keyboard.press("1")
    page.wait_for_selector(f"#unseen:has-text('{11 - len(seen)} rows that you had not seen')")
    wait_for_labels(page, len(given.keys() | seen))
    page.click("#unseen button")
    given |= dict.fromkeys([14, *range(140, 150)], HOSTILE)
    wait_for_labels(page, len(given))
    assert exported(page) == given
    assert not page.query_selector("img[src=x]") and fits(page)


def test_two_tabs_a_lost_connection_and_a_reload_lose_nothing(flowers, serve, tab):
    address = serve("flowers.csv --no-tags --no-browser").address
    first, second = tab(address), tab(address)
    row = current_row(second)
    given = {type_label(first, "one"): "one"}
    assert row in given
    second.wait_for_selector(f'#card:not([data-row="{row}"])')  # a label moves both tabs on
    given[type_label(second, "two")] = "two"
    wait_for_labels(first, 2)

    first.reload()
    first.route("**/label", lambda route: route.abort())
    row = type_label(first, "three")
    given[row] = "three"
    first.wait_for_selector("#saved:has-text('Not saved')")
    assert "connection" in first.inner_text("#problem")
    first.keyboard.press("1")  # no more is taken until that one is safe
    first.reload()
    first.wait_for_selector("#saved:has-text('Not saved')")
    first.unroute("**/label")
    first.wait_for_selector("#saved:has-text('✓')")
    assert exported(second) == given

    second.click("nav >> text=Data")
    second.select_option("[data-column] >> nth=1", "leave out")
    second.click("#columns .primary")
    first.wait_for_selector('body[data-reading="1"][data-labels="3"]')


@pytest.mark.parametrize(
    ("kind", "is_shown"),
    [
        ("pictures", "document.querySelector('#card img').naturalWidth === 32"),
        ("sounds", "document.querySelector('#card audio').duration === 0.128"),
        ("signals", "document.querySelectorAll('#card .trace path')[1].getTotalLength() > 1000"),
    ],
)
def test_each_kind_of_file_is_shown_and_labelled(media_folder, serve, tab, kind, is_shown):
    page = tab(serve(f"{media_folder(kind)} --no-browser").address)
    row = type_label(page, "odd")
    page.wait_for_selector("#card .item")
    page.wait_for_function(f"() => {is_shown}")
    page.keyboard.press("]")
    page.wait_for_selector("#list tr >> nth=12", state="attached")
    assert exported(page, f"{kind}.labelled.csv")[row] == "odd" and fits(page)


def test_a_table_shows_its_texts_and_the_pictures_that_it_names(media_folder, serve, tab):
    paths = sorted(Path(media_folder("pictures")).rglob("*.tif"))
    notes = [f"The wave in sample {n} was seen at dawn, and it {'rose' * n}" for n in range(12)]
    pd.DataFrame({"file": paths, "report": notes}).to_csv("table.csv", index=False)
    page = tab(serve("table.csv --no-tags --no-browser --no-pretrained --kind report=text").address)
    row = current_row(page)
    assert page.inner_text("#card .text").strip() == notes[row].strip()
    page.wait_for_function("() => document.querySelector('#card img').naturalWidth === 32")


def test_a_long_text_among_many_classes_stays_large_and_in_view(flowers, host, tab):
    names = [f"reason_for_call_{number}" for number in range(30)]
    texts = [f"Message {row} says that the parcel {row % 7} came late. " * 90 for row in range(60)]
    pd.DataFrame({"text": texts, "label": names + [""] * 30}).to_csv("calls.csv", index=False)
    page = tab(host("calls.csv --no-pretrained").address)
    type_label(page, names[-1])
    current_row(page)
    box = page.locator("#card .stage").bounding_box()
    assert box["y"] > 0 and box["height"] >= 280
    assert page.evaluate("document.documentElement.scrollHeight") <= 720
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.querySelector('#card .stage').scrollTop") > 0
    page.keyboard.press("Space")
    assert page.locator("#card .stage").bounding_box()["height"] >= 500


def test_a_picture_is_labelled_only_once_it_has_come_and_can_be_enlarged(media_folder, host, tab):
    visitor, held = host(media_folder("pictures")), []
    page, before = tab("about:blank"), visitor.labels
    page.route("**/picture/**", lambda route: held.append(route))
    page.goto(visitor.address, wait_until="commit")
    picture = page.wait_for_selector("#card img")
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
    page.evaluate("clock += 5000")
    page.keyboard.press("1")
    page.wait_for_selector("#ignored:has-text('too soon')")
    page.unroute("**/picture/**")  # which lets the pictures through
    row, height = current_row(page), picture.bounding_box()["height"]
    picture.click()
    assert picture.bounding_box()["height"] > 1.5 * height
    page.keyboard.press("2")
    wait_for_labels(page, 5)
    assert visitor.labels == before | {row: "low"}


def listed_rows(page):
    """Look at the list, and return the rows that are on the screen."""
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
    look = "lines => (clock += 1000, lines.map(line => Number(line.dataset.row)))"
    page.wait_for_selector("#list tr[data-painted] .verdict[data-painted]")
    return page.eval_on_selector_all("#list tr[data-painted]", look)


def test_a_group_and_an_area_are_tagged_as_seen_and_the_work_can_change(flowers, host, tab):
    visitor = host("flowers.csv")
    page = tab(visitor.address)
    page.wait_for_selector("body[data-asking]")
    page.keyboard.press("2")
    page.wait_for_selector("#uncovered")
    page.keyboard.type("]]")
    page.wait_for_selector("[data-cluster]")
    page.keyboard.press("1")
    left_out, *seen = listed_rows(page)
    page.keyboard.type(" small;")
    page.wait_for_selector(f"#changed:has-text('{len(seen)} rows not saved')")
    assert not visitor.labels
    page.keyboard.press("Enter")
    wait_for_labels(page, len(seen))
    assert visitor.labels == dict.fromkeys(seen, ("small",)) and left_out not in seen

    box = page.locator("#side .map").bounding_box()
    page.mouse.move(box["x"] + 1, box["y"] + 1)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] + 9, box["y"] + box["height"] + 9)
    page.mouse.up()
    page.wait_for_selector(f"#selected:text-is('{150 - len(seen)} selected')")
    listed_rows(page)
    page.keyboard.type("odd;")
    page.keyboard.press("Escape")
    page.wait_for_selector("#ignored:has-text('Dropped')")
    assert len(visitor.labels) == len(seen)

    page.click("#purpose")
    page.wait_for_selector("body[data-asking]")
    page.keyboard.type("3large\n")
    row = current_row(page)
    page.keyboard.press("1")
    page.wait_for_selector("#counts:has-text('1 found')")
    assert visitor.labels == {row: "large"} and visitor.session.project.label == "is large"
