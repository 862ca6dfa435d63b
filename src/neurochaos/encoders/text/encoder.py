"""Free text, as a pretrained network's embeddings and as the words that texts share."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np

from neurochaos._utils.blocks import spaced
from neurochaos.data.cells import Cells, as_text
from neurochaos.data.dataset import UNREADABLE, Values
from neurochaos.data.identity import TEXTS
from neurochaos.data.markup import looks_like_html, visible_text
from neurochaos.data.options import Options
from neurochaos.data.spelling import as_phrase
from neurochaos.encoders import drift
from neurochaos.encoders.base import Details, Encoder, PartCells
from neurochaos.encoders.embedding_space import EmbeddingSpace
from neurochaos.encoders.text.detection import count_words, holds_strings, is_free_text
from neurochaos.encoders.text.emoji import name_emoji
from neurochaos.encoders.text.words import MOST_AXES, WordSpace
from neurochaos.networks.catalogue import network_from
from neurochaos.networks.choice import chosen_network
from neurochaos.networks.files import networks_folder
from neurochaos.networks.languages import choose_network, unreadable_texts
from neurochaos.networks.texts import embed_texts
from neurochaos.neurons.population import Population
from neurochaos.readout.cosine import unit_rows
from neurochaos.readout.settings import EMBEDDINGS
from neurochaos.readout.views import View

MOST_CHARACTERS = 100_000
_SAMPLE_TEXTS, _SAMPLE_CHARACTERS = 1000, 1000

_SETTINGS = replace(EMBEDDINGS, temperature=3.6, pool_discount=0.25)
# Texts of one class share few words, so their labels need more axes and more steps to spread.
_WORD_SETTINGS = replace(_SETTINGS, dimensions=80, smoothing=4, self_training=4)
_MOST_WIDTH = 1024
# The words, then the network's embeddings in their order, each at its greatest width. The last two
# lose nothing by being narrow.
_VIEWS = (
    View("words", MOST_AXES, _WORD_SETTINGS, weight=0.5, class_hint=0.5, tag_hint=1.0),
    View("meaning", _MOST_WIDTH, _SETTINGS, weight=1.0, class_hint=1.0, tag_hint=1.0),
    View("style", 64, _SETTINGS, weight=0.5),
    View("opening", 32, _SETTINGS, weight=0.05, class_hint=0.5),
)
# Beside other columns, a few words may be only a name, while sentences are usually what counts.
_NAME_WORDS, _SENTENCE_WORDS = 2, 8


@dataclass(frozen=True, eq=False)
class TextEncoder(Encoder):
    """A row's text columns are read as one text. `network` has its details, or is empty.

    `spaces` has one for the words, and then one for each of the network's embeddings.
    `weight` is what the text counts for beside other columns.
    """

    keeps = "their whole texts (with any embeddings)"
    shown_as = "text"
    form = "text"
    joins_columns = True

    network: Details
    words: WordSpace
    spaces: tuple[EmbeddingSpace, ...]
    weight: float

    @classmethod
    def find(cls, cells: Cells, free: list[int], options: Options) -> list[list[int]]:
        if cells.are_numbers:
            return []
        strings = (at for at in free if holds_strings(cells, at))
        return [[at for at in strings if is_free_text(cells.columns[at], len(free) == 1)]]

    @classmethod
    def plan(cls, part: PartCells) -> Details:
        if part.options.pretrained is False:
            return {}
        if network := chosen_network(part.options, for_text=True):
            return network.details
        sample = _openings(_read_texts(part.cells, part.positions))
        return choose_network(sample, networks_folder(part.options.pretrained)).details

    @classmethod
    def read(cls, part: PartCells, details: Details, known: Values | None) -> Values:
        texts = _read_texts(part.cells, part.positions, known)
        if "network" not in details:
            return {TEXTS: texts}
        network, folder = network_from(details), networks_folder(part.options.pretrained)
        embeddings = embed_texts(_in_words(texts), network, folder, part.cells.progress)
        embeddings[texts == ""] = 0
        unreadable = unreadable_texts(texts.tolist(), network, folder)
        return {TEXTS: texts, "embeddings": embeddings, UNREADABLE: unreadable}

    @classmethod
    def learn(cls, values: Values, details: Details, population: Population | None) -> Self:
        words, places = WordSpace.learn(_in_words(values[TEXTS]))
        described = zip(_VIEWS, [places, *_embeddings(values)], strict=False)
        spaces = tuple(EmbeddingSpace.learn(vectors, view.width) for view, vectors in described)
        n_words = np.mean([count_words(text) for text in _openings(values[TEXTS])])
        weight = math.sqrt(np.clip(n_words, _NAME_WORDS, _SENTENCE_WORDS) / _NAME_WORDS)
        return cls(details if "network" in details else {}, words, spaces, weight)

    def encode(self, values: Values) -> np.ndarray:
        described = [self.words.place(_in_words(values[TEXTS])), *_embeddings(values)]
        return np.hstack(list(map(EmbeddingSpace.inputs, self.spaces, described)))

    @property
    def views(self) -> list[View]:
        return [
            replace(view, width=space.width, weight=self.weight * view.weight)
            for view, space in zip(_VIEWS, self.spaces, strict=False)
        ]

    def prototypes(self, class_names: list[str], options: Options) -> np.ndarray | None:
        phrases = [as_phrase(name) for name in class_names]
        if 2 * sum(map(bool, phrases)) <= len(phrases):
            return None
        parts = [np.zeros((len(phrases), space.width), np.float32) for space in self.spaces]
        if self.network:
            folder = networks_folder(options.pretrained)
            meanings = embed_texts(phrases, network_from(self.network), folder)[:, 0]
            parts[1] = self.spaces[1].inputs(unit_rows(meanings.astype(np.float32)))
        if self.spaces[0].width:
            parts[0] += self._word_hints(phrases)
        prototypes = np.hstack(parts)
        return prototypes if prototypes.any() else None

    def hints(self, phrases: list[str], options: Options) -> np.ndarray:
        parts = [np.zeros((len(phrases), space.width), np.float32) for space in self.spaces]
        parts[0] = self.words.place(phrases)[:, : self.spaces[0].width]
        if self.network:
            # A word alone is unlike any text, so its meaning is also taken from a sentence.
            texts = [*phrases, *(f"It is {phrase}." for phrase in phrases)]
            found = embed_texts(
                texts, network_from(self.network), networks_folder(options.pretrained)
            )
            pairs = zip(self.spaces[1:], _embeddings({"embeddings": found}), strict=True)
            alone, in_sentences = zip(*(np.split(s.inputs(e), 2) for s, e in pairs), strict=True)
            parts[1:] = [(alone[0] + in_sentences[0]) / 2, *alone[1:]]
        return np.hstack(parts)

    def _word_hints(self, phrases: list[str]) -> np.ndarray | float:
        """What the words of class names add. Beside a network's hints, that is nothing."""
        return 0.0 if self.network else self.words.place_names(phrases)

    @classmethod
    def faults(cls, known: Values, new: Values, codes: np.ndarray) -> list[drift.Fault]:
        return drift.emptied(known[TEXTS][:, None], new[TEXTS][:, None], codes)

    @classmethod
    def for_peers(cls, values: Values) -> dict[str, np.ndarray]:
        if "embeddings" not in values:
            return values
        return {TEXTS: values[TEXTS], "embeddings": values["embeddings"][:, 0]}  # its usual one


