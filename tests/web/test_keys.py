"""What is saved is what was typed, and no key labels an item that has not been on the screen.

Every test runs in Chromium and in Firefox. NEUROCHAOS_KEY_SEEDS=20 tries more typists.
"""

import os
import random
import time
from itertools import pairwise

import pandas as pd
import pytest

SEEDS = range(int(os.environ.get("NEUROCHAOS_KEY_SEEDS", 1)))
PAINTED = "document.querySelector('#card .item[data-painted]')"
SAVED = "document.querySelector('#saved').textContent.startsWith('✓')"
BUTTONS = """[...document.querySelectorAll('#buttons [data-key]:not([data-none])')]
  .map(b => ({...b.dataset}))"""
QUESTION = "document.querySelector('#which:not([hidden]) [data-answer=together]')?.textContent"
LOOK = 6100  # milliseconds in which even a slow typist has read an item

# For how long each row has been in the page, by the browser's own clock.
TIMER = """(() => {
  const card = document.querySelector("#card");
  let [row, since] = [card.dataset.row, 0];
  window.shownFor = {};
  new MutationObserver(() => {
    shownFor[row] = (shownFor[row] ?? 0) + performance.now() - since;
    [row, since] = [card.dataset.row, performance.now()];
  }).observe(card, { attributeFilter: ["data-row"] });
})()"""


def shown_row(window):
    window.wait(PAINTED)
    return int(window.evaluate("document.querySelector('#card').dataset.row"))


def type_calmly(window, *keys):
    """Look at the item, and then type for it."""
    row = shown_row(window)
    window.type(keys, [LOOK] + [100] * (len(keys) - 1))
    return row


def saved(window, visitor):
    window.wait(SAVED)
    return visitor.labels


def lag(seed):
    rng = random.Random(seed)
    return lambda: rng.uniform(0, 0.06)


def alike_words(rng):
    """Names that hold one another, and names that start with the key of another class."""
    word, other = ("".join(rng.sample(letters, 3)) for letters in ("abcdefg", "hijklmn"))
    longer = [f"not {word}", f"ir{word}", f"{word}script", f"{other}_{word}", f"un-{word}"]
    odd = [f"1{other}", f"2 {other}s", f"1.5{other}", f"+{other}", f"2/{other}", f"1{word[:2]}"]
    return [*rng.sample(longer, 2), word, *rng.sample(odd, 3)]


def numbers(rng):
    first, second = rng.sample("123456789", 2)
    return [second + "0", first, second, first + second, "0"]


def gaps_of(rng, keys):
    """A quick, a slow or a very slow typist's.

    The pace changes from name to name, so the page cannot know it. After a second, a digit, `/` or
    Enter that follows a key is then a command of its own.
    """
    slowest, gaps = rng.choice([60, 390, 950, 3000]), [LOOK]
    for before, key in pairwise(keys):
        is_command = before in "0123456789-" and (key.isdigit() or key in ("/", "Enter"))
        limit = min(slowest, 950) if is_command else slowest
        gaps.append(rng.uniform(limit / 2, limit))
    return gaps


def answer_if_asked(window, name):
    """Say whether the name began with a key."""
    if offered := window.evaluate(QUESTION):
        window.type(["Backspace" if f"“{name}”" in offered else "Enter"], [LOOK])


