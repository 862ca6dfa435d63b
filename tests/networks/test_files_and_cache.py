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
from neurochaos.networks.onnx_graph import OnnxGraph


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path / "cache"))


def embed(numbers, recipe="double"):
    """Check the embeddings of some numbers, and give those that were not in the cache."""
    embedded = []

    def double(number):
        embedded.append(number)
        return np.full(200, 2 * number)

    contents = (str(number).encode() for number in numbers)
    found = embed_rows(numbers, contents, recipe, lambda: double, 200)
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


def test_a_failed_download_names_the_way_to_work_offline(monkeypatch):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", mock.Mock(return_value=None))
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", mock.Mock(side_effect=OSError))
    with pytest.raises(ValueError, match=r"88 MB.*--no-pretrained \(pretrained=False\)"):
        network_file.__wrapped__(VISION, WEIGHTS, None)


def test_a_folder_must_hold_the_pinned_file(tmp_path):
    with pytest.raises(ValueError, match=r"There is no .*dinov2-small.model\.safetensors"):
        network_file(VISION, WEIGHTS, tmp_path)
    (tmp_path / "dinov2-small").mkdir()
    (tmp_path / "dinov2-small" / WEIGHTS).write_bytes(b"other weights")
    with pytest.raises(ValueError, match="is damaged"):
        network_file(VISION, WEIGHTS, tmp_path)


@given(st.integers(1, 300), st.integers(1, 300))
def test_a_written_graph_computes_what_numpy_does(rows, columns):
    matrix = np.random.default_rng(0).standard_normal((columns, 3), np.float32)
    array = np.random.default_rng(1).standard_normal((rows, columns), np.float32)
    graph = OnnxGraph()
    result = graph.apply("LeakyRelu", graph.apply("MatMul", graph.input, matrix), alpha=0.25)
    wanted = np.maximum(array @ matrix, array @ matrix / 4)
    np.testing.assert_allclose(graph.compile([result])(array)[0], wanted, atol=1e-4)
