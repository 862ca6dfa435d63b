"""Emoji as their names, because a network's vocabulary has few emoji or none."""

import re
from typing import Any

_SYMBOL = re.compile("[\u2300-\u2bff\U0001f000-\U0001faff]")  # not signs such as © and ™
_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_RUN = re.compile(rf"({_SYMBOL.pattern}\ufe0f?)(?: ?\1)+")


def name_emoji(text: str) -> str:
    """The text with each emoji's English name in its place. A run of one emoji counts once.

    >>> name_emoji("Late again😡😡")
    'Late again enraged face '
    """
    if text.isascii() or not _SYMBOL.search(text):
        return text
    from emoji import replace_emoji

    return replace_emoji(_RUN.sub(r"\1", _SKIN_TONE.sub("", text)), _name)


def _name(characters: str, entry: dict[str, Any]) -> str:
    if not _SYMBOL.search(characters):
        return characters
    return entry["en"].replace("_", " ").replace(":", " ")
