import shutil
from pathlib import Path

import pandas as pd

HOSTILE = '<img src=x onerror="alert(1)">'
PRESS = "key => document.body.dispatchEvent(new KeyboardEvent('keydown', {...key, bubbles: true}))"


def seen_row(page):
    page.wait_for_selector("#card .item[data-painted]")
    page.evaluate("clock += 1000")
    return int(page.get_attribute("#card", "data-row"))


def wait_for_read(page, n):
    page.wait_for_selector(f"#counts:has-text('in {n} read')")


def test_a_search_by_the_keyboard_alone_outlasts_a_kill(rare, serve, tab):
    pd.read_csv("rare.csv")[:12].to_csv("rare.csv", index=False)
    process = serve("rare.csv --find rare --no-browser")
    page, given = tab(process.address), {}

    def answer():
        row = seen_row(page)
        page.keyboard.press("1" if rare.iloc[row] == "rare" else "2")
        given[row] = rare.iloc[row]
        return row

    row = answer()
    page.keyboard.press("ArrowLeft")
    page.wait_for_selector(f'#card[data-row="{row}"]')
    wait_for_read(page, 0)
    page.keyboard.press("ArrowRight")
    assert answer() != row
    page.click("#stop button")
    page.wait_for_selector(f'#card[data-row="{row}"]')
    answer()
    wait_for_read(page, 2)
    row = seen_row(page)
    process.kill()
    process.wait()
    page.close()

    page = tab(serve("rare.csv --find rare --no-browser").address)
    assert seen_row(page) == row
    while len(given) < 11:
        answer()
    row = seen_row(page)
    page.keyboard.press("ArrowRight")
    assert answer() == row
    page.wait_for_selector("#card :text('Every row has a label')")
    page.wait_for_selector("#stop :text('You can stop')")
    page.keyboard.press("Control+s")
    assert "We read 12 of 12 rows" in page.inner_text("#methods")
    page.keyboard.press("Enter")
    page.wait_for_selector("#written li")
    assert pd.read_csv("rare.labelled.csv")["label"].to_dict() == given


def test_no_key_labels_an_item_that_has_not_been_on_the_screen(rare, serve, tab):
    page = tab(serve("rare.csv --find rare --no-browser").address)
    seen_row(page)
    page.evaluate(f"() => [1, 2, 3].forEach(() => ({PRESS})({{key: '2'}}))")
    wait_for_read(page, 1)
    row = seen_row(page)
    page.evaluate(PRESS, {"key": "2", "repeat": True})
    page.keyboard.press("?")
    page.keyboard.press("2")
    page.keyboard.press("Escape")
    assert seen_row(page) == row

    # In a narrow window the page scrolls, and the next item may come out of view.
    page.set_viewport_size({"width": 390, "height": 400})
    page.evaluate("scrollTo(0, 9999)")
    page.keyboard.press("2")
    wait_for_read(page, 2)
    row = int(page.wait_for_selector("#card:has(.item)").get_attribute("data-row"))
    page.evaluate("clock += 1000")
    page.keyboard.press("2")
    assert page.evaluate("scrollY") < 200
    assert page.get_attribute("#card", "data-row") == str(row)
    page.reload()
    assert seen_row(page) == row and " in 2 read" in page.inner_text("#counts")


def test_a_long_text_fits_one_screen_with_its_words_marked_and_stays_text(run, serve, tab):
    shutil.copy(Path(__file__).parents[2] / "examples" / "tickets.csv", ".")
    frame = pd.read_csv("tickets.csv").drop(columns="topic")
    frame["message"] = HOSTILE + (" " + frame["message"]) * 150
    frame.to_csv("tickets.csv", index=False)
    command = "tickets.csv --find <b>late</b> --like parcel --no-pretrained --no-browser"
    page = tab(serve(command).address)
    page.set_viewport_size({"width": 1280, "height": 720})
    row = seen_row(page)
    assert page.text_content("#card .text") == frame["message"][row]
    assert "parcel" in page.locator("#card mark").all_inner_texts()
    assert "parcel" in page.inner_text("#reasons") and "parcel" in page.inner_text(".words")
    assert "not <b>late</b>" in page.inner_text("#buttons")
    assert page.evaluate("document.documentElement.scrollHeight") <= 720
    page.keyboard.press("ArrowDown")
    assert page.evaluate("document.querySelector('#card .stage').scrollTop") > 0
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
