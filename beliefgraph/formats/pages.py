"""Web pages and scraps of HTML as text. Nothing that a page names is fetched."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError, LimitError
from beliefgraph.formats.document import Document, Skip
from beliefgraph.formats.markings import levels_in, marked
from beliefgraph.formats.notes import headed
from beliefgraph.formats.text import read_bytes

MAX_PAGE_BYTES = 32 * 2**20
"""Room for a page that was saved with its pictures inside it."""

_BLOCKS = (
    *("p", "div", "li", "tr", "dt", "dd", "pre", "blockquote", "section", "article", "table"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "hr", "figcaption", "header", "footer"),
)
_AFTER = {"br": "\n", "td": " ", "th": " "}
_UNSEEN = (
    "//head | //script | //style | //template | //comment() | //*[@hidden]"
    " | //*[contains(translate(@style, ' ', ''), 'display:none')]"
)
_FURNITURE = (
    "//nav | //aside | //footer | //*[@role='navigation'] | //del"
    " | //div[contains(concat(@class, @id), 'cookie') or contains(concat(@class, @id), 'consent')]"
    "[not(.//article or .//h1) and string-length(normalize-space()) < 600]"
)
"""Trafilatura drops these by itself from a long article, but not from a short one."""
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished']/@content",
    "//meta[contains(' date pubdate publishdate publish-date dc.date dc.date.issued dcterms.date"
    " citation_date ', concat(' ', translate(@name, 'DC', 'dc'), ' '))]/@content",
    "//time[@itemprop='datePublished' or @pubdate]/@datetime",
    "//time[not(ancestor::aside or ancestor::nav or ancestor::footer or ancestor::li)]/@datetime",
    "//*[@class='date' or @class='published'][not(ancestor::aside or ancestor::td)]/text()",
)
"""Where a page declares its date, surest first. Trafilatura would also guess one from the text."""
_BLANKS = re.compile(r"\s{200,}")
_UNSETTABLE = re.compile("[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\\ufffe\\uffff]")
"""lxml parses these, but refuses to be given them."""
_LINKED_DATA = re.compile(r'"datePublished"\s*:\s*"([^"]{8,40})"')


def read_page(path: Path, name: str, skip: Skip) -> Iterator[Document]:
    """Yield the article in a web page, without its menus, adverts and comments."""
    with warnings.catch_warnings():
        # Its downloader, which is never used, asks for a package for proxies.
        warnings.filterwarnings("ignore", "SOCKS support")
        from trafilatura import bare_extraction, load_html

    data = read_bytes(path, name)
    if len(data) > MAX_PAGE_BYTES:
        raise LimitError(f"{name}: is over {MAX_PAGE_BYTES >> 20} MB, too much for a web page.")
    # Trafilatura takes a scrap of HTML for a failed download, and would unpack an archive.
    is_whole = re.search(rb"(?i)<\0*h\0*t\0*m\0*l", data[:4096]) and data[:2] != b"\x1f\x8b"
    tree = load_html(data if is_whole else b"<html><body>" + data)
    if tree is None:
        raise InputError(f"{name}: is not a web page.")
    levels = levels_in(" ".join(tree.xpath("//body//text()")))
    dates = [str(date).strip() for place in _PUBLISHED for date in tree.xpath(place)]
    linked = _LINKED_DATA.findall(
        " ".join(tree.xpath("//script[contains(@type, 'ld+json')]/text()"))
    )
    # Trafilatura's time grows with the square of a run of blanks.
    for text in tree.xpath("//text()[string-length() > 200]"):
        if _BLANKS.search(text):
            kept = _UNSETTABLE.sub(" ", _BLANKS.sub(" ", text))
            setattr(text.getparent(), "tail" if text.is_tail else "text", kept)
    article: Any = bare_extraction(
        tree,
        include_comments=False,
        with_metadata=True,
        prune_xpath=_FURNITURE,
        date_extraction_params={"extensive_search": False},
    )
    if article is None or not (article.text or "").strip():
        raise InputError(
            f"{name}: holds no article. If a script writes its text, save the page from a browser."
        )
    yield Document(
        re.sub(r"\n+", "\n\n", article.text),
        title=article.title,
        time=next(filter(None, [*linked, *dates]), None) or headed(article.text).time,
        source=article.sitename or article.hostname,
        extras={"author": article.author, "url": article.url, **marked(levels)},
    )


def html_text(html: str, *, mark_quotes: bool = False) -> str:
    """Return all the text that some HTML shows, with `> ` before quoted lines if asked."""
    from lxml.etree import iterwalk
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", huge_tree=True)
    root = document_fromstring(f"<html>{html}<p></p>".encode(errors="replace"), parser)
    for element in root.xpath(_UNSEEN):
        if element.getparent() is not None:
            element.drop_tree()
    pieces: list[str] = []
    inside: Counter[str] = Counter()
    for event, element in iterwalk(root, events=("start", "end")):
        opening = event == "start"
        inside[element.tag] += 1 if opening else -1
        if element.tag in _BLOCKS:
            pieces.append("\n\n")
        elif not opening:
            pieces.append(_AFTER.get(element.tag, ""))
        text = (element.text if opening else element.tail) or ""
        text = text if inside["pre"] else re.sub(r"\s+", " ", text)
        if mark_quotes and inside["blockquote"] and text.strip():
            text = "> " + text.replace("\n", "\n> ")
        pieces.append(text)
    lines = (" ".join(line.split()) for line in "".join(pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
