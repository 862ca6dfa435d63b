"""Embed texts with MiniLM, and choose between its English and its multilingual form."""

import math
import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos._utils.progress import Progress, quietly
from neurochaos.networks.catalogue import (
    ENGLISH,
    MULTILINGUAL,
    TOKENIZER,
    WEIGHTS,
    WIDTH,
    Network,
)
from neurochaos.networks.embedding import embed_rows
from neurochaos.networks.files import network_file, read_weights
from neurochaos.networks.transformer import build_bert

# The last layer's mean holds a text's topic. The layer before it keeps more of the style, and its
# first token shows what kind of sentence this is: a question about a place, say, or an order.
EMBEDDINGS = ("meaning", "style", "opening")

_WORD = re.compile(r"[^\W\d_]+")
_LEAST_ENGLISH = 0.4  # of the letters of an English text, in words that the English network knows
_MOST_FOREIGN = 0.25  # of all letters, in texts that are not English


def embed_texts(
    texts: Sequence[str], network: Network, folder: Path | None, progress: Progress = quietly
) -> np.ndarray:
    """Each text's `EMBEDDINGS`, with shape (texts, 3, WIDTH)."""
    contents = (text.encode() for text in texts)
    recipe = f"{network.revision} {EMBEDDINGS}"
    load = partial(_load, network, folder)
    embeddings = embed_rows(texts, contents, recipe, load, len(EMBEDDINGS) * WIDTH, progress)
    return embeddings.reshape(len(texts), len(EMBEDDINGS), WIDTH)


def choose_network(texts: Sequence[str], folder: Path | None) -> Network:
    """The English network, unless its vocabulary lacks the words of many of the texts."""
    tokenizer = _tokenizer(ENGLISH, folder)
    letters = foreign = 0
    for text in texts:
        words = _WORD.findall(text.lower())
        own = sum(map(len, words))
        english = sum(len(w) for w in words if w.isascii() and tokenizer.token_to_id(w))
        letters += own
        if english < _LEAST_ENGLISH * own:
            foreign += own
    return MULTILINGUAL if foreign > _MOST_FOREIGN * letters else ENGLISH


@cache
def _tokenizer(network: Network, folder: Path | None) -> Any:
    """The network's tokenizer, set neither to pad a text nor to cut it."""
    from tokenizers import Tokenizer

    tokenizer: Any = Tokenizer.from_file(str(network_file(network, TOKENIZER, folder)))
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    # The versions before 1.0, to which people who also use transformers are held.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@cache
def _load(network: Network, folder: Path | None) -> Callable[[str], np.ndarray]:
    weights = read_weights(network_file(network, WEIGHTS, folder))
    tokenizer, run = _tokenizer(network, folder), build_bert(network, weights)
    words = weights["embeddings.word_embeddings.weight"]
    positions = weights["embeddings.position_embeddings.weight"]
    positions = positions + weights["embeddings.token_type_embeddings.weight"][0]

    def embed(text: str) -> np.ndarray:
        start, *tokens, end = tokenizer.encode(text).ids
        # A long text is read in chunks of equal length, each between a start and an end token.
        n_chunks = max(math.ceil(len(tokens) / (network.most_tokens - 2)), 1)
        earlier, last = [], []
        for chunk in np.array_split(np.array(tokens, int), n_chunks):
            vectors = words[[start, *chunk, end]] + positions[: len(chunk) + 2]
            results = run(vectors[None])
            earlier.append(results[0][0])
            last.append(results[1][0])
        means = [np.vstack(layer).mean(axis=0) for layer in (last, earlier)]
        return np.hstack([*means, earlier[0][1]])

    return embed
