"""Documents as the text that a reader sees at their start. The rest of a file is not parsed."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from neurochaos.data.docx import docx_texts
from neurochaos.data.markup import visible_text
from neurochaos.data.plain_text import decode, first_bytes

if TYPE_CHECKING:
    from email.message import Message

# A network's time grows with the text, and this much says what a document is about.
READ_CHARACTERS = 10_000
_READ_PAGES = 50
_FIRST_BYTES, _FIRST_MAIL_BYTES, _MOST_BYTES = 1 << 15, 1 << 20, 1 << 25

_COLOUR_CODE = r"\x1b\[[\d;]*m"
_UNSEEN = re.compile(
    rf"{_COLOUR_CODE}|[\0-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ufffe\uffff\ud800-\udfff]"
)
_LIGATURE = re.compile(r"[\ufb00-\ufb06]")
_RULE = re.compile(r"([._=*~·-])(?: ?\1){4,}")  # also the dots in a table of contents
_LETTER = re.compile(r"[^\W\d_]")
_ENCRYPTED_MAIL = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_PDFIUM_LOCK = threading.Lock()  # PDFium must never run on two threads at once


def read_document(path: Path) -> str:
    """The first `READ_CHARACTERS` of the visible text. A `ValueError` says why there is none."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        raise ValueError(f"its ending is none of {', '.join(DOCUMENT_ENDINGS)}")
    try:
        if path.exists() and not path.is_file():
            raise ValueError("it is not a file")
        text = reader(path)[:READ_CHARACTERS].rstrip()
    except OSError as error:
        raise ValueError(f"it cannot be opened: {error.strerror}") from None
    if not _LETTER.search(text):
        raise ValueError("it has no text" + ("; a scan needs OCR" if reader is _read_pdf else ""))
    return text


def _tidy(text: str) -> str:
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _RULE.sub(" ", unicodedata.normalize("NFC", _UNSEEN.sub("", text)))
    return "\n".join(filter(None, (" ".join(line.split()) for line in text.splitlines())))


def _enough(texts: Iterable[str]) -> str:
    """As many of these pages or paragraphs as are needed."""
    taken, length = [], 0
    for text in filter(None, map(_tidy, texts)):
        taken.append(text)
        if (length := length + len(text)) >= READ_CHARACTERS:
            break
    return "\n".join(taken)


def _read_start(path: Path, as_text: Callable[[bytes], str]) -> str:
    """Styles and embedded pictures may fill a file's start, so more is read until it is enough."""
    size, total = _FIRST_BYTES, min(path.stat().st_size, _MOST_BYTES)
    # The margin keeps a tag or a link that was cut in two out of what is read.
    while len(text := _tidy(as_text(first_bytes(path, size)))) < 1.2 * READ_CHARACTERS:
        if size >= total:
            break
        size *= 4
    return text


def _html_text(content: bytes) -> str:
    from charset_normalizer.utils import any_specified_encoding

    return visible_text(decode(content, any_specified_encoding(content)))


def _markdown_text(content: bytes) -> str:
    return visible_text(_markdown().render(decode(content)))


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt

    parser: Any = MarkdownIt().enable("table")
    parser.validateLink = bool  # a link that it distrusts, such as a picture's data, would be text
    return parser


def _read_mail(path: Path) -> str:
    """The body comes before the attachments in nearly every mail, so they are seldom parsed."""
    from email import policy  # slow to import
    from email.parser import BytesParser

    for size in (_FIRST_MAIL_BYTES, _MOST_BYTES):
        content = first_bytes(path, size).removeprefix(b"\xef\xbb\xbf").lstrip()
        try:
            mail = BytesParser(policy=policy.default).parsebytes(content)
            subject, body = str(mail.get("subject", "")), _enough(_shown_parts(mail))
        except (LookupError, AttributeError, TypeError, RecursionError):  # from broken headers
            raise ValueError("it is damaged, or not an e-mail") from None
        if body or size >= path.stat().st_size:
            break
    return _enough([subject, body])


def _shown_parts(part: "Message") -> Iterator[str]:
    """The texts that a mail program shows of a part of a mail."""
    content_type = part.get_content_type()
    if content_type in _ENCRYPTED_MAIL:
        raise ValueError("it is encrypted, or sealed by S/MIME")
    if part.is_multipart():
        children: Any = part.get_payload()
        shown = [child for child in children if child.get_content_disposition() != "attachment"]
        if content_type == "multipart/alternative":  # the richest form comes last
            yield next(filter(None, (_enough(_shown_parts(form)) for form in shown[::-1])), "")
            return
        for child in shown:
            yield str(child.get("subject", ""))  # of a mail that is forwarded
            yield from _shown_parts(child)
    elif content_type in ("text/plain", "text/html"):
        content: Any = part.get_payload(decode=True)
        text = decode(content, part.get_content_charset())
        text = visible_text(text) if content_type == "text/html" else text
        yield text[: 5 * READ_CHARACTERS]  # with room for the spaces that tidying takes out
    elif part.get_content_maintype() == "multipart":
        raise ValueError("it is damaged: its parts cannot be found")


def _read_pdf(path: Path) -> str:
    import pypdfium2 as pdfium  # loads a native library

    with _PDFIUM_LOCK, path.open("rb") as file:
        try:
            with closing(pdfium.PdfDocument(file)) as pdf:
                return _enough(_page_text(pdf[at]) for at in range(min(len(pdf), _READ_PAGES)))
        except pdfium.PdfiumError as error:
            locks = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)
            reason = "locked with a password" if error.err_code in locks else "damaged, or no PDF"
            raise ValueError(f"it is {reason}") from None


def _page_text(page: Any) -> str:
    """What stands within the page's edges."""
    with closing(page), closing(page.get_textpage()) as characters:
        return characters.get_text_bounded()


_READERS: dict[str, Callable[[Path], str]] = {
    ".txt": partial(_read_start, as_text=decode),
    ".md": partial(_read_start, as_text=_markdown_text),
    ".html": partial(_read_start, as_text=_html_text),
    ".htm": partial(_read_start, as_text=_html_text),
    ".eml": _read_mail,
    ".pdf": _read_pdf,
    ".docx": lambda path: _enough(docx_texts(path)),
}
DOCUMENT_ENDINGS = tuple(_READERS)
