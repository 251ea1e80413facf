import socket

import pytest


@pytest.fixture(autouse=True)
def no_fetch(monkeypatch):
    """Fail any test of a reader that so much as looks up a host."""
    tried = []

    def refuse(*arguments, **options):
        tried.append(arguments)
        raise OSError("no network")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert not tried
