import os
import sqlite3
import stat
import tempfile
from contextlib import closing
from unittest import mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.networks import cache
from neurochaos.networks.catalogue import VISION, WEIGHTS
from neurochaos.networks.embedding import embed_rows
from neurochaos.networks.files import network_file
from neurochaos.networks.onnx_graph import OnnxGraph, load_graph


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path / "cache"))


def embed(numbers, recipe="double"):
    """Check the embeddings of some numbers, and give those that were not in the cache."""
    embedded = []

    def prepare(missing):
        embedded.extend(missing)
        batches = [list(range(start, len(missing), 3)) for start in range(min(len(missing), 3))]
        return batches, lambda batch: np.outer(np.take(missing, batch), np.full(200, 2))

    contents = (str(number).encode() for number in numbers)
    found = embed_rows(numbers, contents, recipe, prepare, 200)
    assert np.array_equal(found, np.outer(numbers, np.full(200, 2)))
    return sorted(embedded)


@given(st.lists(st.integers(0, 20)), st.lists(st.integers(0, 20)))
def test_each_content_is_embedded_once(first, second):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ):
        os.environ["NEUROCHAOS_CACHE"] = folder
        assert embed(first) == sorted(set(first))
        assert embed(second) == sorted(set(second) - set(first))
        assert embed(second, recipe="another") == sorted(set(second))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_the_cache_is_private():
    embed([1])
    path = cache.cache_path()
    assert [stat.S_IMODE(p.stat().st_mode) for p in (path.parent, path)] == [0o700, 0o600]


def test_the_cache_forgets_its_oldest_rows_at_its_cap(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 200_000)
    for start in range(0, 1000, 50):
        embed(list(range(start, start + 50)))
    assert cache.cache_path().stat().st_size < 250_000
    assert embed([0, 999]) == [0]


@pytest.mark.parametrize("kept", [0, 10, 200, 4096, 9000])
def test_a_damaged_cache_is_rebuilt(kept):
    numbers = list(range(50))
    embed(numbers)
    content = cache.cache_path().read_bytes()
    cache.cache_path().write_bytes(content[:kept] + b"\x07" * (len(content) - kept))
    assert embed(numbers) == numbers
    embed(numbers)  # some damage shows only on writing, so that the first run could keep nothing
    assert embed(numbers) == []


def test_an_altered_value_is_not_believed():
    embed([1, 2])
    with closing(sqlite3.connect(cache.cache_path())) as database, database:
        database.execute("UPDATE entries SET value = zeroblob(400) WHERE rowid = 1")
    assert embed([1, 2]) == [1]
    assert embed([1, 2]) == []


def test_a_cache_that_cannot_be_made_costs_only_time(tmp_path):
    (tmp_path / "cache").write_text("a file in the folder's place")
    assert embed([1]) == embed([1]) == [1]


def test_a_folder_must_hold_the_pinned_file(tmp_path):
    with pytest.raises(ValueError, match=r"There is no .*dinov2-small.model\.safetensors"):
        network_file(VISION, WEIGHTS, tmp_path)
    (tmp_path / "dinov2-small").mkdir()
    (tmp_path / "dinov2-small" / WEIGHTS).write_bytes(b"other weights")
    with pytest.raises(ValueError, match="is damaged"):
        network_file(VISION, WEIGHTS, tmp_path)


def test_a_failure_keeps_what_was_embedded_before_it():
    def prepare(missing):
        return [[at] for at in missing], lambda batch: np.full(200, 2 * range(150)[batch[0]])

    numbers = list(range(300))
    with pytest.raises(IndexError):
        embed_rows(numbers, (str(n).encode() for n in numbers), "double", prepare, 200)
    assert embed(numbers) == numbers[100:]


def scaling_graph(factor):
    graph = OnnxGraph()
    return graph.finish([graph.apply("Mul", graph.input("x"), np.float32(factor))])


def test_a_graph_is_built_once_for_each_recipe_and_version_of_the_code(monkeypatch):
    def result(recipe, factor):
        return load_graph(recipe, lambda: scaling_graph(factor))({"x": np.ones(1, np.float32)})[0]

    assert [result("one", 2), result("one", 3), result("other", 4)] == [2, 2, 4]
    with closing(sqlite3.connect(cache.cache_path())) as database, database:
        database.execute("UPDATE entries SET value = ?", [scaling_graph(9)])
    assert result("one", 5) == 5
    monkeypatch.setattr(cache, "_code_hash", lambda: b"another release")
    assert result("one", 6) == 6


def test_the_runtime_is_told_to_send_no_telemetry():
    load_graph("first", lambda: scaling_graph(1))
    with mock.patch("onnxruntime.disable_telemetry_events") as disable:
        load_graph("second", lambda: scaling_graph(1))
    disable.assert_called_once()
