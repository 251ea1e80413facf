import pytest

from beliefgraph.errors import ConflictError, InputError, NotFoundError
from beliefgraph.ingest import intake
from beliefgraph.ingest.records import removal


@pytest.fixture(params=[10_000, 3], ids=["one batch", "several"])
def batch(request, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_RECORDS", request.param)


def rows(count):
    return [{"id": f"e{n}", "hypothesis": "strike", "belief": 0.1} for n in range(count)]


def counts(done):
    return done.added, done.unchanged, done.replaced


def test_a_record_becomes_the_documented_graph(harbour):
    record = {
        "id": "e",
        "hypothesis": "strike",
        "belief": 0.6,
        "source": "wire",
        "time": "1969-12-31 23:59:58.5",
        "who": ["Dock workers", "the dock workers"],
        "where": "Port Averly",
        "berth": 4,
        "}) DETACH": "x",
    }
    harbour.ingest(
        [record, {"hypothesis": "delay", "disbelief": 0.2, "where": "PORT AVERLY"}], "harbour"
    )
    assert harbour.cypher(
        """MATCH (:Source {id: 'wire'})<-[:FROM]-(e:Evidence)
        MATCH (e)-[b:BEARS_ON]->(:Hypothesis {id: 'strike'})
        MATCH (e)-[:WHO]->(who:Entity), (e)-[:WHERE]->(place:Entity)<-[:WHERE]-(other)
        RETURN [e.origin, toString(e.time), e.berth, e.`}) DETACH`, b.belief, who.name, place.name,
            other.undated] AS v"""
    ) == [{"v": ["e", "1969-12-31T23:59:58.5Z", 4, "x", 0.6, "Dock workers", "Port Averly", True]}]
    assert (
        harbour.explain("harbour", "strike").origins[0].evidence[0].time.isoformat()
        == "1969-12-31T23:59:58.500000+00:00"
    )


def test_every_bad_row_is_reported_and_nothing_is_stored(harbour, tmp_path, batch):
    harbour.ingest(rows(1), "harbour")
    good = "".join(f"g{n},strike,0.5,\n" for n in range(7))
    (file := tmp_path / "reports.csv").write_text(
        f"id,hypothesis,belief,disbelief\n{good}a,strike,0.7,0.5\nb,strke,0.5,\ne0,strike,0.9,\ng1,strike,0.2,\n"
    )
    with pytest.raises(InputError) as raised:
        harbour.ingest(file, "harbour")
    assert all(f"reports.csv, row {row}:" in str(raised.value) for row in (9, 10, 11, 12))
    assert 'Did you mean "strike"?' in str(raised.value)
    assert raised.value.problems[-1] == "Nothing was stored."
    assert harbour.status().counts["Evidence"] == 1


def test_the_same_record_again_changes_nothing_even_after_a_retraction(harbour, batch):
    assert counts(harbour.ingest(rows(5) + rows(2), "harbour")) == (5, 2, 0)
    harbour.retract(["e0", "e1"])
    assert counts(harbour.ingest(rows(7), "harbour")) == (2, 5, 0)
    assert harbour.assess("harbour")["strike"].belief == pytest.approx(1 - 0.9**5)


def test_other_content_under_an_id_is_refused_unless_replaced(harbour, batch):
    harbour.ingest(rows(5), "harbour")
    changed = [*rows(4), {"id": "e4", "hypothesis": "delay", "belief": 0.5}]
    with pytest.raises(ConflictError, match=r'(?s)stored: .*"strike".*here: .*"delay"'):
        harbour.ingest(changed, "harbour")
    assert counts(harbour.ingest(changed, "harbour", replace=True)) == (0, 4, 1)
    assert harbour.assess("harbour")["strike"].belief == pytest.approx(1 - 0.9**4)
    assert harbour.history()[0].before[0]["hypothesis"] == "strike"


def test_a_load_that_is_cut_off_is_consistent_and_completes_when_run_again(harbour, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_RECORDS", 3)

    def cut(stage, done, total):
        if stage == "Storing records" and done == 6:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        intake.ingest(harbour.db.acting(progress=cut), rows(20), "harbour")
    assert harbour.check().ok
    added, unchanged, _ = counts(harbour.ingest(rows(20), "harbour"))
    assert (added + unchanged, 6 <= unchanged < 20) == (20, True)
    assert harbour.assess("harbour")["strike"].belief == pytest.approx(1 - 0.9**20)


def test_a_record_that_another_writer_stores_meanwhile_is_not_doubled(harbour, monkeypatch):
    monkeypatch.setattr(intake, "BATCH_RECORDS", 3)

    def meanwhile(stage, done, total):
        if (stage, done) == ("Storing records", 3):
            harbour.ingest(rows(20)[-1], "harbour")

    done = intake.ingest(harbour.db.acting(progress=meanwhile), rows(20), "harbour")
    assert counts(done) == (19, 1, 0)


def test_a_shared_record_is_replaced_in_both_networks(harbour):
    harbour.load_network(harbour.export_network("harbour").model_copy(update={"name": "other"}))
    for network in ("harbour", "other"):
        harbour.ingest(rows(1), network)
    harbour.ingest(rows(1)[0] | {"belief": 0.7}, "other", replace=True)
    assert [harbour.assess(n)["strike"].belief for n in ("harbour", "other")] == pytest.approx(
        [0.7, 0.7]
    )


def test_a_hypothesis_in_another_letter_case_is_the_same_record(harbour):
    assert counts(harbour.ingest({"hypothesis": "Strike", "belief": 0.6}, "harbour")) == (1, 0, 0)
    assert counts(harbour.ingest({"hypothesis": "strike", "belief": 0.6}, "harbour")) == (0, 1, 0)
    harbour.set_hypothesis("harbour", "STRIKE", statement="Another.")
    with pytest.raises(InputError, match='no hypothesis "Strike"'):
        harbour.ingest({"hypothesis": "Strike", "belief": 0.5}, "harbour")


def test_a_hypothesis_that_a_users_cypher_deleted_is_noticed(harbour):
    harbour.cypher("MATCH (h:Hypothesis {id: 'delay'}) DETACH DELETE h", write=True)
    harbour.ingest(rows(1), "harbour")
    assert [hypothesis.id for hypothesis in harbour.assess("harbour").hypotheses] == ["strike"]


def test_what_is_not_there_is_named(harbour):
    harbour.ingest(rows(1), "harbour")
    with pytest.raises(NotFoundError, match='Did you mean "harbour"'):
        harbour.ingest(rows(1), "harbor")
    with pytest.raises(NotFoundError, match='"absent"'):
        harbour.retract(["e0", "absent"])
    assert harbour.assess("harbour")["strike"].belief == pytest.approx(0.1)


def test_a_full_batch_with_nothing_in_common_fits_one_transaction(harbour):
    def records(belief):
        for n in range(intake.BATCH_RECORDS):
            names = {field: f"{field} {n}" for field in ("id", "who", "where", "source", "origin")}
            yield names | {"hypothesis": "strike", "belief": belief}

    assert harbour.ingest(records(0.1), "harbour").added == intake.BATCH_RECORDS
    assert harbour.ingest(records(0.2), "harbour", replace=True).replaced == intake.BATCH_RECORDS
    assert harbour.retract([record["id"] for record in records(0)][::2]).changed == 5000
    assert harbour.check().ok
    assert harbour.delete_network("harbour", with_evidence=True).evidence == intake.BATCH_RECORDS


def test_a_deletion_that_is_cut_off_completes_when_run_again(harbour, monkeypatch):
    harbour.ingest(rows(5), "harbour")
    monkeypatch.setattr(removal, "REMOVED_AT_ONCE", 2)
    with pytest.raises(ZeroDivisionError):
        removal.delete_network(harbour.db.acting(progress=lambda *_: 1 / 0), "harbour", True)
    assert harbour.list_networks() == []
    assert harbour.delete_network("harbour").evidence == 3
