import pytest

from beliefgraph.errors import ForbiddenError, InputError
from beliefgraph.reasoning.relax import store

PARAMETERS = {"least": 50, "cities": ["Łódź"], "n": 3}
DOGS = """CREATE (dog:Concept {iri: 'x:dog', label: 'Dog'})
    FOREACH (name IN ['Poodle', 'Beagle', 'Collie'] |
        CREATE (:Concept {iri: 'x:' + name, label: name})-[:SUBCLASS_OF]->(dog))"""


def relaxed(graph, query, **options):
    """Relax a query, and check that each suggestion runs as it stands and has its count."""
    found = graph.relax(query, PARAMETERS, **{"meaning": False, "seconds": 600} | options)
    for each in found.suggestions:
        assert len(graph.cypher(each.query, PARAMETERS)) == each.count > 0
    distances = [each.distance for each in found.suggestions]
    assert distances == sorted(distances)
    return found


# The query, with «what is wrong|the nearest thing that is right», and the kinds of change.
NEAREST = [
    ("MATCH (p:Person&!Suspect) WHERE p.age «> 99|>= 64» RETURN p.name", "widened"),
    ("MATCH (p:Person {name: 'Ann'}) WHERE p.age >= «$least|41» RETURN p LIMIT $n", "widened"),
    ("MATCH (p) WHERE «45|41» <= p.age < 50 AND p.city IN $cities RETURN p", "widened"),
    ("MATCH (p) WHERE p.born «> date('2010-01-01')|>= date('2001-07-19')» RETURN p", "widened"),
    (
        "CYPHER runtime=slotted MATCH (p {seen: datetime("
        "«'2024-05-02'|'2024-05-01T10:00:00+02:00[Europe/Warsaw]'»)}) RETURN p;",
        "widened",
    ),
    ("MATCH (end)-[call:KNOWS]->(match) WHERE end.age «> 99|>= 64» RETURN end", "widened"),
    ("MATCH ()-[r WHERE r.since = «2020|2019»]->() RETURN count(*)", "widened"),
    ("MATCH (p)-[:WORKS_FOR]->(o) WITH o, count(p) AS n WHERE n «> 5|>= 2» RETURN o", "widened"),
    ("MATCH (p:«Persn|Person» {«nme|name»: «'ann'|'Ann'»}) RETURN p.«nme|name»", "spelling case"),
    ('MATCH (o) WHERE o.country IN [«"pl"|"PL"», "FR"] // two\nRETURN o.name', "case"),
    ("MATCH (o) WHERE o.name CONTAINS «'shiping'|'Shipping'» RETURN DISTINCT o.name", "spelling"),
    ("MATCH (:`Threat Actor`)-[:«USES_TOOL|`USES TOOL`»]->(t) RETURN *", "spelling"),
    (r"""MATCH (t {name: «'ONeil and x'|'O\'Neil "AND" x'»}) RETURN t""", "spelling"),
    ("MATCH (p) WHERE EXISTS { (p)-->(:Company {country: «'de'|'DE'»}) } RETURN p", "case"),
    ("MATCH (p) CALL (p) { MATCH (p)-->(q {name: «'Bbo'|'Bob'»}) RETURN q } RETURN q", "spelling"),
    ("MATCH (p:Nobody) RETURN p UNION MATCH (p:«Agncy|Agency») RETURN p", "spelling"),
    ("MATCH (c:Company {founded: «'2020'|2020»}) RETURN c", "type"),
    ("MATCH (p) WHERE p.seen > «date|datetime»('2024-01-01') RETURN p.name", "type"),
    ("MATCH (p) WHERE «p.tags = 'pilot'|'pilot' IN p.tags» RETURN p.name", "type"),
    ("MATCH (c:Company)«-[:WORKS_FOR]->|<-[:WORKS_FOR]-»(p:Person) RETURN p", "reversed"),
    ("MATCH ({name: 'Ann'})-[:KNOWS«|*1..2»]->(b {name: 'Cyril'}) RETURN b", "longer"),
    ("MATCH w = ({age: 41})-[:KNOWS*1..«2|3»]->({age: 33, city: 'Berlin'}) RETURN w", "longer"),
    ("MATCH ({name: 'Ann'}) (()-[:KNOWS]->()){1,«2|3»} (b {name: 'Diana'}) RETURN b", "longer"),
    ("MATCH (p:Person) WHERE p.age > 1« AND p.left IS NOT NULL|» RETURN p", "dropped"),
    ("MATCH (p:Person) RETURN p.name ORDER BY p.age« SKIP 100|»", "dropped"),
]


