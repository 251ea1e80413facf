import time
from ipaddress import ip_address

import pytest

from beliefgraph.errors import UnavailableError
from beliefgraph.ingest.discovery import fetching
from beliefgraph.ingest.discovery.fetching import FetchError, fetch_page, is_public
from beliefgraph.ingest.discovery.services import search_mediawiki, search_searxng

SENTENCE = "The dock workers walked out because of a cut in night pay."
PAGE = f"<html><body><article><p>{SENTENCE}</p></article></body></html>"


@pytest.fixture
def public(monkeypatch):
    """Let the test's own server pass for a public one."""
    monkeypatch.setattr(fetching, "is_public", lambda address: address.is_loopback)


def test_private_addresses_are_known_in_every_spelling():
    private = ["127.0.0.1", "10.1.2.3", "100.64.0.1", "169.254.0.9", "224.0.0.1", "::1", "fd00::1"]
    wrapped = ["::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1", "::10.1.2.3"]
    assert not any(is_public(ip_address(each)) for each in private + wrapped)
    assert all(is_public(ip_address(each)) for each in ("93.184.216.34", "2606:2800::1"))


def searxng(site):
    result = {"url": f"{site.url}/page", "title": "Strike", "content": "A snippet."}
    site.routes["/search"] = lambda handler, _: handler.send({"results": [result]})
    site.routes["/page"] = lambda handler, _: handler.send(PAGE)
    skipped = []
    return search_searxng(site.url, "dock strike", 5, skipped), skipped


def test_a_private_address_in_a_result_is_never_fetched(site):
    (page,), skipped = searxng(site)
    assert site.asked == [("/search", {"q": "dock strike", "format": "json"})]
    assert page.text == "A snippet." and "private address" in skipped[0]


def test_a_public_result_is_read_whole(site, public):
    (page,), skipped = searxng(site)
    assert (page.text, page.address, skipped) == (SENTENCE, f"{site.url}/page", [])


def test_a_redirect_is_checked_again(site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(fetching, "is_public", lambda _: next(verdicts))
    site.routes["/away"] = lambda handler, _: handler.send("", 302, Location="/inner")
    with pytest.raises(FetchError, match="private"):
        fetch_page(f"{site.url}/away")
    assert [path for path, _ in site.asked] == ["/away"]


def test_a_page_is_limited_in_size_and_time(site, public, monkeypatch):
    def drip(handler, _):
        handler.send("")
        while True:
            handler.wfile.write(b" ")
            time.sleep(0.05)

    site.routes |= {"/large": lambda handler, _: handler.send("x" * (5 << 20)), "/slow": drip}
    with pytest.raises(FetchError, match="over 4 MB"):
        fetch_page(f"{site.url}/large")
    monkeypatch.setattr(fetching, "SECONDS", 0.5)
    with pytest.raises(FetchError, match="seconds"):
        fetch_page(f"{site.url}/slow")


def test_searxng_without_json_says_what_to_set(site):
    site.routes["/search"] = lambda handler, _: handler.send("Forbidden", 403)
    with pytest.raises(UnavailableError, match="must list json"):
        search_searxng(site.url, "dock", 5, [])


def test_a_wiki_is_asked_with_fewer_words_until_it_answers(site):
    def api(handler, asked):
        assert (asked["format"], asked["formatversion"]) == ("json", "2")
        page = {"pageid": 7, "ns": 0, "title": "Strike", "index": 1, "fullurl": f"{site.url}/S"}
        if asked["action"] == "parse":
            handler.send({"parse": {"pageid": 7, "text": f"<p>{SENTENCE}<sup>[1]</sup></p>"}})
        elif asked["gsrsearch"] == "dock strike":
            handler.send({"batchcomplete": True, "query": {"pages": [page]}})
        else:
            handler.send({"batchcomplete": True})

    site.routes["/w/api.php"] = api
    (page,) = search_mediawiki(f"{site.url}/w", "dock strike Averly", 5, [])
    assert (page.text.strip(), page.address) == (SENTENCE, f"{site.url}/S")
    assert search_mediawiki(f"{site.url}/w/api.php", "nothing at all", 5, []) == []
    site.routes["/w/api.php"] = lambda handler, _: handler.send({"error": {"info": "Log in."}})
    with pytest.raises(UnavailableError, match="Log in"):
        search_mediawiki(f"{site.url}/w", "dock", 5, [])
