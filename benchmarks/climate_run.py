"""The main job on real input: 100 claims of Climate-FEVER, and their 500 sentences over HTTP.

    python -m benchmarks.climate_run climate.jsonl

Each line of the file has a `claim`, a `text`, its `stance` and the `title` of the article that it
comes from, which is posted as its source. No hypothesis is named. A claim's published label follows
from its sentences' stances, as in the data set: all that take a side agree, or they are disputed.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path

import httpx

from benchmarks.scratch_store import api_server, scratch_graph

CLAIMS = 100
VERDICTS = ("supported", "refuted", "contested", "unknown")


def label(stances):
    sides = ("for" in stances, "against" in stances)
    return {(1, 0): "supported", (0, 1): "refuted", (1, 1): "contested", (0, 0): "unknown"}[sides]


def main(file):
    by_claim = {}
    for row in map(json.loads, Path(file).read_text().splitlines()):
        by_claim.setdefault(row["claim"], []).append(row)
    claims = dict(list(by_claim.items())[:CLAIMS])
    network = {
        "hypotheses": [{"id": f"c{n}", "statement": claim} for n, claim in enumerate(claims)]
    }
    records = [
        {"text": row["text"], "source": row["title"]} for rows in claims.values() for row in rows
    ]
    with (
        scratch_graph() as graph,
        api_server(graph) as (url, headers),
        httpx.Client(base_url=url, headers=headers, timeout=None, trust_env=False) as client,
    ):
        client.put("/networks/climate", json=network).raise_for_status()
        start = time.perf_counter()
        print(client.post("/networks/climate/records", json=records).raise_for_status().json())
        print(f"{len(records)} records in {time.perf_counter() - start:.0f} s")
        found = client.get("/networks/climate/assessment").json()["hypotheses"]
        labels = [label({row["stance"] for row in rows}) for rows in claims.values()]
        report(labels, found)
        for published, each in zip(labels, found, strict=True):
            if {published, each["verdict"]} == {"supported", "refuted"}:
                why = client.get(f"/networks/climate/hypotheses/{each['id']}/explanation").json()
                print(f"\n{each['verdict']}, not {published}: {each['statement']}")
                print(f"  {why['origins'][0]['evidence'][0]['text']}")


def report(labels, found):
    pairs = Counter(zip(labels, (each["verdict"] for each in found), strict=True))
    print(f"{'published':<10}", *(f"{verdict:>10}" for verdict in VERDICTS))
    for published in VERDICTS:
        print(f"{published:<10}", *(f"{pairs[published, verdict]:>10}" for verdict in VERDICTS))
    print(f"The same verdict: {sum(pairs[v, v] for v in VERDICTS)} of {len(labels)}")


if __name__ == "__main__":
    main(sys.argv[1])
