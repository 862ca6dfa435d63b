"""Pieces of HTML. Every text passes through `tag`, which escapes whatever is not `Html`."""

import io
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image


class Html(str):
    """Markup that is safe to put in the page as it is."""


def tag(name: str, *children: object, **attributes: str) -> Html:
    """An element. A trailing underscore is dropped from an attribute's name."""
    pairs = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    inner = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children)
    return Html(f"<{name}{pairs}>" + (f"{inner}</{name}>" if name != "img" else ""))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Html:
    """A table that scrolls sideways on a narrow screen."""
    head = tag("tr", *(tag("th", name) for name in header))
    body = (tag("tr", *(tag("td", cell) for cell in row)) for row in rows)
    return tag("div", tag("table", head, *body), class_="scroll")


def plot(draw: Callable[[Axes], object], size: tuple[float, float], description: str) -> Html:
    """A plot as an SVG picture, whose text the browser draws in any script."""
    settings: Any = {
        "svg.fonttype": "none",
        "svg.hashsalt": "",
        "text.usetex": False,
        "font.size": 9,
    }
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure, file = Figure(size, layout="constrained"), io.BytesIO()
        draw(figure.subplots())
        figure.savefig(file, format="svg", dpi=150, metadata={"Date": None, "Creator": None})
    return tag("img", src=_address("svg+xml", file), alt=description, class_="plot")


def thumbnail(pixels: np.ndarray, description: str) -> Html:
    """A small picture."""
    if pixels.dtype != np.uint8:  # deep images are often dark throughout
        pixels = ((pixels - pixels.min()) * 255 / (np.ptp(pixels) or 1)).astype(np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return tag("img", src=_address("png", file), alt=description, class_="thumbnail")


def _address(kind: str, file: io.BytesIO) -> str:
    return f"data:image/{kind};base64,{b64encode(file.getvalue()).decode()}"
