"""Run a BERT-like network on texts: tokenise them, batch them, and pool the tokens."""

import math
from collections import defaultdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from neurochaos.networks.bert import build_bert, position_bias
from neurochaos.networks.catalogue import TOKENIZER, WEIGHTS, Network
from neurochaos.networks.configuration import TextConfiguration
from neurochaos.networks.embedding import Work
from neurochaos.networks.files import network_file
from neurochaos.networks.onnx_graph import MOST_LOADED, Runner, load_graph
from neurochaos.networks.pooling import DENSE_ACTIVATIONS, POOLINGS
from neurochaos.networks.weights import Weights

_BATCH_TOKENS = 512  # larger batches are no quicker
_TOKEN_TYPES = "embeddings.token_type_embeddings.weight"


class SentenceEncoder:
    """A network for text, for the time of one call. Its graph and tokenizer stay loaded."""

    def __init__(
        self, network: Network, configuration: TextConfiguration, folder: Path | None
    ) -> None:
        self._configuration, self._prefix = configuration, network.prefix
        self._tokenizer = load_tokenizer(network, folder)
        if len(self._tokenizer.encode("").ids) != 2:
            raise ValueError(
                f"The network {network.name} cannot be run: its tokenizer does not put a text "
                "between a start and an end token."
            )
        # The start token and the prefix, with which each chunk of a long text begins.
        self._n_leading = len(self._tokenise(network.prefix.rstrip())) - 1
        if 2 * self._n_leading > configuration.most_tokens:
            raise ValueError(f"The prefix takes over half of what {network.name} reads at once.")
        path = network_file(network, WEIGHTS, folder)
        self._weights = Weights(path)
        positions = self._weights["embeddings.position_embeddings.weight"]
        if positions.shape[1] != configuration.layers.width:
            raise ValueError(f"{path} is not as wide as the configuration beside it states.")
        self._run = _load_bert(network, configuration, path)
        self._positions = positions[configuration.first_position :, None]
        if _TOKEN_TYPES in self._weights:
            self._positions = self._positions + self._weights[_TOKEN_TYPES][0]
        if configuration.has_relative_positions:
            self._buckets = self._weights["encoder.relative_attention_bias.weight"]
        self._dense = {
            module: Weights(network_file(network, module.file, folder)).linear("linear")
            for module in filter(None, configuration.modules)
        }

    def prepare(self, texts: list[str]) -> Work:
        """Put texts with the same number of tokens in batches, so that none needs padding."""
        ids = [np.array(self._tokenise(self._prefix + text), np.int32) for text in texts]
        vocabulary = np.flatnonzero(np.bincount(np.concatenate(ids)))
        words = self._weights.rows("embeddings.word_embeddings.weight", vocabulary)
        by_length = defaultdict(list)
        for position, text_ids in enumerate(ids):
            by_length[len(text_ids)].append(position)
        batches = []
        # The longest go first, so that no thread is left with a long one at the end.
        for length, positions in sorted(by_length.items(), reverse=True):
            size = max(_BATCH_TOKENS // length, 1)
            batches += [positions[at : at + size] for at in range(0, len(positions), size)]

        def embed(batch: list[int]) -> np.ndarray:
            return self._embed(words, vocabulary.searchsorted([ids[at] for at in batch]).T)

        return batches, embed

    def _tokenise(self, text: str) -> Any:
        return self._tokenizer.encode(text.lower() if self._configuration.lower_case else text).ids

    def _embed(self, words: np.ndarray, ids: np.ndarray) -> np.ndarray:
        """The three embeddings, side by side, of texts given as rows of `words` (length, texts).

        A long text is read in chunks of equal length, whose embeddings are averaged.
        """
        configuration, n_leading = self._configuration, min(self._n_leading, len(ids) - 1)
        leading, body, end = ids[:n_leading], ids[n_leading:-1], ids[-1:]
        n_chunks = max(math.ceil(len(body) / (configuration.most_tokens - n_leading - 1)), 1)
        n_read = len(body) + n_chunks * (n_leading + 1)
        first = 0 if configuration.pools_prefix or not self._prefix else n_leading
        meanings, styles, openings = [], [], []
        for chunk in np.array_split(body, n_chunks):
            earlier, last = self._transform(words[np.concatenate([leading, chunk, end])])
            share = len(last) / n_read
            pooled = [POOLINGS[mode](last, first) for mode in configuration.poolings]
            meanings.append(share * np.hstack(pooled))
            styles.append(share * earlier[first:].mean(axis=0))
            openings.append(earlier[n_leading].copy())
        parts = self._after_pooling(np.sum(meanings, axis=0)), np.sum(styles, axis=0), openings[0]
        embeddings = np.zeros((ids.shape[1], len(parts), configuration.width), np.float32)
        for number, part in enumerate(parts):
            embeddings[:, number, : part.shape[1]] = part
        return embeddings.reshape(len(embeddings), -1)

    def _transform(self, words: np.ndarray) -> list[np.ndarray]:
        """From word vectors (length, texts, width) to the tokens after the last two layers."""
        length, n_texts, width = words.shape
        n_heads = self._configuration.layers.n_heads
        inputs = {
            "tokens": (words + self._positions[:length]).reshape(-1, width),
            "heads_shape": np.array([length, n_texts, n_heads, -1], np.int64),
        }
        if self._configuration.has_relative_positions:
            inputs["position_bias"] = position_bias(self._buckets, length)
        return [tokens.reshape(words.shape) for tokens in self._run(inputs)]

    def _after_pooling(self, pooled: np.ndarray) -> np.ndarray:
        for module in self._configuration.modules:
            if module is None:
                pooled = pooled / np.linalg.norm(pooled, axis=1, keepdims=True).clip(1e-12)
            else:
                matrix, bias = self._dense[module]
                # One product for the whole batch would round differently for each size of batch.
                products = np.array([matrix @ row for row in pooled])
                pooled = DENSE_ACTIVATIONS[module.activation](products + bias)
        return pooled


def load_tokenizer(network: Network, folder: Path | None) -> Any:
    """The network's tokenizer, set neither to pad a text nor to cut it."""
    return _load_tokenizer(network_file(network, TOKENIZER, folder), network.hashes[TOKENIZER])


@lru_cache(MOST_LOADED)
def _load_tokenizer(path: Path, file_hash: str) -> Any:
    from tokenizers import Tokenizer

    try:
        tokenizer: Any = Tokenizer.from_file(str(path))
    except Exception as error:  # the library raises no narrower kind
        raise ValueError(f"{path} cannot be read as a tokenizer: {error}.") from error
    if hasattr(tokenizer, "compile"):
        tokenizer.padding = tokenizer.truncation = None
        return tokenizer.compile()
    # The versions before 1.0, to which people who also use transformers are held.
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


@lru_cache(MOST_LOADED)
def _load_bert(network: Network, configuration: TextConfiguration, path: Path) -> Runner:
    return load_graph(network.identity, lambda: build_bert(configuration, Weights(path)))
