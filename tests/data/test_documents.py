import zipfile
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neurochaos.data import documents
from neurochaos.data.documents import READ_CHARACTERS, read_document

NAMESPACES = (
    'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
    'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
)


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_document(tmp_path / name)

    return read


def pdf(pages, trailer=""):
    """Each page is a list of (height, text). Readers rebuild the table of offsets that it lacks."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for number, lines in enumerate(pages):
        stream = " ".join(f"BT /F 6 Tf 20 {height} Td ({text}) Tj ET" for height, text in lines)
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}"
            f"/Contents {4 + 2 * number} 0 R>>",
            f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{text}\nendobj\n" for n, text in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n"


def docx(folder, **parts):
    with zipfile.ZipFile(folder / "a.docx", "w") as archive:
        for name, xml in parts.items():
            archive.writestr(f"word/{name}.xml", f"<w:root {NAMESPACES}>{xml}</w:root>")
    return folder / "a.docx"


def words(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize("encoding", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
def test_a_text_is_the_same_however_it_was_saved(read, encoding):
    assert read("a.TXT", "Grüße,\r\n\r\n  \x1b[32m5 € ".encode(encoding)) == "Grüße,\n5 €"


def test_another_code_page_is_read_only_if_it_is_declared(read):
    text = "Посылка не пришла"
    assert read("a.html", f"<meta charset=windows-1251><p>{text}".encode("cp1251")) == text
    with pytest.raises(ValueError, match="not text in UTF-8"):
        read("a.txt", text.encode("cp1251"))


def test_markdown_is_read_as_it_is_shown(read):
    picture = f"![plot](data:image/svg+xml;base64,{'A' * 200_000})"
    source = f"# Late\n\n{picture}\n\nSee [this](http://example.org) <!-- no --> `a<b`."
    assert read("a.md", source) == "Late\nSee this a<b."


def test_text_is_found_after_a_long_head(read):
    assert read("a.html", f"<style>{'p { color: red } ' * 9000}</style><p>Late") == "Late"


def test_a_mail_is_its_subject_and_its_shown_body(read):
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "Größe falsch", "ann@example.org"
    mail.set_content("Your program cannot show this.")
    mail.add_alternative("<p hidden>no<p>Zażółć", subtype="html", charset="iso-8859-2")
    mail.add_attachment("no", filename="notes.txt")
    mail.add_attachment(bytes(1_000_000), "application", "pdf", filename="a.pdf")
    assert read("a.eml", mail.as_bytes()) == "Größe falsch\nZażółć"


def test_a_word_file_is_read_with_its_changes_accepted(tmp_path):
    box = f"<w:r><w:txbxContent><w:p>{words('Box')}</w:p></w:txbxContent></w:r>"
    body = (
        f"<w:p>{words('Pay')}<w:ins>{words('ment')}</w:ins><w:del>{words('no')}</w:del>"
        f"<w:moveFrom>{words('no')}</w:moveFrom>{words('no', '<w:vanish/>')}"
        + words("no", '<w:rStyle w:val="Secret"/>')
        + "<w:r><w:instrText>PAGE</w:instrText><w:tab/></w:r>"
        + words("due", '<w:vanish w:val="0"/>')
        + f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></w:p>"
    )
    styles = '<w:style w:styleId="Secret"><w:rPr><w:vanish/></w:rPr></w:style>'
    others = {"header1": f"<w:p>{words('Acme')}</w:p>", "comments": f"<w:p>{words('no')}</w:p>"}
    path = docx(tmp_path, document=body, styles=styles, **others)
    assert read_document(path) == "Payment due\nBox\nAcme"


def test_a_pdf_is_read_within_the_edges_of_its_pages(read):
    pages = [[(700, "Contents . . . . . . . 1"), (-90, "no")], [], [(700, "Results")]]
    assert read("a.pdf", pdf(pages)) == "Contents 1\nResults"


def test_only_the_start_of_a_long_report_is_parsed(read, tmp_path, monkeypatch):
    seen, page_text = [], documents._page_text
    monkeypatch.setattr(documents, "_page_text", lambda page: seen.append(1) or page_text(page))
    page = [(700 - 20 * line, "word " * 20) for line in range(30)]
    assert len(read("a.pdf", pdf([page] * 300))) > READ_CHARACTERS - 2
    assert len(seen) == 4
    broken_end = f"<w:p>{words('word ' * 20)}</w:p>" * 9000 + "<unclosed>"
    assert len(read_document(docx(tmp_path, document=broken_end))) > READ_CHARACTERS - 2


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.pdf", pdf([[], [(20, "2")]]), "no text; a scan needs OCR"),
        ("a.pdf", pdf([[(700, "Secret")]], LOCK), "locked with a password"),
        ("a.pdf", "%PDF-1.4 and no more", "damaged"),
        ("a.pdf", "", "damaged"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1", "locked with a password"),
        ("a.docx", "PK\3\4 cut short", "damaged"),
        ("a.eml", "Subject: Hi\nContent-Type: application/pkcs7-mime\n\nQUJD", "encrypted"),
        ("a.html", "<script>draw()</script>", "no text"),
        ("a.txt", bytes(500), "not text"),
        ("a.txt", "", "no text"),
        ("a.odt", "x", "its ending is none of"),
    ],
    ids=range(11),
)
def test_a_file_without_text_says_why(read, name, content, reason):
    with pytest.raises(ValueError, match=reason):
        read(name, content)


@given(st.sampled_from(["a", "é", "語", "😀"]), st.sampled_from(["", " ", "\n"]), st.integers(0, 3))
def test_a_long_text_is_never_cut_inside_a_character(tmp_path_factory, letter, space, shift):
    path, text = tmp_path_factory.mktemp("t") / "a.txt", "x" * shift + (letter * 9 + space) * 9000
    path.write_text("x" + text, "utf-8")
    assert read_document(path) == ("x" + text)[:READ_CHARACTERS].rstrip()
