"""Networks in folders. `chosen_reference.npz` has what torch computes from the same tiny ones."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file

from neurochaos.networks.catalogue import DEFAULTS, ENGLISH, VISION, WEIGHTS, network_from
from neurochaos.networks.photos import embed_photos
from neurochaos.networks.pinning import pin_network
from neurochaos.networks.quantised_graph import quantise_matrix
from neurochaos.networks.texts import embed_texts

REFERENCE = np.load(Path(__file__).with_name("chosen_reference.npz"))
KINDS = [
    *("bert", "roberta", "xlm_roberta", "distilbert", "mpnet"),
    *("cls_dense", "max_and_mean", "other_poolings", "prompt", "unpooled_prompt"),
]


@pytest.fixture
def folder(tiny, tmp_path):
    return tiny.save_text_network(tmp_path / "mine")


def assert_close(found, wanted):
    errors = np.linalg.norm(found.astype(float) - wanted, axis=1)
    assert (errors / np.linalg.norm(wanted.astype(float), axis=1)).max() < 0.04


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("kind", KINDS)
def test_a_text_network_runs_by_its_configuration(tiny, kind, tmp_path):
    network = pin_network(tiny.save_text_network(tmp_path, **tiny.TEXT_NETWORKS[kind]))
    meanings, width = embed_texts(tiny.TEXTS, network, None)[:, 0], REFERENCE[kind].shape[1]
    assert_close(meanings[:, :width], REFERENCE[kind])
    assert not meanings[:, width:].any()


@pytest.mark.parametrize("kind", ["dinov2", "swiglu"])
def test_a_photo_network_runs_by_its_configuration(tiny, kind, tmp_path):
    network = pin_network(tiny.save_photo_network(tmp_path, swiglu=kind == "swiglu"))
    assert_close(embed_photos([tiny.photo()], None, network), REFERENCE[kind])


@pytest.mark.parametrize("kind", KINDS)
def test_a_text_does_not_depend_on_its_batch(tiny, kind, tmp_path, monkeypatch):
    network = pin_network(tiny.save_text_network(tmp_path, **tiny.TEXT_NETWORKS[kind]))
    rng = np.random.default_rng(0)
    texts = ["".join(rng.choice(list(tiny.LETTERS), n)) for n in [0, *[1, 7, 43, 44, 45, 99] * 9]]
    together = embed_texts(texts, network, None)
    monkeypatch.setenv("NEUROCHAOS_CACHE", str(tmp_path))
    assert np.array_equal([embed_texts([t], network, None)[0] for t in texts[::5]], together[::5])


def test_each_chunk_of_a_long_text_has_the_prefix(folder):
    network, half = pin_network(folder, prefix="topic: "), "abcde " * 7
    once, twice = embed_texts([half, half * 2], network, None)
    assert np.array_equal(once, twice)


@given(st.integers(0, 1000))
def test_pairs_of_products_fit_the_16_bits_of_processors_without_vnni(seed):
    matrix = np.random.default_rng(seed).standard_cauchy((5, 8)).astype(np.float32)
    matrix[0] = 0
    integers, scales = quantise_matrix(matrix)
    assert 2 * 255 * np.abs(integers.astype(int)).max() < 2**15
    assert (np.abs(integers * scales - matrix.T) <= 0.501 * scales).all()


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_half_precision_and_older_names_are_read(tiny, folder, dtype):
    weights = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
        for name, array in load_file(folder / WEIGHTS).items()
    }
    save_file({name: array.astype(dtype) for name, array in weights.items()}, folder / WEIGHTS)
    assert_close(embed_texts(tiny.TEXTS, pin_network(folder), None)[:, 0], REFERENCE["bert"])


@pytest.mark.parametrize(
    ("prompts", "card", "wanted"),
    [
        ({"Classification": "classify: ", "query": "q: ", "document": "d: "}, "", "classify: "),
        ({"query": "q: ", "passage": "p: "}, "", "q: "),
        ({"query": "Find passages about: ", "document": ""}, "", ""),
        ({"query": "", "document": ""}, 'Start with "query: " or "passage: ".', "query: "),
        ({}, 'print("query: ", query)', ""),
    ],
)
def test_the_prefix_is_the_networks_own(tiny, folder, prompts, card, wanted):
    tiny.write_json(folder / "config_sentence_transformers.json", {"prompts": prompts})
    (folder / "README.md").write_text(card)
    assert pin_network(folder).prefix == wanted
    assert pin_network(folder, prefix="").prefix == ""


def test_details_survive_json(folder):
    for network in (*DEFAULTS, pin_network(folder), pin_network(ENGLISH.name, prefix="a: ")):
        assert network_from(json.loads(json.dumps(network.details))) == network


def test_the_defaults_stay_pinned_when_they_are_named():
    assert pin_network("all-MiniLM-L6-v2") is ENGLISH
    assert pin_network(VISION.name).details == {"network": VISION.name, "revision": VISION.revision}


@pytest.mark.parametrize("name", [WEIGHTS, "tokenizer.json", "1_Pooling/config.json"])
def test_a_changed_or_missing_file_is_refused(folder, name):
    network = pin_network(folder)
    embed_texts(["a"], network, None)
    with (folder / name).open("ab") as file:
        file.write(b" ")
    with pytest.raises(ValueError, match="has changed since the model learned"):
        embed_texts(["a"], network, None)
    (folder / name).unlink()
    with pytest.raises(ValueError, match=f"has no {name}"):
        embed_texts(["a"], network, None)


def test_the_cache_never_mixes_networks(tiny, folder):
    found = [embed_texts(["a cat"], pin_network(folder, prefix=p), None) for p in ("", "b ")]
    for change in ({"seed": 1}, {"pooling": {"pooling_mode": "max"}}, {"hidden_act": "relu"}):
        tiny.save_text_network(folder, **change)
        found.append(embed_texts(["a cat"], pin_network(folder), None))
    assert len({embedding.tobytes() for embedding in found}) == 5


def test_a_moved_network_is_found_in_the_folder_of_networks(tiny, folder, tmp_path):
    network = pin_network(folder)
    shutil.move(folder, tmp_path / "networks" / "mine")
    assert_close(embed_texts(tiny.TEXTS, network, tmp_path / "networks")[:, 0], REFERENCE["bert"])
    assert pin_network("someone/mine", tmp_path / "networks").identity == network.identity


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"model_type": "t5"}, "its architecture is t5"),
        ({"position_embedding_type": "alibi"}, "positions is alibi"),
        ({"hidden_act": "mish"}, "its activation is mish"),
        ({"auto_map": {"AutoModel": "own.Model"}}, "code of its own, own.Model"),
        ({"is_decoder": True}, "it is a decoder"),
        ({"num_hidden_layers": 3}, "lacks encoder.layer.2"),
        ({"num_attention_heads": 5}, "sizes do not fit"),
        ({"num_attention_heads": "4"}, "sizes do not fit"),
        ({"hidden_size": 64}, "is not as wide"),
    ],
)
def test_what_we_cannot_run_is_named(folder, change, said):
    edit_json(folder / "config.json", **change)
    with pytest.raises(ValueError, match=said):
        embed_texts(["a"], pin_network(folder), None)


def test_an_unknown_module_is_named(tiny, folder):
    tiny.save_modules(folder, {"": "Transformer", "1_CNN": "CNN", "1_Pooling": "Pooling"})
    with pytest.raises(ValueError, match="its module is CNN"):
        pin_network(folder)


def test_pickled_weights_are_refused(folder):
    (folder / WEIGHTS).rename(folder / "pytorch_model.bin")
    with pytest.raises(ValueError, match=r"mine has no model\.safetensors.*pytorch_model\.bin"):
        pin_network(folder)


@pytest.mark.parametrize("name", [WEIGHTS, "tokenizer.json", "config.json", "modules.json"])
@pytest.mark.parametrize("content", [b"", b"[1]", b"version https://git-lfs.github.com/spec/v1"])
def test_a_damaged_file_is_a_clear_error(folder, name, content):
    (folder / name).write_bytes(content)
    with pytest.raises(ValueError, match="mine"):
        embed_texts(["a"], pin_network(folder), None)


@pytest.mark.parametrize("source", ["./nowhere", "/no/where", "~/no/where", "", Path("no/where")])
def test_a_mistyped_folder_is_not_sent_to_the_hub(source, monkeypatch):
    monkeypatch.delattr("neurochaos.networks.files.download")
    with pytest.raises(ValueError, match="neither a folder nor a name"):
        pin_network(source)


def test_a_network_reads_only_its_own_kind(folder):
    with pytest.raises(ValueError, match="cannot read photos"):
        embed_photos([], None, pin_network(folder))
    with pytest.raises(ValueError, match="cannot read text"):
        embed_texts([], VISION, None)


def test_a_second_start_builds_no_graph(folder):
    embed_texts(["a"], pin_network(folder, prefix="start "), None)
    script = f"""
import sys
sys.modules["onnx"] = None
from neurochaos.networks import pinning, texts
texts.embed_texts(["b"], pinning.pin_network({str(folder)!r}, prefix="start "), None)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