def side(template, which):
    parts = template.replace("»", "«").split("«")
    return "".join(part.split("|")[which] if at % 2 else part for at, part in enumerate(parts))


@pytest.mark.parametrize(("template", "kinds"), NEAREST)
def test_the_nearest_suggestion_is_the_users_text_with_the_least_edit(people, template, kinds):
    pin = ["age: 41", "age: 33"] if "({age" in template else []
    found = relaxed(people, side(template, 0), limit=1, pin=pin)
    assert (found.empty, found.complete) == (True, True)
    [nearest] = found.suggestions
    assert nearest.query == side(template, 1)
    assert [change.kind for change in nearest.changes] == kinds.split()


def test_a_concept_moves_up_then_across_and_then_to_the_whole_family(graph):
    graph.cypher(f"{DOGS} CREATE (:Pet {{is: 'Dog'}}), (:Pet {{is: 'Beagle'}})", write=True)
    found = relaxed(graph, "MATCH (p:Pet) WHERE p.is = 'Poodle' RETURN p", limit=4)
    assert [each.query.removeprefix("MATCH (p:Pet) ") for each in found.suggestions] == [
        "WHERE p.is = 'Dog' RETURN p",
        "WHERE p.is = 'Beagle' RETURN p",
        "WHERE p.is IN ['Poodle', 'Dog', 'Beagle'] RETURN p",
        "RETURN p",
    ]


def test_a_name_close_in_meaning(people):
    found = relaxed(people, "MATCH (p:Person {job: 'doctor'}) RETURN p", limit=1, meaning=True)
    assert found.suggestions[0].query == "MATCH (p:Person {job: 'physician'}) RETURN p"


OLD_AND_SURE = "MATCH (p:Person) WHERE p.age > 60 AND p.score > 0.8 RETURN p.name"


@pytest.mark.parametrize(
    ("options", "changed"),
    [
        ({"pin": ["p.age"]}, "p.score > 0.8"),
        ({"pin": [3]}, "p.age > 60"),
        ({"weights": {"p.age>60": 9}}, "p.score > 0.8"),
        ({"weights": {"score": 9}}, "p.age > 60"),
    ],
)
def test_pins_and_weights_choose_what_changes(people, options, changed):
    found = relaxed(people, OLD_AND_SURE, limit=1, **options)
    assert found.causes == [["p.age > 60", "p.score > 0.8"]]
    assert [change.condition for change in found.suggestions[0].changes] == [changed]


def test_at_least_widens_just_far_enough_and_each_row_says_what_it_misses(people):
    [nearest] = relaxed(people, OLD_AND_SURE, limit=1, at_least=2, pin=["Person"]).suggestions
    assert nearest.query == "MATCH (p:Person) WHERE p.age >= 41 AND p.score >= 0.6 RETURN p.name"
    assert {row.values["p.name"]: row.misses for row in nearest.rows} == {
        "Ann": ["p.age > 60"],
        "Cyril": ["p.score > 0.8"],
    }


def test_a_query_with_too_few_answers_is_relaxed_and_one_with_enough_is_not(people):
    query = "MATCH (p:Person) WHERE p.age > 60 RETURN p.name"
    enough = relaxed(people, query)
    assert (enough.empty, enough.causes, enough.suggestions) == (False, [], [])
    assert ">= 33" in relaxed(people, query, at_least=3, limit=1).suggestions[0].query


def test_a_pin_that_names_no_condition_lists_them(people):
    with pytest.raises(InputError, match=r"2\. p.age > 60"):
        people.relax(OLD_AND_SURE, pin=["height"])


def test_a_condition_that_fails_on_other_nodes_is_tried_with_its_label(people):
    people.cypher("CREATE (:Ship {name: 7})", write=True)
    found = relaxed(people, "MATCH (p:Person) WHERE toLower(p.name) = 'anne' RETURN p", limit=1)
    assert found.causes == [["toLower(p.name) = 'anne'"]]
    assert "= 'ann'" in found.suggestions[0].query


def test_when_the_time_runs_out_what_was_found_is_returned(people, monkeypatch):
    def left(prober):
        return 600 if not prober.sent else 0

    monkeypatch.setattr(store.Prober, "seconds_left", property(left))
    found = people.relax(OLD_AND_SURE)
    assert (found.complete, found.empty, found.probes) == (False, None, 1)
    assert "incomplete" in found.notes[0]


def test_a_write_is_refused_and_not_run(people):
    with pytest.raises(ForbiddenError):
        people.relax("MATCH (p:Person) SET p.age = 0 RETURN p")
    assert not people.cypher("MATCH (p {age: 0}) RETURN p")
