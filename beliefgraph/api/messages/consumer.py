"""Takes messages from a queue, one at a time, and acknowledges each after its commit."""

import asyncio
import logging
import time
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from threading import Event
from typing import TYPE_CHECKING

from pydantic import BaseModel

from beliefgraph.api.messages.broker import broker_url, connected, durable_queue
from beliefgraph.errors import BeliefGraphError, InputError, UnavailableError
from beliefgraph.ingest.messages.handling import Message, handle
from beliefgraph.reasoning.alerts.raising import raise_alert
from beliefgraph.reasoning.belief.structure import current_structure
from beliefgraph.schema.connection import OutageError
from beliefgraph.schema.database import Database
from beliefgraph.schema.transaction import lookup

if TYPE_CHECKING:
    from aio_pika import IncomingMessage
    from faststream.rabbit import RabbitBroker

QUEUE = "beliefgraph"
ATTEMPTS = 3
"""For a message that fails through no fault that can be named, while the database answers."""
PAUSE_SECONDS = 2.0
REASON = 4000
"""Characters in a dead letter's reason. All of a message's headers must fit in one frame."""
_GLANCE_SECONDS = 0.1

log = logging.getLogger(__name__)


class Consumed(BaseModel):
    """What a consumer did while it ran."""

    queue: str
    done: int = 0
    dead_letters: int = 0


def consume(
    db: Database,
    queue: str = QUEUE,
    network: str | None = None,
    idle_seconds: float | None = None,
    stop: Event | None = None,
) -> Consumed:
    """Carry out a queue's messages, until `stop` is set or none has come for `idle_seconds`.

    `network` is for messages that name none. A bad message goes to the queue `QUEUE.dead`, with
    the reason in its header `x-reason`.
    """
    url = broker_url(db.settings, queue)
    db.read(lambda tx: network and current_structure(tx, network))
    consumer = _Consumer(db.acting(f"{db.author}, from queue {queue}"), queue, network)
    asyncio.run(consumer.run(url, idle_seconds, stop or Event()))
    return consumer.consumed


class _Consumer:
    def __init__(self, db: Database, queue: str, network: str | None) -> None:
        self._db, self._queue, self._network = db, queue, network
        self._dead = f"{queue}.dead"
        self._busy = asyncio.Lock()
        self._stopping = False
        self._last = time.monotonic()
        self.consumed = Consumed(queue=queue)

    async def run(self, url: str, idle_seconds: float | None, stop: Event) -> None:
        from faststream import AckPolicy
        from faststream.rabbit import Channel
        from faststream.rabbit.annotations import RabbitMessage

        async def received(message: RabbitMessage) -> None:
            async with self._busy:
                if not self._stopping:
                    await self._take(broker, message.raw_message)
                self._last = time.monotonic()

        async with connected(url) as broker:
            await durable_queue(broker, self._dead)
            broker.subscriber(
                await durable_queue(broker, self._queue),
                # With one in flight, messages keep their order, and only one can come twice.
                channel=Channel(prefetch_count=1),
                ack_policy=AckPolicy.MANUAL,
                decoder=_undecoded,
                no_reply=True,
            )(received)
            await broker.start()
            log.info('Consuming "%s". Bad messages go to "%s".', self._queue, self._dead)
            self._last = time.monotonic()
            while not (stop.is_set() or self._is_idle(idle_seconds)):
                await asyncio.sleep(_GLANCE_SECONDS)
            self._stopping = True
            async with self._busy:
                pass

    def _is_idle(self, seconds: float | None) -> bool:
        quiet = seconds is not None and time.monotonic() - self._last > seconds
        return quiet and not self._busy.locked()

    async def _take(self, broker: "RabbitBroker", incoming: "IncomingMessage") -> None:
        named = incoming.headers.get("network")
        message = Message(
            incoming.body,
            self._queue,
            named if isinstance(named, str) else self._network,
            incoming.message_id,
            bool(incoming.redelivered),
        )
        try:
            if (reason := await asyncio.to_thread(self._carry_out, message)) is not None:
                await self._bury(broker, incoming, reason)
            await incoming.ack()
        except Exception as error:
            cause = error if isinstance(error, BeliefGraphError) else f"{type(error).__name__}."
            log.warning("A message goes back on the queue: %s", cause)
            await asyncio.sleep(PAUSE_SECONDS)
            # Where the channel has closed, the broker has put it back already.
            with suppress(Exception):
                await incoming.nack(requeue=True)
        else:
            self.consumed.done += reason is None
            self.consumed.dead_letters += reason is not None

    def _carry_out(self, message: Message) -> str | None:
        """Return why a message is bad, if it is. Raise if the database is away."""
        for attempt in range(1, ATTEMPTS + 1):
            try:
                handle(self._db, message)
            except InputError as error:
                return str(error)
            except OutageError:
                raise
            except Exception as error:
                self._db.fetch(lookup("RETURN 1"), patient=False)
                if attempt == ATTEMPTS:
                    known = isinstance(error, UnavailableError)
                    return f"It failed {ATTEMPTS} times: {error if known else repr(error)}"
                message = message._replace(redelivered=True)
                time.sleep(PAUSE_SECONDS)
            else:
                break
        return None

    async def _bury(self, broker: "RabbitBroker", incoming: "IncomingMessage", reason: str) -> None:
        reason = reason[:REASON].encode(errors="backslashreplace").decode()
        told = f'A message from "{self._queue}" was refused. It is in "{self._dead}", with why.'
        key = f"dead letter:{self._queue}"
        await asyncio.to_thread(
            self._db.write, lambda tx: raise_alert(tx, "dead letter", self._queue, told, once=key)
        )
        await durable_queue(broker, self._dead)
        failure = {"x-reason": reason, "x-queue": self._queue}
        failure["x-refused-at"] = datetime.now(UTC).isoformat(timespec="seconds")
        await broker.publish(
            incoming.body,
            routing_key=self._dead,
            persist=True,
            headers=dict(incoming.headers) | failure,
            content_type=incoming.content_type,
            content_encoding=incoming.content_encoding,
            correlation_id=incoming.correlation_id,
            message_id=incoming.message_id or sha256(incoming.body).hexdigest()[:32],
        )
        log.warning("A message goes to %s: %s", self._dead, reason)


async def _undecoded(message: object) -> None:
    """FastStream would otherwise fail on bad JSON before the handler could say what is wrong."""
