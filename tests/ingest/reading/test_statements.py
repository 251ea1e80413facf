import pytest

from beliefgraph.ingest.reading import readers
from beliefgraph.language.embedding import Embedder, embedder

STATEMENT = "Dock workers at Port Averly are on strike."
REPORT = "Dockers at Port Averly walked out on Monday."


@pytest.fixture
def anew(monkeypatch):
    """Forget what this process has embedded, and return a list of what it embeds next."""
    encoded, encode = [], Embedder.encode

    def noting(self, texts):
        encoded.extend(texts)
        return encode(self, texts)

    def forget():
        readers._reader.cache_clear()
        embedder.cache_clear()
        encoded.clear()
        return encoded

    monkeypatch.setattr(Embedder, "encode", noting)
    return forget


def test_a_later_process_embeds_only_what_is_new_and_reads_the_same(harbour, anew):
    encoded = anew()
    fresh = harbour.classify([{"text": REPORT}], "harbour")
    assert STATEMENT in encoded
    assert harbour.cypher("MATCH (v:StatementVectors) RETURN v") == []
    harbour.ingest({"text": REPORT}, "harbour")

    encoded = anew()
    assert harbour.classify([{"text": REPORT}], "harbour") == fresh
    assert REPORT in encoded and STATEMENT not in encoded
    harbour.set_hypothesis("harbour", "fog", statement="There is fog.")
    assert "There is fog." in encoded and STATEMENT not in encoded

    encoded = anew()
    harbour.classify([{"text": REPORT}], "harbour")
    assert "There is fog." not in encoded


def test_they_hold_no_report_and_go_with_their_network(harbour):
    harbour.ingest({"id": "r", "text": REPORT}, "harbour")
    harbour.correct("harbour", "r#1", "for", "strike")
    harbour.ingest({"text": "The quay is quiet."}, "harbour")
    assert harbour.cypher("MATCH (v:StatementVectors) RETURN size(v.texts) AS n") == [{"n": 2}]
    harbour.delete_network("harbour", with_evidence=True)
    assert harbour.cypher("MATCH (v:StatementVectors) RETURN v") == []