def give(window, rng, name, is_known):
    """Label the item as a person might: by name or by key, and perhaps with an Enter too many."""
    row, keys = shown_row(window), [*name, "Enter"]
    if is_known and rng.random() < 0.6:
        (button,) = (button for button in window.evaluate(BUTTONS) if button["class"] == name)
        if button["key"]:
            keys = [button["key"]] + ["Enter"] * ("waits" in button or rng.random() < 0.6)
    gaps = gaps_of(rng, keys)
    if keys[-1] == "Enter" and rng.random() < 0.5:
        keys, gaps = [*keys, "Enter"], [*gaps, rng.uniform(0, 390)]
        if (
            len(keys) == 3 and keys[0] in "0123456789-"
        ):  # the key gave the label, so count from there
            gaps[1:] = rng.uniform(0, 190), rng.uniform(0, 190)
    window.type(keys, gaps)
    answer_if_asked(window, name)
    return row


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("names_of", [alike_words, numbers])
def test_what_is_saved_is_what_was_typed(flowers, host, window, names_of, seed):
    rng, is_slow = random.Random(seed), (seed + (names_of is alike_words)) % 2
    visitor = host("flowers.csv --no-tags", *[lag(seed)] * is_slow)
    window.open(visitor.address)
    names, given = names_of(rng), {}
    for name in names:
        given[give(window, rng, name, is_known=False)] = name
    window.wait(f"{SAVED} && {BUTTONS}.length >= {len(names)}")
    for name in rng.sample(names, 4):
        given[give(window, rng, name, is_known=True)] = name
    window.wait(SAVED)
    given[type_calmly(window, "-")] = "other"
    given[give(window, rng, "-1", is_known=False)] = "-1"
    window.wait(f"{SAVED} && {BUTTONS}.at(-1).class === '-1'")
    given[give(window, rng, "other", is_known=True)] = "other"
    assert saved(window, visitor) == given
    assert visitor.session.labelling.classes == [*names, "other", "-1"]


def give_tags(window, rng, tags):
    """Clear the guess or mend it, give each tag by its key or its name, and save them."""
    row = shown_row(window)
    window.wait("document.querySelector('#card .guess[data-painted]')")
    shown = (
        "[...document.querySelectorAll('.offered [aria-pressed=true]')].map(b => b.dataset.give)"
    )
    keys = {b["class"]: b["key"] for b in window.evaluate(BUTTONS) if "waits" not in b}
    on = set(window.evaluate(shown))
    if not tags or not all(keys.get(tag) for tag in on - set(tags)) or rng.random() < 0.3:
        on = set()
        window.type(["-"], [LOOK])
    for tag in [*sorted(on - set(tags)), *tags]:
        if keys.get(tag) and (tag not in tags or (tag not in on and rng.random() < 0.5)):
            window.type([keys[tag]], [LOOK])
        else:  # which gives it, even if it is on already
            window.type(typed := [*tag, "Enter"], gaps_of(rng, typed))
            answer_if_asked(window, tag)
    window.type(["Enter", "Enter"], [LOOK, rng.uniform(0, 390)])
    return row


@pytest.mark.parametrize("seed", SEEDS)
def test_the_tags_that_are_saved_are_those_that_were_typed(flowers, host, window, seed):
    rng = random.Random(seed)
    names = alike_words(rng)
    pd.read_csv("flowers.csv").assign(label=names[:2] + [""] * 148).to_csv("f.csv", index=False)
    visitor = host("f.csv --tags", *[lag(seed)] * (seed % 2))
    window.open(visitor.address)
    given = {0: {names[0]}, 1: {names[1]}}
    for tags in [names[2:4], names[4:], [], *(rng.sample(names, 2) for _ in range(3))]:
        given[give_tags(window, rng, tags)] = set(tags)
        window.wait(f"{SAVED} && {BUTTONS}.length === {len(set().union(*given.values()))}")
    assert {row: set(tags) for row, tags in saved(window, visitor).items()} == given


