"""RSS and Atom files. An item's link is kept, never followed."""

from collections.abc import Iterator
from datetime import UTC, datetime
from io import BytesIO
from pathlib import Path
from typing import Any

from beliefgraph.errors import InputError
from beliefgraph.formats.document import Document, Skip
from beliefgraph.formats.pages import html_text
from beliefgraph.formats.text import read_bytes


def read_feed(path: Path, name: str, skip: Skip) -> Iterator[Document]:
    """Yield each item as a report from the feed, or from the outlet that the item names."""
    import feedparser

    data = read_bytes(path, name)
    plain = data.replace(b"\0", b"")
    if b"<!ENTITY" in plain:
        raise InputError(f"{name}: declares XML entities, which a feed has no need of.")
    try:
        # Given a name or bytes rather than a stream, feedparser would open what they name.
        parsed = feedparser.parse(BytesIO(data), resolve_relative_uris=False, sanitize_html=False)
    except (OverflowError, ValueError) as error:
        raise InputError(f"{name}: is a damaged feed: {error}.") from error
    if not parsed.get("version"):
        raise InputError(f"{name}: is not an RSS or Atom feed.")
    if parsed.bozo and not any(end in plain[-2000:] for end in (b"/rss>", b"feed>", b":RDF>")):
        raise InputError(f"{name}: the feed is cut off before its end.")
    outlet = _text(parsed.feed.get("title_detail")) or parsed.feed.get("link")
    for number, item in enumerate(parsed.entries, 1):
        title = _text(item.get("title_detail"))
        body = max(map(_text, [*item.get("content", ()), item.get("summary_detail")]), key=len)
        if not (title or body):
            skip(f"{name}, item {number}: has no text.")
            continue
        yield Document(
            # In a feed the headline is often the only place where the news is said.
            body if body.startswith(title) else f"{title}\n\n{body}",
            f"item {number}",
            title=title,
            time=_time(item),
            source=item.get("source", {}).get("title") or outlet,
            anonymous_origin="unnamed feed",
            extras={"url": item.get("link"), "author": item.get("author")},
        )


def _text(detail: Any) -> str:
    if not detail:
        return ""
    text: str = detail.get("value", "")
    return html_text(text) if "html" in detail.get("type", "") else text.strip()


def _time(item: Any) -> datetime | str | None:
    field = "published" if "published" in item else "updated"
    if field not in item:
        return None
    if parts := item.get(f"{field}_parsed"):
        year, month, day, hour, minute, second = parts[:6]
        return datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC)
    return str(item[field])
