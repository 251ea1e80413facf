import gzip

import pytest

from beliefgraph import BeliefGraph, Settings
from beliefgraph.errors import ConflictError, InputError, UnavailableError
from beliefgraph.schema import backup

EVERY_TYPE = """MATCH (e:Evidence {id: 'e'}) SET e += {
    zoned: datetime('2024-03-31T02:30:00.123456789[Europe/Lisbon]'),
        offset: datetime('1960-01-01T00:00+05:30'),
    twice: datetime('2024-10-27T01:30Z[Europe/Lisbon]'),
    local: localdatetime('2024-01-01T10:00'), day: date('0800-12-25'), clock: time('10:00+01:00'),
    span: duration('P1Y2M3DT4.5S'), spans: [duration('P1D')], days: [date('2024-02-29')],
    place: point({latitude: 1.5, longitude: 2}), flat: point({x: 1, y: 2, z: 3}),
    big: 9223372036854775807, whole: 1.0, endless: 1.0 / 0.0, empty: [], bytes: $bytes}"""


def contents(graph):
    with graph.db.session() as session:
        rows = session.run(
            """MATCH (n) WHERE NOT n:BeliefGraphStore AND NOT n:Change
            RETURN labels(n), [k IN keys(n) | [k, n[k], valueType(n[k])]],
                [(n)-[r]->(m) | [type(r), [k IN keys(r) | [k, r[k]]], coalesce(m.id, m.name)]]"""
        ).values()
    return sorted(
        repr((sorted(labels), sorted(values), sorted(repr((a, sorted(b), c)) for a, b, c in out)))
        for labels, values, out in rows
    )


@pytest.fixture
def saved(harbour, tmp_path):
    harbour.ingest(
        {"id": "e", "hypothesis": "strike", "belief": 0.6, "who": "Zoë", "source": "s"}, "harbour"
    )
    harbour.ingest({"text": "A report that nobody has read yet."}, "harbour", read=False)
    harbour.backup(tmp_path / "store.backup")
    return tmp_path / "store.backup"


def test_a_restore_gives_back_every_node_link_and_type_of_value(harbour, saved):
    harbour.cypher(EVERY_TYPE, {"bytes": b"\0\xff"}, write=True)
    before = contents(harbour)
    harbour.backup(saved, force=True)
    harbour.delete_network("harbour", with_evidence=True)
    harbour.restore(saved, force=True)
    assert contents(harbour) == before
    harbour.ingest({"hypothesis": "strike", "belief": 0.5}, "harbour")
    assert harbour.assess("harbour")["strike"].belief == pytest.approx(0.8)
    assert harbour.check().ok


@pytest.mark.parametrize("zone", ["Europe/Lisbon", "Asia/Kolkata", "+01:02:03", "UTC", "Z"])
def test_a_time_keeps_its_instant_and_its_zone(harbour, saved, zone):
    times = "[year IN [-5, 1850, 2024, 12000] | datetime({year: year, timezone: $zone})]"
    harbour.cypher(
        f"UNWIND {times} AS t CREATE (:Note {{t: t}})-[:AT {{t: t}}]->()",
        {"zone": zone},
        write=True,
    )
    harbour.backup(saved, force=True)
    harbour.restore(saved, force=True)
    same = f"MATCH (n:Note)-[r]->() WHERE n.t = r.t AND n.t IN {times} RETURN count(*) AS n"
    assert harbour.cypher(same, {"zone": zone}) == [{"n": 4}]


def test_nothing_is_overwritten_unasked(harbour, saved):
    harbour.retract("e")
    before = contents(harbour)
    with pytest.raises(ConflictError, match="--force"):
        harbour.restore(saved)
    with pytest.raises(ConflictError, match="--force"):
        harbour.backup(saved)
    assert contents(harbour) == before
    assert harbour.reinstate("e").changed == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-9],
        lambda data: b"not a backup",
        lambda data: gzip.compress(b"".join(gzip.decompress(data).splitlines(keepends=True)[:-1])),
        lambda data: gzip.compress(gzip.decompress(data).replace(b'"format":1', b'"format":99', 1)),
    ],
)
def test_a_bad_file_changes_nothing(harbour, saved, damage):
    before = contents(harbour)
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises((InputError, UnavailableError), match=r"store\.backup"):
        harbour.restore(saved, force=True)
    assert contents(harbour) == before


def test_a_restore_that_is_cut_off_is_never_taken_for_a_store(harbour, saved, monkeypatch):
    with monkeypatch.context() as patch:
        readied = backup._readied
        patch.setattr(backup, "_readied", lambda b: readied(b) if len(b[0]) == 3 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            harbour.restore(saved, force=True)
    with BeliefGraph() as other, pytest.raises(UnavailableError, match="has not finished"):
        other.assess("harbour")
    harbour.restore(saved, force=True)
    assert harbour.check().ok


def test_on_a_shared_server_other_data_is_left_alone(harbour, tmp_path):
    harbour.cypher("CREATE (:Customer {name: 'Ada'})", write=True)
    settings = Settings()
    if server := harbour.db.server:
        settings = Settings(neo4j_uri=harbour.status().uri, neo4j_password=server.password)
    with BeliefGraph(settings) as shared:
        shared.backup(tmp_path / "ours")
        shared.restore(tmp_path / "ours", force=True)
    assert b"Ada" not in gzip.decompress((tmp_path / "ours").read_bytes())
    assert harbour.cypher("MATCH (c:Customer) RETURN c") == [{"c": {"name": "Ada"}}]
