"""Fetches one address, within limits of size and time."""

import asyncio
import socket
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from beliefgraph.errors import UnavailableError

MAX_BYTES = 4 * 2**20
SECONDS = 15.0
"""For the whole of one fetch, with its redirects."""
REDIRECTS = 4
_UNICAST_V6, _NAT64 = ip_network("2000::/3"), ip_network("64:ff9b::/96")


class Fetched(NamedTuple):
    """What an address held."""

    url: str
    media_type: str
    data: bytes


class FetchError(UnavailableError):
    """An address could not be fetched. The message says why, and does not name it."""

    status: int | None = None


def is_public(address: IPv4Address | IPv6Address) -> bool:
    """Return whether an address is on the public internet, as is any IPv4 one that it wraps."""
    if isinstance(address, IPv6Address):
        nat64 = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if wrapped := address.ipv4_mapped or address.sixtofour or nat64:
            return is_public(wrapped)
        if address not in _UNICAST_V6:
            return False
    return address.is_global and not address.is_multicast


def fetch_page(url: str) -> Fetched:
    """Fetch an address that someone else named. It, and every redirect, must be public."""
    return _run(url, None)


def ask_service(url: str, parameters: Mapping[str, str]) -> Fetched:
    """Fetch from a service that the user set, wherever it is. It may not redirect elsewhere."""
    return _run(url, parameters)


def _run(url: str, parameters: Mapping[str, str] | None) -> Fetched:
    # Only an event loop can put one deadline on a whole exchange, and the caller may be in one.
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(asyncio.run, _fetch(url, parameters)).result()
        except TimeoutError as error:
            raise FetchError(f"it took over {SECONDS:g} seconds") from error
        except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, OverflowError) as error:
            raise FetchError(f"it could not be reached ({type(error).__name__})") from error


async def _public_address(url: httpx.URL) -> str:
    loop = asyncio.get_running_loop()
    found = await loop.getaddrinfo(url.raw_host.decode(), url.port, type=socket.SOCK_STREAM)
    addresses = [ip_address(each[4][0]) for each in found]
    if not all(map(is_public, addresses)):
        raise FetchError("it is at a private address")
    return str(min(addresses, key=lambda address: address.version))


async def _fetch(address: str, parameters: Mapping[str, str] | None) -> Fetched:
    first = url = httpx.URL(address)
    if parameters is not None:
        url = url.copy_merge_params(parameters)
    # Nothing is unpacked, so the limit on what is received is the limit on memory.
    headers = {"User-Agent": f"beliefgraph/{version('beliefgraph')}", "Accept-Encoding": "identity"}
    async with asyncio.timeout(SECONDS):
        for _ in range(REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise FetchError("it is no web address")
            if parameters is None:
                # The connection goes to the address that was checked, whatever the name says later.
                target = url.copy_with(host=await _public_address(url), userinfo=b"")
            elif url.host == first.host and (url.port == first.port or url.scheme == "https"):
                target = url
            else:
                raise FetchError("it redirects to another server")
            async with (
                httpx.AsyncClient(trust_env=False, timeout=None) as client,
                client.stream(
                    "GET",
                    target,
                    headers=headers | {"Host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response,
            ):
                if not response.has_redirect_location:
                    return await _body(str(url), response)
                url = url.join(response.headers["location"])
    raise FetchError("it redirects too often")


async def _body(url: str, response: httpx.Response) -> Fetched:
    if response.status_code != httpx.codes.OK:
        error = FetchError(f"it answered with status {response.status_code}")
        error.status = response.status_code
        raise error
    if response.headers.get("content-encoding", "identity").lower() != "identity":
        raise FetchError("it was compressed, though that was declined")
    data = bytearray()
    async for chunk in response.aiter_raw():
        data += chunk
        if len(data) > MAX_BYTES:
            raise FetchError(f"it is over {MAX_BYTES / 2**20:g} MB")
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Fetched(url, media_type, bytes(data))
