"""Other beliefgraph servers that can be asked for definitions.

Their tokens are kept in a file that only its owner can read, since a reader's Cypher sees the
whole graph.
"""

import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, TypeAdapter, ValidationError

from beliefgraph.errors import InputError, NotFoundError, did_you_mean
from beliefgraph.reasoning.relax.definitions import Question, Rules
from beliefgraph.reasoning.relax.results import SiteReply
from beliefgraph.schema.database import Database

MAX_REPLY = 2**20


class Site(BaseModel):
    """Another server, without its token."""

    name: str
    url: str


class Registered(Site):
    """Another server, with the token that it gave."""

    token: str


_FILE = TypeAdapter(list[Registered])


def _path(db: Database) -> Path:
    return db.settings.home.expanduser() / "sites.json"


def registered(db: Database) -> list[Registered]:
    """Return the sites with their tokens."""
    try:
        return _FILE.validate_json(_path(db).read_bytes())
    except FileNotFoundError:
        return []
    except (OSError, ValidationError) as error:
        raise InputError(f"{_path(db)}: this is not a readable list of sites.") from error


def _update(db: Database, change: Callable[[list[Registered]], list[Registered]]) -> None:
    from filelock import FileLock

    path = _path(db)
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):
        text = _FILE.dump_json(change(registered(db)), indent=2)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as out:
            out.write(text)
        Path(out.name).replace(path)


def add_site(db: Database, name: str, url: str, token: str) -> Site:
    """Register another server, or change its address or token."""
    try:
        parts = urlsplit(url)
        is_plain = parts.hostname and parts.port != 0 and not (parts.username or parts.query)
    except ValueError:
        is_plain = False
    if not is_plain or parts.scheme not in ("http", "https") or len(url.split()) != 1:
        raise InputError("A site's address is like https://host:8000, with no login or query.")
    token = token.strip()
    if not name.strip() or not (token.isascii() and token.isprintable() and token):
        raise InputError("A site needs a name, and a token from its `token create --role site`.")
    site = Registered(name=name, url=url.rstrip("/"), token=token)
    _update(db, lambda sites: [*(other for other in sites if other.name != name), site])
    return Site(name=name, url=site.url)


def list_sites(db: Database) -> list[Site]:
    """Return the registered sites."""
    return [Site(name=site.name, url=site.url) for site in registered(db)]


def remove_site(db: Database, name: str) -> Site:
    """Forget a site and its token."""
    sites = {site.name: site for site in list_sites(db)}
    if name not in sites:
        raise NotFoundError(f'No site "{name}".{did_you_mean(name, sites)}')
    _update(db, lambda others: [other for other in others if other.name != name])
    return sites[name]


def ask(site: Registered, question: Question) -> tuple[SiteReply, Rules]:
    """Ask one site. Whatever goes wrong is told in the reply."""
    import httpx

    nothing, deadline = Rules(rules=[]), time.monotonic() + question.seconds
    try:
        with httpx.stream(
            "POST",
            f"{site.url}/definitions",
            json=question.model_dump(),
            headers={"Authorization": f"Bearer {site.token}", "Accept-Encoding": "identity"},
            timeout=question.seconds,
        ) as response:
            body = b""
            for chunk in response.iter_raw():
                body += chunk
                if len(body) > MAX_REPLY:
                    raise ValueError
                if time.monotonic() > deadline:
                    return too_slow(site, question), nothing
        if response.is_client_error:
            detail = str(json.loads(body)["detail"])[:300]
            return SiteReply(site=site.name, state="refused", detail=detail), nothing
        if not response.is_success:
            detail = f"It answered with status {response.status_code}."
            return SiteReply(site=site.name, state="down", detail=detail), nothing
        found = Rules.model_validate_json(body)
    except httpx.TimeoutException:
        return too_slow(site, question), nothing
    except (httpx.HTTPError, httpx.InvalidURL):
        return SiteReply(site=site.name, state="down", detail="It cannot be reached."), nothing
    except (ValueError, KeyError, TypeError, RecursionError):
        detail = "Its answer is not a beliefgraph server's."
        return SiteReply(site=site.name, state="down", detail=detail), nothing
    found.rules = [
        rule
        for rule in found.rules
        if rule.confidence >= question.min_confidence
        and all(term.attribute in question.attributes for term in rule.terms)
    ]
    detail = f"It means something else by {', '.join(found.disagreed)}." if found.disagreed else ""
    return SiteReply(site=site.name, state="answered", rules=len(found.rules), detail=detail), found


def too_slow(site: Site, question: Question) -> SiteReply:
    """Return the reply of a site that did not answer in time."""
    detail = f"It did not answer in {question.seconds:.1f} seconds."
    return SiteReply(site=site.name, state="slow", detail=detail)
