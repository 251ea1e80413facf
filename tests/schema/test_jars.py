import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from beliefgraph import Settings
from beliefgraph.errors import UnavailableError
from beliefgraph.schema.jars import Pin, fetch_jars, read_pins
from beliefgraph.schema.server import PINS

CONTENT = bytes(range(256)) * 1000
PIN = Pin(hashlib.sha256(CONTENT).hexdigest(), len(CONTENT), "org/example/a/1/a-1.jar")


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.server.asked.append((self.path, start))
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(CONTENT) - start))
        self.end_headers()
        self.wfile.write(self.server.content[start : start + self.server.at_most])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked, server.content, server.at_most = [], CONTENT, len(CONTENT)
        server.settings = Settings(
            cache=tmp_path, maven_mirror=f"http://127.0.0.1:{server.server_port}/m2"
        )
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_jar_is_fetched_from_the_mirror_once_with_progress(mirror):
    seen = []
    for _ in range(2):
        [jar] = fetch_jars("It", [PIN], mirror.settings, lambda *told: seen.append(told))
    assert jar.read_bytes() == CONTENT
    assert mirror.asked == [(f"/m2/{PIN.path}", 0)]
    assert seen[-1][1:] == (256, 256)


def test_a_download_that_is_cut_off_resumes_in_the_next_run(mirror):
    mirror.at_most = 50_000
    with pytest.raises(UnavailableError, match="again to resume"):
        fetch_jars("It", [PIN], mirror.settings)
    [jar] = fetch_jars("It", [PIN], mirror.settings)
    assert jar.read_bytes() == CONTENT
    assert [start for _, start in mirror.asked] == list(range(0, len(CONTENT), 50_000))


def test_a_jar_that_does_not_match_its_sum_is_never_kept(mirror, tmp_path):
    mirror.content = CONTENT[::-1]
    with pytest.raises(UnavailableError, match="SHA-256"):
        fetch_jars("It", [PIN], mirror.settings)
    assert not list(tmp_path.rglob("*.jar"))


def test_a_damaged_jar_is_fetched_again(mirror):
    [jar] = fetch_jars("It", [PIN], mirror.settings)
    jar.write_bytes(CONTENT[::-1])
    assert fetch_jars("It", [PIN], mirror.settings)[0].read_bytes() == CONTENT


def test_neo4j_is_pinned_to_the_long_term_release():
    assert any(pin.path.startswith("org/neo4j/neo4j/5.26.") for pin in read_pins(PINS))