@pytest.mark.parametrize("seed", SEEDS)
def test_a_search_saves_what_was_typed(rare, host, window, seed):
    rng = random.Random(seed)
    name = ["2fa", "relevant", "12", "1"][seed % 4]
    visitor = host(f"rare.csv --find {name}", lag(seed))
    window.open(visitor.address)
    names, given = [button["class"] for button in window.evaluate(BUTTONS)], {}
    for name in rng.sample(names * 2, 4):
        given[give(window, rng, name, is_known=True)] = name
    type_calmly(window, *"no", "Enter", "Escape")  # which is only a part of a label
    assert saved(window, visitor) == given


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("search", ["", "--tags", "--find rare"])
def test_no_key_labels_an_item_that_has_not_been_on_the_screen(rare, host, window, search, seed):
    """Keys are hammered in real time, while the server lags."""
    rng = random.Random(seed)
    pd.read_csv("rare.csv").assign(label=["rare", "no"] + [""] * 298).to_csv(
        "rare.csv", index=False
    )
    visitor = host(f"rare.csv {search}", lag(seed))
    window.open(visitor.address, is_clock_real=True)
    window.evaluate(TIMER)
    deadline = time.monotonic() + 60
    while len(visitor.labels) < 4:
        assert time.monotonic() < deadline
        window.press(rng.choice([["Enter", "Enter"], ["1", "Enter"], ["2", "Enter"], ["-"]]))
        time.sleep(rng.uniform(0, 0.05))
    labelled, shown_for = set(saved(window, visitor)) - {0, 1}, window.evaluate("shownFor")
    assert min(shown_for[str(row)] for row in labelled) >= 395


def test_classes_are_found_by_words_renamed_and_removed_and_keys_stay(flowers, host, window):
    names = ["card_payment_fee", "not spam", "top_up_limits"]
    pd.read_csv("flowers.csv").assign(label=names + [""] * 147).to_csv("flowers.csv", index=False)
    visitor, given = host("flowers.csv"), dict(enumerate(names))
    window.open(visitor.address)
    given[type_calmly(window, *"fee card", "Tab", "Enter")] = "card_payment_fee"
    given[type_calmly(window, *"Top up limits", "Enter")] = "top_up_limits"
    assert saved(window, visitor) == given

    last = "document.querySelector('#buttons [data-class=top_up_limits]').innerHTML"
    before = window.evaluate(last)
    window.press(["=", "ArrowDown", "ArrowDown", "Tab", "Tab", "Enter"])
    window.wait(f"{BUTTONS}.length === 2")
    assert window.evaluate(last) == before
    click(window, "#undo-class")
    window.wait(
        "document.querySelector('dialog[open]').innerText.includes('undid removing “not spam”')"
    )
    window.wait(f"{BUTTONS}.length === 3")

    click(window, "#add-class input")
    window.press(["ArrowDown", *"fee"])
    click(window, "#classes-dialog .primary")
    window.wait(f"{BUTTONS}[0].class === 'fee'")
    window.press(["=", "ArrowDown", "ArrowDown", *"ham", "Escape"])
    window.wait(f"{BUTTONS}[1].class === 'ham'")
    new = {"card_payment_fee": "fee", "not spam": "ham"}
    given = {row: new.get(name, name) for row, name in given.items()}
    given[type_calmly(window, "1", "Backspace", "3")] = "top_up_limits"
    given[shown_row(window)] = "1/2"
    window.type([*"1/2", "Enter"], [LOOK, 900, 900, 900])
    assert "“1/2”" in window.evaluate(QUESTION) and "/2" not in saved(window, visitor).values()
    answer_if_asked(window, "1/2")
    given[type_calmly(window, "Backspace", *"=3", "Enter")] = "=3"
    assert saved(window, visitor) == given


def test_a_slow_typists_number_is_not_taken_for_keys(flowers, host, window):
    visitor, given = host("flowers.csv --classes cat,dog"), {}
    window.open(visitor.address)
    for name in ("dog", "2/3", "12"):
        given[shown_row(window)] = name
        window.type([*name, "Enter"], [LOOK] + [2000] * len(name))
        answer_if_asked(window, name)
    assert saved(window, visitor) == given


def test_the_keys_work_after_a_click_on_a_sound(media_folder, host, window):
    visitor = host(media_folder("sounds"))
    window.open(visitor.address)
    box = window.evaluate("document.querySelector('#card audio').getBoundingClientRect().toJSON()")
    window.click(box["left"] + 22, box["top"] + box["height"] / 2)
    row = type_calmly(window, "2")
    assert saved(window, visitor)[row] == "low"


def click(window, selector):
    box = window.evaluate(f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()")
    window.click(box["left"] + box["width"] / 2, box["top"] + box["height"] / 2)
