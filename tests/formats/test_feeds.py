from datetime import UTC, datetime

import pytest

from tests.ingest.inputs.reading import read, refusal

RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Gazette</title>
<item><title>Cranes stop</title><link>https://gazette.invalid/1</link>
<description>&lt;p&gt;Dockers &amp;amp; pilots walked out.&lt;/p&gt;</description>
<pubDate>Mon, 04 Mar 2024 09:30:00 +0100</pubDate></item>
<item><title>Ships wait</title><source url="https://radio.invalid/">Radio</source></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Gazette</title>
<entry><title>Cranes stop</title><link href="https://gazette.invalid/1"/><summary>Dockers</summary>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">Dockers &amp; pilots walked out.
</div></content><published>2024-03-04T08:30:00Z</published><updated>2024-05-05T00:00:00Z</updated>
</entry><entry><title>Ships wait</title><source><title>Radio</title></source></entry></feed>"""


@pytest.mark.parametrize(("name", "feed"), [("a.rss", RSS), ("a.xml", ATOM), ("feed", RSS)])
def test_each_item_is_a_report(tmp_path, name, feed):
    first, second = read(tmp_path / name, feed)
    assert first.text == "Cranes stop\n\nDockers & pilots walked out."
    assert (first.source, first.time) == ("Gazette", datetime(2024, 3, 4, 8, 30, tzinfo=UTC))
    assert first.properties == {"url": "https://gazette.invalid/1"}
    assert (second.text, second.source, second.time) == ("Ships wait", "Radio", None)


@pytest.mark.parametrize(
    ("feed", "cause"),
    [
        (RSS[:300], "cut off"),
        (RSS.replace("Ships wait", "&#99999999999;"), "is a damaged feed"),
        (RSS.replace("Ships wait", "&#xD800;"), "is a damaged feed"),
        ("<orders><order/></orders>", "is not an RSS or Atom feed"),
        ("https://gazette.invalid/feed", "is not an RSS or Atom feed"),
        ('<!DOCTYPE feed [<!ENTITY a "b">]>' + ATOM, "declares XML entities"),
    ],
)
def test_a_bad_feed_is_refused(tmp_path, feed, cause):
    assert cause in refusal(tmp_path / "a.xml", feed)
