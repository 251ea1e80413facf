"""Writes the files that the steps read. All of it is fiction, drawn from a seed."""

import csv
import json
from datetime import UTC, datetime, timedelta
from random import Random
from typing import NamedTuple

import numpy as np


class Size(NamedTuple):
    hypotheses: int
    records: int
    reports: int
    concepts: int
    cases: int
    edges: int
    tasks: int
    series: int


SIZES = {
    "small": Size(20, 300, 6, 200, 500, 200, 6, 12),
    "usual": Size(50, 30_000, 30, 5_000, 10_000, 10_000, 30, 40),
    "large": Size(500, 300_000, 300, 50_000, 100_000, 100_000, 300, 400),
}
SAMPLED = 5
"""The slower learners get one case in so many."""
START = datetime(2024, 1, 1, tzinfo=UTC)
THINGS = ["crane", "tanker", "picket", "storm", "convoy", "barge", "permit", "warehouse"]
SYLLABLES = ["av", "bel", "cor", "dun", "el", "far", "gil", "hol", "is", "kel", "mar", "oss"]
EVENTS = {
    "strike": ("Dock workers at {} are on strike.", "Dockers at {} walked out over pay."),
    "flood": ("The river has flooded {}.", "Floodwater covered the streets of {} overnight."),
    "outage": ("{} has no electricity.", "A blackout left homes in {} without power."),
    "illness": ("Cholera is spreading in {}.", "Doctors in {} denied any outbreak of cholera."),
}
ASIDES = [
    "The choir of {} gave a concert on Friday.",
    "A new bakery opened near the station in {}.",
    "Thieves stole copper cable from the substation at {}.",
    "{} won the football match by two goals.",
    "The library at {} will close early next week.",
]


def name(number):
    """Return a name that no other number has."""
    digits = np.base_repr(number + len(SYLLABLES), len(SYLLABLES))
    return "".join(SYLLABLES[int(digit, len(SYLLABLES))] for digit in digits).title()


def write_inputs(folder, size, seed):
    """Write every file. A table is also written as JSON, for the routes that take no CSV."""
    chance = Random(seed)
    for make in (_network, _records, _news, _ontology, _cases, _graph, _decisions, _series):
        for file, content in make(size, chance).items():
            path = folder / file
            if isinstance(content, str):
                path.write_text(content)
                continue
            path.with_suffix(".json").write_text(json.dumps(content))
            if path.suffix == ".csv":
                with path.open("w", newline="") as out:
                    table = csv.DictWriter(out, content[0])
                    table.writeheader()
                    table.writerows(content)


