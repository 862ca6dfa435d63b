import numpy as np
import pandas as pd
import pytest

from neurochaos.data.frames import frame_cells
from neurochaos.data.roles import FOLLOWS_LABELS, ROW_NUMBERS, find_non_inputs


def left_out(columns, n_labelled=0):
    cells = frame_cells(pd.DataFrame(columns))
    rows = np.arange(len(cells))
    found = find_non_inputs(cells, range(len(columns)), rows, rows < n_labelled)
    return {cells.names[position]: reason for position, reason in found.items()}


def share_left_out(name, make):
    draws = (np.sort(make(np.random.default_rng(seed)).round()) for seed in range(40))
    return np.mean([left_out({name: values}) == {name: ROW_NUMBERS} for values in draws])


@pytest.mark.parametrize("name", ["cholesterol", "Gewicht", "体重"])
@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.normal(220, 45, 20),
        lambda rng: rng.choice(np.arange(140, 320), 40, replace=False),
        lambda rng: rng.normal(3400, 500, 60),
        lambda rng: rng.exponential(3000, 100),
        lambda rng: 100 * rng.lognormal(6.2, 0.4, 40).round(),
    ],
)
def test_sorted_measurements_are_inputs_in_any_language(name, make):
    assert share_left_out(name, make) == 0


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: rng.integers(2, 500) + np.arange(40),
        lambda rng: rng.choice(500, 60, replace=False),
        lambda rng: 1000 + rng.choice(900, 60, replace=False),
        lambda rng: 5200 + rng.choice(700, 60, replace=False),
        lambda rng: 730_000 + rng.choice(90_000, 60, replace=False),
    ],
)
def test_counters_with_skips_are_no_inputs(make):
    assert share_left_out("n", make) >= 0.9


@pytest.mark.parametrize("n_labelled", [4, 20, 35])
def test_what_a_labelling_tool_adds_is_left_out(n_labelled):
    rng, is_labelled = np.random.default_rng(0), np.arange(40) < n_labelled
    columns = {
        "text": [f"this is ticket {number}" for number in range(40)],
        "annotator": np.where(is_labelled, rng.choice(["ann", "bo"], 40), ""),
        "lead_time": np.where(is_labelled, rng.random(40), np.nan),
    }
    assert left_out(columns, n_labelled) == dict.fromkeys(list(columns)[1:], FOLLOWS_LABELS)


def test_a_few_rows_that_were_never_measured_condemn_no_column():
    rng = np.random.default_rng(0)
    columns = {name: np.append(rng.random(57), [np.nan] * 3) for name in "abc"}
    assert left_out({"site": rng.choice(["north", "south"], 60), **columns}, 57) == {}


def test_files_that_are_named_by_their_dates_are_no_dates():
    days = [f"2024-01-{day:02}" for day in range(1, 20)]
    columns = {"path": [f"{day} letter.pdf" for day in days], "sent": [f"{d} 10:00" for d in days]}
    assert list(left_out(columns)) == ["sent"]
