import html

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurochaos.data.markup import looks_like_html, visible_text


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("<html><head><title>T</title><style>p{a:b}</style></head><body>Hi</body></html>", "Hi"),
        ("a<script>if (x<y) alert('<p>no</p>')</script><!-- <p>no</p> -->b", "ab"),
        ("caf&eacute; &amp;&nbsp;&#x1F600; &lt;b&gt;", "café & 😀 <b>"),
        ("<div>one</div><div>two<br>three</div>four", "one\ntwo\nthree\nfour"),
        ("<table><tr><td>a<td>b<tr><td>c</table><ul><li>d<li>e</ul>", "a\nb\nc\nd\ne"),
        ("<p>un<b>believ</b>able,\n   <i>really</i></p>", "unbelievable, really"),
        ("<p hidden>no<p>yes", "yes"),
        ('<div style="DISPLAY : none"><div hidden>no</div><p>no</p></div>yes', "yes"),
        ('<span style="color:red;visibility:hidden">no</span><span style>yes</span>', "yes"),
        ("<style>/* x */ .a, #b {display:none}</style><p class=a>no<p id=b>no<p>yes", "yes"),
        ("<style>@media print {p {display:none}} i {display:none}</style><p>yes<i>no", "yes"),
        ("<style>p {display:none} .on {display:block}</style><p>no<p class=on>yes", "yes"),
        ("<style>body {display:none} p:odd( {display:none}</style><p>yes", "yes"),
        ("<style>p::before {display:none}</style><p>yes", "yes"),
        ("<template><p>no</p></template><noscript>no</noscript>yes<img alt=no>", "yes"),
        ("<!--[if mso]><xml><o:x>96</o:x></xml><![endif]--><p>yes<o:p></o:p></p>", "yes"),
        ("a < b and c > d", "a < b and c > d"),
        ("", ""),
    ],
)
def test_only_what_a_reader_sees_is_kept(source, shown):
    assert visible_text(source) == shown


@pytest.mark.parametrize(
    "text",
    [
        "<!DOCTYPE html><title>x</title>Hello",
        ' <div dir="ltr"><div>My parcel is late.</div></div>',
        "<P>Hello</P>",
        "A fine film.<br /><br />See it.",
        "A fine film. <br /> <br /> See it.",
        'See <a href="https://example.org/?a=1">this page</a> for more.',
        "It was <b>very</b> late.",
    ],
)
def test_markup_is_recognised(text):
    assert looks_like_html(text)


@pytest.mark.parametrize(
    "text",
    [
        "a < b",
        "if a<b and c>d then",
        "I <3 this -> really",
        "How do I centre a <div> inside a <table>?",
        "<div> will not centre",
        "Should I write <br> or <br/>?",
        "Why does `<b>bold</b>` not work?",
        "Where do <script> and </script> go?",
        "Why is <div>hello</div> not shown?",
        "List<String> and vector<int>",
        "Ann <ann@example.org> wrote: <no subject>",
        "",
    ],
)
def test_a_mention_of_a_tag_is_not_markup(text):
    assert not looks_like_html(text)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_escaped_text_comes_back(text):
    source = f"<p>{html.escape(text)}</p>"
    assert looks_like_html(source)
    assert visible_text(source) == " ".join(text.split())
