"""The templates, in which every value is escaped, and the ways in which they write numbers."""

import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from neurochaos import __version__
from neurochaos._utils.shortening import shortened
from neurochaos._utils.wording import counted
from neurochaos.model.answers import DOUBTFUL
from neurochaos.web.marks import mark_of

_PIECE = re.compile(r"[^_./]+[_./]*|[_./]+")


def render(name: str, **values: Any) -> str:
    """A template's HTML. Bytes of a file's name that are no text become question marks."""
    html = _environment().get_template(f"templates/{name}.html").render(values)
    return html.encode(errors="replace").decode()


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
    environment.filters.update(shortened=shortened, pieces=_PIECE.findall)
    environment.globals.update(version=__version__, DOUBTFUL=DOUBTFUL, mark_of=mark_of)
    return environment
