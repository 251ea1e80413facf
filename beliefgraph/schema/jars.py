"""Fetches Java libraries into the cache, each checked against its pinned SHA-256 sum."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

from filelock import FileLock

from beliefgraph.errors import UnavailableError
from beliefgraph.progress import Progress, silent
from beliefgraph.settings import Settings

if TYPE_CHECKING:
    import httpx

PARALLEL_DOWNLOADS = 8
ATTEMPTS = 4


class Pin(NamedTuple):
    """One jar, with its path in a Maven repository."""

    sha256: str
    size: int
    path: str


def read_pins(file: Path) -> list[Pin]:
    """Read a list that `scripts/pin_jars.py` wrote."""
    lines = (line.split() for line in file.read_text().splitlines())
    return [Pin(sha256, int(size), path) for sha256, size, path in lines]


def fetch_jars(
    name: str, pins: list[Pin], settings: Settings, progress: Progress = silent
) -> list[Path]:
    """Return the class path for `pins`, fetching what is missing or damaged."""
    folder = settings.cache / "jars"
    folder.mkdir(parents=True, exist_ok=True)
    files = {pin: folder / f"{pin.sha256[:8]}-{Path(pin.path).name}" for pin in pins}
    with FileLock(folder / "lock"):
        missing = {pin: file for pin, file in files.items() if not _is_whole(file, pin)}
        if missing:
            _fetch_all(name, missing, _repository(settings), progress)
    return list(files.values())


def _repository(settings: Settings) -> str:
    if settings.maven_mirror:
        return settings.maven_mirror
    from jgo.constants import MAVEN_CENTRAL_URL

    return str(MAVEN_CENTRAL_URL)


def _is_whole(file: Path, pin: Pin) -> bool:
    return file.exists() and hashlib.sha256(file.read_bytes()).hexdigest() == pin.sha256


def _fetch_all(name: str, files: dict[Pin, Path], repository: str, progress: Progress) -> None:
    import httpx

    sizes = dict.fromkeys(files, 0)
    total = sum(pin.size for pin in files)
    lock = Lock()

    def report(pin: Pin, size: int) -> None:
        with lock:
            sizes[pin] = size
            progress(f"Fetching {name} (kB)", sum(sizes.values()) // 1000, total // 1000)

    with httpx.Client(base_url=repository, follow_redirects=True, timeout=60) as client:
        pool = ThreadPoolExecutor(PARALLEL_DOWNLOADS)
        try:
            list(pool.map(lambda pin: _fetch(client, pin, files[pin], report), files))
        finally:
            pool.shutdown(cancel_futures=True)


def _fetch(
    client: "httpx.Client", pin: Pin, file: Path, report: Callable[[Pin, int], None]
) -> None:
    import httpx

    part = file.with_suffix(".part")
    for _ in range(ATTEMPTS):
        try:
            _continue_download(client, pin, part, report)
        except httpx.HTTPStatusError as error:
            cause = f"the repository answered {error.response.status_code}"
            continue
        except httpx.HTTPError as error:
            cause = str(error) or type(error).__name__
            continue
        if _is_whole(part, pin):
            part.replace(file)
            return
        part.unlink()
        cause = "it does not match its pinned SHA-256 sum"
    raise UnavailableError(
        f"Could not fetch {pin.path} from {client.base_url.host}: {cause}."
        " Run the command again to resume, or set BELIEFGRAPH_MAVEN_MIRROR to a Maven repository."
    )


def _continue_download(
    client: "httpx.Client", pin: Pin, part: Path, report: Callable[[Pin, int], None]
) -> None:
    have = part.stat().st_size if part.exists() else 0
    if have >= pin.size:
        return
    headers = {"Range": f"bytes={have}-"} if have else {}
    with client.stream("GET", pin.path, headers=headers) as response:
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with part.open("ab" if resumed else "wb") as out:
            for chunk in response.iter_bytes():
                out.write(chunk)
                report(pin, min(out.tell(), pin.size))
                if out.tell() > pin.size:
                    break
