"""HTML as the text that a browser would show."""

import re
from collections.abc import Iterator
from contextlib import suppress

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

_NEVER_SHOWN = (
    "head, title, script, style, template, noscript, noframes, iframe, datalist, rp, desc, "
    "metadata, annotation, dialog:not([open]), [hidden]"
)
_BLOCKS = (
    "address|article|aside|blockquote|body|br|button|caption|center|dd|details|dialog|div|dl|dt|"
    "fieldset|figcaption|figure|footer|form|h1|h2|h3|h4|h5|h6|header|hr|legend|li|main|nav|ol|"
    "option|p|pre|section|summary|table|td|text|textarea|th|tr|ul"
)
_INLINE = "a|b|code|em|font|i|small|span|strong|sub|sup|u"
_HIDING = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
_SHOWING = re.compile(r"(?<![\w-])(?:display\s*:(?!\s*none)|visibility\s*:\s*visible)", re.I)
# HTML's parser drops this character, so it can mark the breaks that the source's own do not make.
_BREAK = "\0"

_ATTRIBUTES = r"(?:\s++[\w:-]++\s*+=[^<>]*+)?\s*+/?>"
_PAGE = re.compile(r"(?:<\?xml[^<>]*+>\s*+)?<(?:!doctype html|html[\s>])", re.I)
_OPENING = re.compile(rf"<(?:!--|(?:{_BLOCKS}|{_INLINE}|head|img|meta|script|style)[\s/>])", re.I)
_CLOSING = re.compile(rf"</(?:{_BLOCKS}|{_INLINE}|html|script|style)>", re.I)
_QUOTED_CODE = re.compile(r"```.*?```|`[^`\n]*+`", re.S)
_MARKED_PROSE = re.compile(
    rf"<({_INLINE}|p|li){_ATTRIBUTES}[^<>]++</\1>"  # words that are marked
    r"|(?<=[^\s(\"'])<(?:br|p) ?/?>"  # a break that touches the text before it
    r"|<(?:br|p) ?/?>(?=\w|\s*+<br)",  # or the text after it, or another break
    re.I,
)


def looks_like_html(text: str) -> bool:
    """Whether the text is written in HTML, and does not merely speak of a tag.

    >>> looks_like_html("Late again.<br>Where is it?"), looks_like_html("How do I centre a <div>?")
    (True, False)
    """
    if "<" not in text or ">" not in text:
        return False
    text = text.strip()
    if _PAGE.match(text) or (_OPENING.match(text) and _CLOSING.search(text)):
        return True
    return bool(_MARKED_PROSE.search(_QUOTED_CODE.sub(" ", text)))


def visible_text(html: str) -> str:
    """The words that a reader sees, with a line for each block.

    >>> visible_text("<style>p {}</style><p>Fish &amp; <b>ch</b>ips</p><p hidden>Peas</p>")
    'Fish & chips'
    """
    page = LexborHTMLParser("<body>" + html)  # in a head, text would fall out of <noscript>
    for node in [*_hidden_by_styles(page), *page.css(_NEVER_SHOWN)]:
        if node.tag not in ("html", "body"):  # a script shows these once the page has loaded
            node.decompose(recursive=False)
    for node in page.css(_BLOCKS.replace("|", ",")):
        node.insert_before(_BREAK)
        node.insert_after(_BREAK)
    text = page.body.text() if page.body else ""
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.split(_BREAK))))


def _hidden_by_styles(page: LexborHTMLParser) -> list[LexborNode]:
    """The elements that a style hides. One that another rule may show again is kept."""
    styles = [(node, node.attrs.get("style") or "") for node in page.css("[style]")]
    shown = {node.mem_id for node, style in styles if _SHOWING.search(style)}
    hidden = []
    for selector, style, always_applies in _style_rules(page):
        with suppress(SelectolaxError):  # a browser, too, skips a selector that it does not know
            if _SHOWING.search(style):
                shown.update(node.mem_id for node in page.css(selector))
            elif always_applies and _HIDING.search(style):
                hidden += page.css(selector)
    hidden = [node for node in hidden if node.mem_id not in shown]
    return hidden + [node for node, style in styles if _HIDING.search(style)]


def _style_rules(page: LexborHTMLParser) -> Iterator[tuple[str, str, bool]]:
    """Each rule's selector and declarations, and whether it holds on every screen."""
    for sheet in page.css("style"):
        depth = int(sheet.attrs.get("media") not in (None, "", "all", "screen"))
        for rule in re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", sheet.text(), flags=re.S).split("}"):
            *openings, style = rule.split("{")
            depth += len(openings) - 1  # rules nest inside conditions such as @media
            if openings and openings[-1].strip():
                yield openings[-1].strip(), style, depth <= 0
