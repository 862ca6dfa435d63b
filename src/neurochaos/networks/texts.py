"""Embed texts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos.networks.catalogue import Network
from neurochaos.networks.configuration import TextConfiguration, configuration_of
from neurochaos.networks.embedding import Work, embed_rows
from neurochaos.networks.sentence_encoder import SentenceEncoder

# The network's own embedding holds a text's topic. The mean of the layer before the last keeps more
# of the style, and its first word shows what kind of sentence this is: a question, or an order.
EMBEDDINGS = ("meaning", "style", "opening")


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
