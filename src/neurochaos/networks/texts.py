"""Embed texts, and choose between the English and the multilingual network."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos.networks.catalogue import ENGLISH, MULTILINGUAL, Network
from neurochaos.networks.configuration import TextConfiguration, configuration_of
from neurochaos.networks.embedding import Work, embed_rows
from neurochaos.networks.sentence_encoder import SentenceEncoder, load_tokenizer

# The network's own embedding holds a text's topic. The mean of the layer before the last keeps more
# of the style, and its first word shows what kind of sentence this is: a question, or an order.
EMBEDDINGS = ("meaning", "style", "opening")

_WORD = re.compile(r"[^\W\d_]+")
_LEAST_ENGLISH = 0.4  # of the letters of an English text, in words that the English network knows
_MOST_FOREIGN = 0.25  # of all letters, in texts that are not English


def text_configuration(network: Network, folder: Path | None) -> TextConfiguration:
    """How the network is run, with the `width` of its embeddings."""
    configuration = configuration_of(network, folder)
    if not isinstance(configuration, TextConfiguration):
        raise ValueError(f"The network {network.name} reads photos, and cannot read text.")
    return configuration


def embed_texts(
    texts: Sequence[str], network: Network, folder: Path | None, progress: Progress = quietly
) -> np.ndarray:
    """Each text's `EMBEDDINGS`, with shape (texts, 3, width). Narrower ones end in zeros."""
    configuration = text_configuration(network, folder)

    def prepare(missing: list[str]) -> Work:
        return SentenceEncoder(network, configuration, folder).prepare(missing)

    contents = (text.encode() for text in texts)
    width = len(EMBEDDINGS) * configuration.width
    embeddings = embed_rows(texts, contents, network.identity, prepare, width, progress)
    return embeddings.reshape(len(texts), len(EMBEDDINGS), configuration.width)


def choose_network(texts: Sequence[str], folder: Path | None) -> Network:
    """The English network, unless its vocabulary lacks the words of many of the texts."""
    tokenizer = load_tokenizer(ENGLISH, folder)
    letters = foreign = 0
    for text in texts:
        words = _WORD.findall(text.lower())
        own = sum(map(len, words))
        english = sum(len(w) for w in words if w.isascii() and tokenizer.token_to_id(w))
        letters += own
        if english < _LEAST_ENGLISH * own:
            foreign += own
    return MULTILINGUAL if foreign > _MOST_FOREIGN * letters else ENGLISH
