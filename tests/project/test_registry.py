"""A label follows its row, or lands nowhere."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.io.folder import open_source
from neurochaos.project.cell_hashes import hash_cells
from neurochaos.project.ledger import Ledger
from neurochaos.project.registry import Registry
from neurochaos.project.sightings import WatchedFile


def ids_after(*frames, **options):
    """The ids of the last frame's rows, where the first's are 0, 1, 2 and so on; -1 if new."""
    with tempfile.TemporaryDirectory() as folder:
        path, ledger = Path(folder, "data.csv"), Ledger(Path(folder, "ledger"))
        registry = Registry(ledger, "label", ())
        for number, frame in enumerate(frames):
            frame.to_csv(path, index=False, **(options if number else {}))
            source = open_source(path)
            if number == 0:
                registry.add_set(source, {}, source.table.head, len(frame))
            sighting = WatchedFile(ledger, registry, source, "label", source.table.locate).look()
            ids = sighting.ids.tolist()
            ledger.add_file(path, "", registry.register(sighting))
        ledger.close()
    return ids


@given(
    order=st.permutations(range(12)),
    n_kept=st.integers(3, 12),
    edited=st.integers(0, 11),
    adds_column=st.booleans(),
)
def test_rows_are_known_after_any_sort_and_an_edited_one_is_new(order, n_kept, edited, adds_column):
    frame = pd.DataFrame({"size": [row + 0.5 for row in range(12)], "site": list("ab" * 6)})
    changed = frame.assign(more=range(12)) if adds_column else frame.copy()
    changed.loc[edited, "size"] = -1
    changed = changed.iloc[order[:n_kept], ::-1]
    assert ids_after(frame, changed) == [-1 if row == edited else row for row in order[:n_kept]]
    assert ids_after(frame, changed, frame) == list(range(12))


@pytest.mark.parametrize("digits", ["%g", "%.7g", "%.9g", "%.15g"])
def test_rounded_numbers_are_known_and_other_numbers_are_not(digits):
    rng = np.random.default_rng(0)
    frame, other = (pd.DataFrame(rng.lognormal(0, 3, (300, 40)) - 1).add_prefix("x") for _ in "ab")
    changed = pd.concat([frame[::-1], other])
    assert ids_after(frame, changed, float_format=digits) == [*range(299, -1, -1), *[-1] * 300]


def test_numbers_with_an_exponent_are_known_by_their_three_digits():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(200) * 1e-5, "y": rng.random(200), "z": rng.random(200)})
    saved = frame.assign(x=frame["x"].map("{:.2E}".format))
    assert ids_after(frame, saved[::-1]) == list(range(200))[::-1]


def test_twins_keep_their_long_ids_and_land_nowhere_once_a_spreadsheet_has_cut_those():
    ids = [str(9876543210987651 + row) for row in range(6)]
    frame = pd.DataFrame({"card": ids, "x": [1.5, 1.5, 2.5, 3.5, 4.5, 5.5], "y": 2 * list("aab")})
    assert ids_after(frame, frame[::-1]) == [5, 4, 3, 2, 1, 0]
    assert ids_after(frame, frame[1:].assign(card=["9876543210987659", *ids[2:]]))[0] == -1
    cut = frame.assign(card="9.87654E+15")
    assert ids_after(frame, cut) == [0, 1, 2, 3, 4, 5]
    assert ids_after(frame, cut[::-1]) == [5, 4, 3, 2, -1, -1]


@pytest.mark.parametrize(
    "form", ["%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%b %d, %Y", "%m/%d/%Y %H:%M"]
)
def test_twins_are_told_apart_by_a_date_in_any_spelling(form):
    days = pd.Series(pd.date_range("2024-03-13", periods=8))
    frame = pd.DataFrame({"paid": days, "sum": [9.5, 12.5] * 4, "shop": list("ab" * 4)})
    assert ids_after(frame, frame.assign(paid=days.dt.strftime(form))[::-1]) == list(range(8))[::-1]


def test_rows_are_known_without_one_of_their_columns_or_with_new_row_numbers():
    frame = pd.DataFrame(np.random.default_rng(0).random((40, 4)).round(3)).add_prefix("x")
    frame.insert(0, "row", range(1, 41))
    assert (
        ids_after(frame, frame.drop(columns="x2")[::-1].assign(row=range(1, 41)))
        == list(range(40))[::-1]
    )


def test_other_data_under_the_same_ids_is_new():
    rng, ids = np.random.default_rng(0), [f"S{row}" for row in range(30)]
    first, second = (pd.DataFrame({"id": ids, "x": rng.random(30).round(4)}) for _ in "ab")
    assert ids_after(first, second) == [-1] * 30


@given(
    st.lists(
        st.sampled_from(["", "NA", "3", "3.0", "1,5", "a", " A", "2024-01-02", "\0", "1" * 17])
    )
)
def test_a_cells_hash_does_not_depend_on_its_neighbours(cells):
    together = hash_cells(np.array([*cells, ""], dtype=object), ".")[0].tolist()
    alone = [hash_cells(np.array([cell], dtype=object), ".")[0][0] for cell in [*cells, ""]]
    assert together == alone
