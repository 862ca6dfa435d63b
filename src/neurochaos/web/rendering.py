"""The templates, in which every value is escaped, and the ways in which they write numbers."""

import json
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from neurochaos import __version__
from neurochaos._utils import limits
from neurochaos._utils.wording import counted, listing, shortened
from neurochaos.model.answers import DOUBTFUL
from neurochaos.web.class_keys import NONE_KEY
from neurochaos.web.learned import Label
from neurochaos.web.marks import mark_of
from neurochaos.web.media import EXCERPT_SECONDS

_PIECE = re.compile(r"[^_./]+[_./]*|[_./]+")
_PAGE_TERMS = {
    "(--ignore)": "(your choice)",
    "(--group)": "(marks replicates)",
    "--use takes one back": "take one back under “Read as”",
    "add --no-other": "switch it off under Classes",
    "add --no-tags": "say so at the top of the page",
    "add --tags": "say so at the top of the page",
}


def render(name: str, **values: Any) -> str:
    """A template's HTML. Bytes of a file's name that are no text become question marks."""
    html = _environment().get_template(f"templates/{name}.html").render(values)
    return html.encode(errors="replace").decode()


def in_page_terms(sentence: str) -> str:
    """A sentence about the columns, without the options for which the page has controls."""
    for option, term in _PAGE_TERMS.items():
        sentence = sentence.replace(option, term)
    return sentence


def as_data(label: Label | None) -> str:
    """A label for the page's scripts: a class as it is, tags in JSON, and "" for none."""
    return json.dumps(label) if isinstance(label, tuple) else label or ""


def percent(share: float) -> str:
    """A share that is rounded, but never to a certainty that it is not."""
    if 0.99 < share < 1:
        return ">99%"
    return "<1%" if 0 < share < 0.01 else f"{share:.0%}"


def plain_number(value: float, digits: int) -> str:
    """A number with this many significant digits, or with all of those before its point."""
    return f"{value:.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("neurochaos", "web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(percent=percent, counted=counted, whole="{:,}".format)
    environment.filters.update(shortened=shortened, pieces=_PIECE.findall, listing=listing)
    environment.filters.update(in_page_terms=in_page_terms, as_data=as_data)
    environment.globals.update(NONE_KEY=NONE_KEY, has_tags=False)
    environment.globals.update(version=__version__, DOUBTFUL=DOUBTFUL, mark_of=mark_of)
    environment.globals.update(
        CLASS_CHARACTERS=limits.CLASS_CHARACTERS, EXCERPT_SECONDS=EXCERPT_SECONDS
    )
    return environment
