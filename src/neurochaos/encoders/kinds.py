"""The kinds of input. A column is of the first kind here that it looks like."""

from neurochaos.encoders.base import Encoder
from neurochaos.encoders.category import CategoryEncoder
from neurochaos.encoders.document import DocumentEncoder
from neurochaos.encoders.image.encoder import ImageEncoder
from neurochaos.encoders.number.encoder import NumberEncoder
from neurochaos.encoders.own_embeddings import EmbeddingEncoder
from neurochaos.encoders.photo.encoder import PhotoEncoder
from neurochaos.encoders.signal.encoder import SignalEncoder
from neurochaos.encoders.sound import SoundEncoder
from neurochaos.encoders.text.encoder import TextEncoder
from neurochaos.encoders.text.short_names import ShortNameEncoder

KINDS: dict[str, type[Encoder]] = {
    "document": DocumentEncoder,
    "text": TextEncoder,
    "name": ShortNameEncoder,
    "sound": SoundEncoder,
    "signal": SignalEncoder,
    "photo": PhotoEncoder,
    "image": ImageEncoder,
    "embedding": EmbeddingEncoder,
    "number": NumberEncoder,
    "category": CategoryEncoder,
}


def encoder_of(kind: str) -> type[Encoder]:
    """The encoder of the kind with this name."""
    if kind not in KINDS:
        raise ValueError(f"There is no kind {kind!r}; the kinds are {', '.join(sorted(KINDS))}.")
    return KINDS[kind]