def _network(size, chance):
    """A tree with three indicators to a node, a tenth of them shared, and a frame of rivals."""
    count = size.hypotheses
    nodes = [{"id": f"h{n}", "statement": f"Invented claim {n} holds."} for n in range(count)]
    for node in nodes[count // 2 : -4 : 5]:
        node["half_life"] = "3650d"
    for node in nodes[-4:]:
        node["frame"] = "cause"
    nodes[0]["responses"] = [{"action": "Warn the customers", "when": "belief >= 0.4"}]
    for node in nodes[: count // 2]:
        node["alerts"] = ["belief >= 0.05"]
    pairs = {(n, (n - 1) // 3) for n in range(1, count - 3)}
    pairs |= {(n, (n - 1) // 3 + 1) for n in range(count // 3 + 2, count - 4, 10)}
    links = [
        {"from": f"h{a}", "to": f"h{b}", "weight": round(chance.uniform(0.2, 0.7), 2)}
        for a, b in sorted(pairs)
    ]
    weeks = [{f"h{n}": chance.randrange(2) for n in range(8)} for _ in range(count)]
    frame = list("abcdefgh")
    masses = [{", ".join(chance.sample(frame, 3)): 0.3} for _ in range(count)]
    return {
        "main.json": {"name": "main", "hypotheses": nodes, "links": links},
        "other.json": {"name": "other", "hypotheses": nodes[:5], "links": links[:2]},
        "weeks.csv": weeks,
        "masses.json": {"frame": frame, "masses": masses},
        "drawn.dot": "digraph {" + " ".join(f"h{a} -> h{b};" for a, b in sorted(pairs)) + "}",
    }


def _records(size, chance):
    """Sources and places are skewed, and three records in ten repeat an origin."""

    def skewed(count):
        return int(count * chance.random() ** 3)

    strength = min(0.6, 2 * size.hypotheses / size.records)

    def record(n):
        weight, favours = round(strength * chance.random(), 6), chance.random() < 0.6
        who = f"{name(skewed(size.records // 10))} Ltd"
        where = name(skewed(size.records // 100 + 5))
        return {
            "id": f"e{n}",
            "hypothesis": f"h{n % size.hypotheses}",
            "belief": weight * favours,
            "disbelief": weight * (not favours),
            "source": f"s{skewed(size.records // 150 + 3)}",
            "origin": f"o{n // 10 % (size.records // 30)}" if n % 10 < 3 else f"e{n}",
            "time": (START + timedelta(days=360) * n / size.records).isoformat(),
            "text": f"{who} reports a {chance.choice(THINGS)} at {where}.",
            "who": who,
            "where": where,
        }

    one = record(size.records + 7)
    return {
        "records.csv": [record(n) for n in range(size.records)],
        "one.json": one,
        "changed.json": one | {"text": "It was a barge after all."},
        "supposed.json": [one | {"id": "supposed"}],
    }


def _news(size, chance):
    """Reports of three sentences. One report in two has a sentence about a hypothesis."""
    places = [name(n) for n in range(3)]
    hypotheses = [
        {"id": f"{event}-{n}", "statement": claim.format(place)}
        for event, (claim, _) in EVENTS.items()
        for n, place in enumerate(places)
    ]
    reports, labelled = [], []
    for n in range(size.reports):
        event, place = chance.choice(list(EVENTS)), chance.randrange(len(places))
        said = [aside.format(name(chance.randrange(500))) for aside in chance.sample(ASIDES, 3)]
        if n % 2 == 0:
            said[0] = f"{EVENTS[event][1].format(places[place])[:-1]}, {name(n + 9)} Radio said."
        when = (START + timedelta(hours=n)).isoformat()
        reports.append({"id": f"r{n}", "source": f"p{n}", "time": when, "text": " ".join(said)})
        labelled.append({"text": said[0], "hypothesis": None if n % 2 else f"{event}-{place}"})
    folder = "\n\n".join(report["text"] for report in reports)
    return {
        "news.json": {"name": "news", "hypotheses": hypotheses},
        "reports.json": reports,
        "labelled.json": labelled,
        "report.json": {"id": "late", "text": EVENTS["strike"][1].format(places[0])},
        "library/digest.txt": folder,
        "inbox/note.txt": EVENTS["flood"][1].format(places[1]),
    }


def _ontology(size, chance):
    lines = [
        "@prefix : <urn:fiction:> . @prefix owl: <http://www.w3.org/2002/07/owl#> .",
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .",
        ':uses a owl:ObjectProperty; rdfs:label "uses" .',
    ]
    for n in range(size.concepts):
        parents = [f":c{(n - 1) // 8}"] * bool(n)
        if n % 10 == 9:
            used = f":c{chance.randrange(n)}"
            parents.append(f"[a owl:Restriction; owl:onProperty :uses; owl:someValuesFrom {used}]")
        above = f"; rdfs:subClassOf {', '.join(parents)}" if parents else ""
        label = name(n) if n >= 150 else f"Kind{n}"
        lines.append(f':c{n} a owl:Class; rdfs:label "{label}" {above} .')
    terms = [{"label": f"Added{n}", "parent": "Kind3"} for n in range(size.concepts // 100)]
    return {"terms.ttl": "\n".join(lines), "added.csv": terms}


def _cases(size, chance):
    def case(n):
        wind, crew = chance.choice(["calm", "breeze", "gale"]), chance.choice(["own", "hired"])
        cost, draught = round(chance.gauss(30, 8), 1), round(chance.uniform(4, 15), 1)
        late = (wind == "gale" and draught > 8) or (crew == "hired" and cost < 27)
        return {
            "wind": wind,
            "crew": crew,
            "shift": chance.choice(["day", "night"] * 9 + [None]),
            "berth": f"b{chance.randrange(12)}",
            "cargo": chance.choice(THINGS),
            "cost": cost,
            "draught": draught,
            "tonnes": int(chance.lognormvariate(6, 1)),
            "late": "yes" if late != (chance.random() < 0.08) else "no",
        }

    cases = [case(n) for n in range(size.cases)]
    return {
        "calls.csv": cases,
        "sample.csv": cases[: size.cases // SAMPLED],
        "more.csv": [case(n) for n in range(20)],
        "calls.txt": "if wind = gale and draught > 9 then late = yes\notherwise late = no\n",
    }


def _graph(size, chance):
    """Examples of twenty edges. The positive ones hold a triangle."""
    lines = []
    for example in range(size.edges // 20):
        labels = ["ship", "dock", "crane"] + [f"v{chance.randrange(20)}" for _ in range(9)]
        edges = [(1, 2, "in"), (3, 2, "on"), (3, 1, "lifts")] * (example % 2)
        while len(edges) < 20:
            edges.append((*chance.sample(range(1, 13), 2), f"e{chance.randrange(5)}"))
        lines += ["XP" if example % 2 else "XN"]
        lines += [f"v {n} {label}" for n, label in enumerate(labels, 1)]
        lines += ["d {} {} {}".format(*edge) for edge in edges]
    return {"ships.g": "\n".join(lines)}


def _decisions(size, chance):
    tasks = [
        {"id": f"t{n}", "duration": chance.randint(1, 9), "needs": {"crew": chance.randint(1, 4)}}
        | ({"after": f"t{chance.randrange(n)}"} if n else {})
        for n in range(size.tasks)
    ]
    plan = {"resources": {"crew": 8}, "tasks": tasks, "assumptions": {"h1": True}}
    stops = [
        {"id": f"p{n}", "x": chance.randint(-50, 50), "y": chance.randint(-50, 50), "demand": 2}
        for n in range(size.tasks)
    ]
    courses = [
        {
            "name": f"c{n}",
            "situation": {f"h{k}": chance.random() < 0.5 for k in chance.sample(range(15), 3)},
            "outcome": round(chance.random(), 2),
            "plan": {"tasks": [{"id": "drive", "duration": n + 1}]},
        }
        for n in range(size.tasks)
    ]
    ships = [f"S{n}" for n in range(size.records // 30)]
    rules = [
        "network main",
        *(f"fact ship({ship}), load({ship}) = {100 + n % 900}" for n, ship in enumerate(ships)),
        "rule exposure: if belief(h0) > 1% and ship(?s) then exposed(?s)",
        "rule reroute: if exposed(?s) and load(?s) > 104 then action(?s) = reroute",
    ]
    fuzzy = """fuzzy haste:
          input load: light = falling(200, 800), heavy = rising(200, 800)
          output haste from 0 to 10: calm = triangle(0, 0, 5), pressing = triangle(5, 10, 10)
          if load is heavy then haste is pressing
          if load is light then haste is calm
        end"""
    return {
        "tasks.json": plan | {"network": "main"},
        "stops.json": {
            "depot": {"id": "yard", "x": 0, "y": 0},
            "vehicles": [{"id": "van", "count": size.tasks, "capacity": 20}],
            "stops": stops,
        },
        "courses.json": {"network": "main", "courses": courses},
        "fleet.rules": "\n".join(rules),
        "haste.rules": fuzzy,
    }


def _series(size, chance):
    def series(n):
        values = np.sin(np.arange(128) / (3 + n % 2) + chance.random() * 6)
        return [round(value + chance.gauss(0, 0.5), 3) for value in values.tolist()]

    rows = [{"label": "ab"[n % 2], "id": f"x{n}", "values": series(n)} for n in range(size.series)]
    lines = (",".join([row["label"], *map(str, row["values"])]) for row in rows)
    return {"series.json": rows, "series.tsv": "\n".join(lines).replace(",", "\t")}
