"""Pin the network that a user names, on the model hub or in a folder, as it is now."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path

from neurochaos.networks import cache
from neurochaos.networks.catalogue import (
    CONFIG,
    DEFAULTS,
    TOKENIZER,
    WEIGHTS,
    Network,
    network_from,
)
from neurochaos.networks.configuration import TextConfiguration, read_configuration, read_json
from neurochaos.networks.files import file_hash, find_file

_HUB_NAME = re.compile(r"(?P<owner>\w[\w.-]*/)?(?P<name>\w[\w.-]*)(@(?P<revision>\w[\w./-]*))?")
_USUAL_OWNER = "sentence-transformers/"  # whose networks go by their short names


def pin_network(
    source: str | os.PathLike[str], folder: Path | None = None, prefix: str | None = None
) -> Network:
    """The network in the folder `source`, or else the hub's `OWNER/NAME` or `OWNER/NAME@REVISION`.

    With a `folder` of networks, the hub is never asked. `prefix` replaces the network's own.
    """
    network = _locate(source, folder)
    if network.is_folder:
        network = _pin_files(network)
    elif network not in DEFAULTS:
        network = _pin_commit(network)
    if prefix is None:
        return network
    if not network.reads_text:
        raise ValueError(f"The network {network.name} reads photos, so it takes no prefix.")
    return replace(network, prefix=prefix)


def _locate(source: str | os.PathLike[str], folder: Path | None) -> Network:
    """A default network, or one with a name and a revision but no hashes yet."""
    if source and (path := Path(source).expanduser()).is_dir():
        return Network(os.path.abspath(path), "", {})  # noqa: PTH100 (links keep their names)
    # A mistyped path is not sent to the hub.
    if not isinstance(source, str) or not (match := _HUB_NAME.fullmatch(source)):
        raise ValueError(
            f"The network {os.fspath(source)!r} is neither a folder nor a name on the model hub, "
            "such as intfloat/e5-small-v2."
        )
    name, revision = (match["owner"] or _USUAL_OWNER) + match["name"], match["revision"]
    for default in DEFAULTS:
        if default.name == name and revision in (None, default.revision):
            return default
    if folder is not None:
        return Network(str(folder / match["name"]), "", {})
    config = _required(Network(name, revision or "main", {}), CONFIG)
    return Network(name, config.parent.name, {})  # the hub's cache has a folder for each commit


def _pin_commit(network: Network) -> Network:
    """A commit never changes, so the hub is asked only once which files it has."""
    details = cache.cached(
        f"details of {network.name}@{network.revision}",
        lambda: json.dumps(_pin_files(network).details).encode(),
    )
    return network_from(json.loads(details))


def _pin_files(network: Network) -> Network:
    hashes = {}

    def find_and_pin(name: str) -> Path | None:
        if path := find_file(network, name, None):
            hashes[name] = file_hash(path)
        return path

    # The configuration comes first, so that nothing large is downloaded only to be refused.
    _required(network, CONFIG)
    configuration = read_configuration(network.name, find_and_pin)
    names, prefix = [], ""
    if isinstance(configuration, TextConfiguration):
        names = [TOKENIZER, *(module.file for module in configuration.modules if module)]
        prefix = _own_prefix(network)
    hashes |= {name: file_hash(_required(network, name)) for name in [*names, WEIGHTS]}
    return replace(network, hashes=hashes, prefix=prefix)


def _required(network: Network, name: str) -> Path:
    if path := find_file(network, name, None):
        return path
    advice = "."
    if name.endswith(WEIGHTS):
        advice = (
            ". Pickled weights, such as pytorch_model.bin, can run code and are never read: "
            "save the network as one safetensors file."
        )
    elif name == CONFIG and network.is_folder:
        advice = ". For a folder that holds several networks, use --networks (pretrained=)."
    elif name == TOKENIZER:
        advice = ": save its tokenizer again with transformers, which writes that file."
    raise ValueError(f"The network {network.name} has no {name}{advice}")


def _own_prefix(network: Network) -> str:
    """The prompt that the network's makers give for classifying, or for any text.

    Failing that, a network that marks both queries and passages has never seen a bare text, and
    its mark for queries serves. E5 and its kin state their two marks only in their model cards.
    """
    config = read_json(find_file(network, "config_sentence_transformers.json", None))
    prompts = {name.lower(): text for name, text in (config.get("prompts") or {}).items()}
    for name in ("classification", config.get("default_prompt_name") or ""):
        if name.lower() in prompts:
            return prompts[name.lower()]
    if any(prompts.values()):
        marks_passages = prompts.get("passage") or prompts.get("document")
        return prompts.get("query", "") if marks_passages else ""
    card = find_file(network, "README.md", None)
    marks = re.findall(rb"""["'`](query|passage): """, card.read_bytes() if card else b"")
    return "query: " if len(set(marks)) == 2 else ""