def _read_texts(cells: Cells, positions: list[int], known: Values | None = None) -> np.ndarray:
    for position in positions:
        if not cells.is_plain(position):
            raise ValueError(
                f"Column {cells.names[position]!r} of {cells.origin} holds files or arrays, and "
                "not text: give the texts themselves."
            )
    texts = np.empty(len(cells), dtype=object)
    columns = [as_text(cells.columns[position]) for position in positions]
    examples = cache(lambda: set(known[TEXTS].tolist() if known else ()))
    for row, cells_of_row in enumerate(zip(*columns, strict=True)):
        parts = [_valid_unicode(cell.strip()) for cell in cells_of_row if cell.strip()]
        text = "\n".join(parts)
        # An older model kept its examples' markup, and must still know those rows again.
        if any(map(looks_like_html, parts)) and text not in examples():
            shown = (visible_text(part) if looks_like_html(part) else part for part in parts)
            text = "\n".join(filter(None, shown))
        if len(text) > MOST_CHARACTERS:
            raise ValueError(
                f"The text on {cells.place(row)} of {cells.origin} has {len(text):,} characters, "
                f"and the limit is {MOST_CHARACTERS:,}: split it into several rows."
            )
        texts[row] = text
    return texts


def _valid_unicode(text: str) -> str:
    """Half of an emoji, which is left where a program cut a text short, is not valid."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _in_words(texts: np.ndarray) -> list[str]:
    return list(map(name_emoji, texts.tolist()))


def _openings(texts: np.ndarray) -> list[str]:
    """The beginnings of a sample of the texts, which are enough to tell what they are like."""
    return [text[:_SAMPLE_CHARACTERS] for text in texts[spaced(len(texts), _SAMPLE_TEXTS)]]


def _embeddings(values: Values) -> list[np.ndarray]:
    """Each of the network's embeddings at length 1, since longer texts have shorter ones."""
    if "embeddings" not in values:
        return []
    return list(unit_rows(values["embeddings"].astype(np.float32)).swapaxes(0, 1))
