from datetime import UTC, datetime

import pytest

from beliefgraph.formats.pages import html_text
from tests.ingest.inputs.reading import read, refusal

LONG = [
    "Crane operators at Port Averly walked out at dawn on Monday, leaving eleven ships at anchor"
    " off the Café Quay, the harbour master said in a statement.",
    "The union said that its members would stay out until the port authority withdrew a plan to"
    " lengthen the night shift, which it called unsafe.",
]
PAGE = """<!doctype html><html><head><meta charset="{charset}"><title>Cranes stop | Gazette</title>
<meta property="og:site_name" content="Averly Gazette">
<meta property="article:published_time" content="2024-03-04T09:30:00+01:00">
<link rel="stylesheet" href="https://gazette.invalid/a.css"><script>track("menu")</script></head>
<body><nav><ul><li><a href="/">Home</a></li><li><a href="/s">Sport and weather</a></li></ul></nav>
<div class="cookie-banner">We use cookies to improve your visit.</div>
<article><h1>Cranes stop</h1>{body}<img src="https://gazette.invalid/a.png"></article>
<aside><p>Most read: ferry sinks in a storm.</p></aside>
<div id="comments"><p>Nonsense, nobody is on strike.</p></div><footer>Copyright 2019</footer>
</body></html>"""


@pytest.mark.parametrize("charset", ["utf-8", "windows-1252"])
@pytest.mark.parametrize("paragraphs", [LONG, ["The Café Quay is shut."]], ids=["long", "short"])
def test_only_the_article_is_read(tmp_path, charset, paragraphs):
    page = PAGE.format(charset=charset, body="".join(f"<p>{p}</p>" for p in paragraphs))
    (record,) = read(tmp_path / "a.html", page.encode(charset))
    assert record.text.split("\n\n") == ["Cranes stop", *paragraphs]
    assert (record.title, record.source) == ("Cranes stop", "Averly Gazette")
    assert record.time == datetime(2024, 3, 4, 8, 30, tzinfo=UTC)


def test_a_scrap_is_read_and_takes_no_date_from_its_words(tmp_path):
    (record,) = read(tmp_path / "a.html", "<p>The café shut on 4 March 2019.</p>")
    assert (record.text, record.time) == ("The café shut on 4 March 2019.", None)


@pytest.mark.parametrize(
    "date",
    [
        '<script type="application/ld+json">{"datePublished": "2024-03-04"}</script>',
        '<meta name="DC.date" content="2024-03-04">',
        '<aside><time datetime="2019-01-01"></time></aside><time datetime="2024-03-04"></time>',
        '<span class="date">4 March 2024</span>',
    ],
)
def test_a_declared_date_is_the_pages(tmp_path, date):
    (record,) = read(tmp_path / "a.html", f"<html><body>{date}<p>{LONG[0]}</p></body></html>")
    assert record.time == datetime(2024, 3, 4, tzinfo=UTC)


def test_a_page_without_text_is_named(tmp_path):
    assert "no article" in refusal(tmp_path / "a.html", "<html><script>go()</script></html>")


def test_html_text_is_what_a_browser_shows():
    html = "<style>p{}</style><p>A <b>b</b>\n&amp;<!-- x --> c<br>d</p><p style='display: none'>e"
    assert html_text(html) == "A b & c\nd"
    assert html_text("") == ""


@pytest.mark.parametrize("blank", [" ", "&#32;", "&nbsp;"])
def test_a_long_run_of_blanks_is_one(tmp_path, blank):
    run = blank * 300_000
    body = f"<p>The quay{run}is <b>shut</b>{run}today.</p>"
    (record,) = read(tmp_path / "a.html", PAGE.format(charset="utf-8", body=body).encode())
    assert "The quay is shut today." in record.text
