"""Change one member of a JSON object in its text, and leave every other character as it is.

Loading and dumping a record would respell its numbers and escapes, and lose repeated keys.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder(strict=False).raw_decode


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def _members(text: str) -> Iterator[_Member]:
    def after_gap(position: int) -> int:
        gap = _GAP.match(text, position)
        return gap.end() if gap else position

    start = after_gap(text.index("{") + 1)
    while text[start] != "}":
        key, key_end = _decode(text, start)
        value_start = after_gap(key_end)
        end = _decode(text, value_start)[1]
        yield _Member(key, start, value_start, end)
        start = after_gap(end)


def appended(text: str, members: str, comma: str) -> str:
    """The object with these members, which are JSON text, after its last."""
    body = text[: text.rindex("}")].rstrip()
    return body + ("" if body.endswith("{") else comma) + members + text[len(body) :]


def with_value(text: str, keys: Sequence[str], value: str, comma: str) -> str:
    """The object with this JSON text as the value under these nested keys."""
    found = [member for member in _members(text) if member.key == keys[0]]
    if len(keys) > 1:
        inner = text[found[-1].value_start : found[-1].end] if found else ""
        value = with_value(inner if inner.startswith("{") else "{}", keys[1:], value, comma)
    if not found:
        return appended(text, json.dumps(keys[0]) + comma.replace(",", ":") + value, comma)
    return text[: found[-1].value_start] + value + text[found[-1].end :]


def without(text: str, paths: Sequence[Sequence[str]]) -> str:
    """The object without the members under each of these nested keys."""
    members = list(_members(text))
    if not members:
        return text
    kept: list[str] = []
    previous_end = members[0].start
    for member in members:
        below = [keys[1:] for keys in paths if keys[0] == member.key]
        if all(below):
            value = text[member.value_start : member.end]
            if below and value.startswith("{"):
                value = without(value, below)
            kept.append(text[previous_end if kept else member.start : member.value_start] + value)
        previous_end = member.end
    return text[: members[0].start] + "".join(kept) + text[previous_end:]
