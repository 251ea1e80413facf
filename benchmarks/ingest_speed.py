"""Ingest judged records, beside the bare driver writing the same graph.

    python -m benchmarks.ingest_speed bulk      # from a CSV file, against UNWIND
    python -m benchmarks.ingest_speed single    # one over HTTP, with 30,000 and 300,000 stored
    python -m benchmarks.ingest_speed queue     # from RabbitMQ, singly and in lists
    python -m benchmarks.ingest_speed million   # the command's time and peak memory

A record bears on one of 100 linked hypotheses and has a source, a time, a who and a where. The bare
driver is handed its rows ready made; it validates nothing and computes no belief. Both sides write
to the same server in turns, and times are wall clock.
"""

import asyncio
import csv
import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import count

import aio_pika

from beliefgraph import BeliefGraph, Settings
from benchmarks.scratch_broker import scratch_broker
from benchmarks.scratch_store import COMMAND, api_server, scratch_graph

HYPOTHESES, BATCH, BULK, ROUNDS, REQUESTS = 100, 10_000, 100_000, 3, 400
IDLE_SECONDS = 0.5
BARE = """UNWIND $rows AS row
    MATCH (h:Hypothesis {network: 'speed', id: row.hypothesis})
    MERGE (s:Source {id: row.source})
    MERGE (who:Entity {key: row.who}) ON CREATE SET who.name = row.who
    MERGE (place:Entity {key: row.where}) ON CREATE SET place.name = row.where
    CREATE (e:Evidence {id: row.id, digest: row.digest, origin: row.id, time: datetime(row.time),
                        ingested_at: datetime(), ingested_by: 'benchmark'}),
        (e)-[:BEARS_ON {belief: row.belief, disbelief: row.disbelief}]->(h),
        (e)-[:FROM]->(s), (e)-[:WHO]->(who), (e)-[:WHERE]->(place)"""

chance, ids = random.Random(1), count()


def records(number):
    for _ in range(number):
        yield {
            "id": f"e{next(ids)}",
            "hypothesis": f"h{chance.randrange(HYPOTHESES)}",
            "belief": round(chance.random() * 0.6, 3),
            "disbelief": round(chance.random() * 0.3, 3),
            "source": f"source{chance.randrange(200)}",
            "time": (
                datetime(2024, 1, 1, tzinfo=UTC) + timedelta(seconds=chance.randrange(10**7))
            ).isoformat(),
            "who": f"actor{chance.randrange(2000)}",
            "where": f"place{chance.randrange(500)}",
        }


def csv_file(graph, number):
    file = graph.db.settings.home / "records.csv"
    with file.open("w", newline="") as out:
        writer = csv.DictWriter(out, list(next(records(1))))
        writer.writeheader()
        writer.writerows(records(number))
    return file


def ready_rows(number):
    return [record | {"digest": f"{chance.getrandbits(128):032x}"} for record in records(number)]


def timed(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def bare_write(session, rows):
    for start in range(0, len(rows), BATCH):
        batch = rows[start : start + BATCH]
        session.execute_write(lambda tx, batch=batch: tx.run(BARE, rows=batch).consume())


def bulk(graph):
    with graph.db.session() as session:
        rounds = [
            (
                timed(bare_write, session, ready_rows(BULK)),
                timed(graph.ingest, csv_file(graph, BULK), "speed"),
            )
            for _ in range(ROUNDS + 1)
        ]
    bare, ours = (BULK / statistics.median(times) for times in zip(*rounds[1:], strict=True))
    print(f"Records a second: bare driver {bare:,.0f}, beliefgraph {ours:,.0f}: {ours / bare:.0%}")


def single(graph):
    with api_server(graph) as (url, headers), graph.db.session() as session:

        def post(record):
            client.request("POST", "/networks/speed/records", json.dumps(record), headers)
            assert json.load(client.getresponse())["added"] == 1

        for stored, more in ((30_000, 30_000), (300_000, 270_000)):
            graph.ingest(csv_file(graph, more), "speed")
            client = http.client.HTTPConnection(url.removeprefix("http://"))
            # The first four fifths warm up the server's compiler.
            pairs = [
                (timed(bare_write, session, ready_rows(1)), timed(post, next(records(1))))
                for _ in range(5 * REQUESTS)
            ][-REQUESTS:]
            bare, ours = (statistics.median(times) * 1000 for times in zip(*pairs, strict=True))
            print(
                f"{stored:,} stored: bare {bare:.2f} ms, HTTP {ours:.2f} ms:"
                f" {ours / bare:.2f} times"
            )


def queue(graph):
    async def publish(url, bodies):
        async with await aio_pika.connect(url) as connection:
            channel = await connection.channel()
            await channel.declare_queue("speed", durable=True)
            for body in bodies:
                message = aio_pika.Message(json.dumps(body).encode(), delivery_mode=2)
                await channel.default_exchange.publish(message, "speed")

    (home := graph.db.settings.home / "broker").mkdir()
    with scratch_broker(home) as url, BeliefGraph(Settings(broker_url=url)) as consumer:
        for messages, each in ((1, 1), (2000, 1), (50, 1000)):
            asyncio.run(publish(url, (list(records(each)) for _ in range(messages))))
            began = time.perf_counter()
            assert consumer.alerts.consume("speed", "speed", IDLE_SECONDS).done == messages
            rate = messages * each / (time.perf_counter() - began - IDLE_SECONDS)
            if messages > 1:
                print(f"From a queue, {each:,} to a message: {rate:,.0f} records a second")


def million(graph):
    file, start = csv_file(graph, 10**6), time.perf_counter()
    command = subprocess.Popen(
        [*COMMAND, "ingest", file, "--network", "speed"], stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(command.pid, 0)
    assert status == 0
    print(f"{time.perf_counter() - start:.0f} s, with a peak of {usage.ru_maxrss / 1024:.0f} MB")
    print(f"check: {timed(graph.check):.0f} s; assess: {timed(graph.assess, 'speed'):.2f} s")


if __name__ == "__main__":
    with scratch_graph() as store:
        store.load_network(
            {
                "name": "speed",
                "hypotheses": [
                    {"id": f"h{n}", "statement": f"Claim {n}."} for n in range(HYPOTHESES)
                ],
                "links": [
                    {"from": f"h{n}", "to": f"h{(n - 1) // 10}"} for n in range(1, HYPOTHESES)
                ],
            }
        )
        for name in sys.argv[1:]:
            {"bulk": bulk, "single": single, "queue": queue, "million": million}[name](store)
