import pytest

# Fiction. No value in it meets the failing conditions that the tests add.
PEOPLE = r"""
CREATE (ann:Person {name: 'Ann', age: 41, score: 0.9, city: 'Łódź', born: date('1985-03-02'),
        tags: ['pilot', 'diver'],
        seen: datetime('2024-05-01T10:00[Europe/Warsaw]'), code: '17'}),
    (bob:Person:Suspect {name: 'Bob', age: 25, score: 0.2, city: 'Gdansk',
        born: date('2001-07-19')}),
    (cy:Person {name: 'Cyril', age: 64, score: 0.6, city: 'Berlin', born: date('1962-11-30')}),
    (di:Person {name: 'Diana', age: 33, score: 0.4, city: 'Berlin', job: 'physician'}),
    (acme:Company {name: 'Acme Shipping', country: 'PL', size: 40, founded: 1999}),
    (borg:Company {name: 'Borg', country: 'DE', size: 7, founded: 2020}),
    (cia:Agency {name: 'Customs', country: 'PL', size: 900}),
    (ann)-[:WORKS_FOR {since: 2019}]->(acme), (bob)-[:WORKS_FOR {since: 2022}]->(acme),
    (cy)-[:WORKS_FOR {since: 2001}]->(cia), (cy)-[:OWNS]->(borg),
    (ann)-[:KNOWS]->(bob), (bob)-[:KNOWS]->(cy), (cy)-[:KNOWS]->(di),
    (:`Threat Actor` {`first seen`: 2018})-[:`USES TOOL`]->(:Tool {name: 'O\'Neil "AND" x'}),
    (:Event {date: 2010, value: 3, type: 'raid'})-[:IN]->(:Matter {order: 1})
"""


@pytest.fixture
def people(graph):
    graph.cypher(PEOPLE, write=True)
    return graph
