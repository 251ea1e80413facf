"""Commands that bring evidence in, take it out, and find it."""

from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from beliefgraph.api.cli.terminal import (
    Json,
    Limit,
    NetworkName,
    NetworkOption,
    Skip,
    group,
    perform,
    say,
    table,
    warn,
)
from beliefgraph.words import counted

if TYPE_CHECKING:
    from beliefgraph.ingest.intake import Ingested
    from beliefgraph.ingest.records.removal import Retraction
    from beliefgraph.ingest.search.operations import Evidence
    from beliefgraph.ingest.search.reports import InContext
    from beliefgraph.schema.database import Database

ALERTS_SHOWN = 5

app = group()
evidence = group("Look at stored evidence.")
reports = group("List reports, and read one with its answers marked.")
app.add_typer(evidence, name="evidence")
app.add_typer(reports, name="report")

Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", help="Files, folders, or - for stdin.")
]
Ids = Annotated[
    list[str], typer.Argument(metavar="ID...", help="Of evidence, or of whole reports.")
]
Format = Annotated[
    str | None, typer.Option(help="Such as csv or jsonl, where no file ending says.")
]
DayFirst = Annotated[
    bool | None, typer.Option("--day-first/--month-first", help="How to read a date such as 03/04.")
]
Time = Annotated[
    str | None, typer.Option(help="When it was reported, for records that do not say.")
]
InNetwork = Annotated[
    str | None, typer.Option("--network", "-n", help="Only what this network holds.")
]
OnHypothesis = Annotated[str | None, typer.Option(help="Only what bears on this hypothesis.")]
FromSource = Annotated[str | None, typer.Option(help="Only what this source supplied.")]
Naming = Annotated[str | None, typer.Option(help="Only what names this entity.")]
Part = Annotated[str, typer.Argument(help="Part of a name.")]
Into = Annotated[str, typer.Option(metavar="NAME")]


@app.command()
def ingest(
    files: Files,
    network: NetworkOption,
    source: Annotated[
        str | None, typer.Option(help="The source, for records that name none.")
    ] = None,
    time: Time = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace records that have the same id.")
    ] = False,
    format: Format = None,
    day_first: DayFirst = None,
    read: Annotated[bool, typer.Option(help="Read text now, or leave it for `read`.")] = True,
    json: Json = False,
) -> None:
    """Store records and reports, read them, and update the beliefs."""
    from beliefgraph.ingest import intake
    from beliefgraph.reasoning.alerts.operations import Alert, list_alerts

    began, alerts = datetime.now(UTC), list[Alert]()

    def work(db: "Database") -> "Ingested":
        done = intake.ingest(
            db,
            files,
            network,
            source=source,
            time=time,
            replace=replace,
            format=format,
            day_first=day_first,
            read=read,
        )
        waiting = [] if json else list_alerts(db, network, limit=ALERTS_SHOWN)
        alerts.extend(alert for alert in reversed(waiting) if alert.time >= began)
        return done

    done = perform(json, work, _show_ingested)
    say(*(f"Alert {alert.number}: {alert.message}" for alert in alerts))
    if len(alerts) == ALERTS_SHOWN:
        say("`beliefgraph alert list` may have more.")
    warn(*(f"Passed over {reason}" for reason in done.skipped))
    warn(*([f"{done.warning} Run `beliefgraph propose {network}`."] if done.warning else []))


def _show_ingested(done: "Ingested") -> None:
    say(f"{done.added:,} added, {done.unchanged:,} unchanged, {done.replaced:,} replaced.")
    if done.sentences_read:
        say(
            f"Read {counted(done.sentences_read, 'sentence')}:"
            f" {counted(done.routed, 'bears', 'bear')} on a hypothesis."
        )


@app.command()
def retract(ids: Ids, json: Json = False) -> None:
    """Stop evidence from counting. It is kept, and `reinstate` brings it back."""
    from beliefgraph.ingest.records import removal

    perform(
        json, lambda db: removal.retract(db, ids), lambda done: _show_retraction("Retracted", done)
    )


@app.command()
def reinstate(ids: Ids, json: Json = False) -> None:
    """Let retracted evidence count again."""
    from beliefgraph.ingest.records import removal

    perform(
        json,
        lambda db: removal.reinstate(db, ids),
        lambda done: _show_retraction("Reinstated", done),
    )


@app.command()
def erase(
    ids: Ids,
    yes: Annotated[bool, typer.Option("--yes", help="It cannot be undone.")] = False,
    json: Json = False,
) -> None:
    """Delete reports or evidence for good, with their text, vectors and history."""
    from beliefgraph.errors import ConflictError
    from beliefgraph.ingest.erasure import operations

    def show(done: operations.Erased) -> None:
        say(
            f"Erased {counted(done.records, 'record')},"
            f" with {counted(done.evidence, 'piece')} of evidence."
        )
        say(*(f"Still quoted in {place}." for place in done.still_quoted_in))

    if not yes:
        raise ConflictError(
            "An erasure cannot be undone. Give --yes to go ahead, or use `retract`."
        )
    perform(json, lambda db: operations.erase(db, ids), show)


def _show_retraction(verb: str, done: "Retraction") -> None:
    already = f" {done.unchanged:,} already so." if done.unchanged else ""
    say(
        f"{verb} {counted(done.changed, 'piece')} of evidence,"
        f" on {counted(done.hypotheses, 'hypothesis', 'hypotheses')}.{already}"
    )


@app.command()
def search(
    query: str,
    network: InNetwork = None,
    semantic: Annotated[bool, typer.Option("--semantic", help="By meaning, not by words.")] = False,
    hypothesis: OnHypothesis = None,
    source: FromSource = None,
    entity: Naming = None,
    limit: Limit = 20,
    skip: Skip = 0,
    json: Json = False,
) -> None:
    """Search the evidence. Words in double quotes must stand together."""
    from beliefgraph.ingest.search import operations

    only = operations.Narrowing(hypothesis=hypothesis, source=source, entity=entity)
    perform(
        json,
        lambda db: operations.search(db, query, network, semantic, limit, skip, only),
        _show_evidence,
    )


@evidence.command("list")
def list_evidence(
    network: InNetwork = None,
    hypothesis: OnHypothesis = None,
    source: FromSource = None,
    entity: Naming = None,
    limit: Limit = 20,
    skip: Skip = 0,
    json: Json = False,
) -> None:
    """List evidence a page at a time, in the store's own order."""
    from beliefgraph.ingest.search import operations

    only = operations.Narrowing(hypothesis=hypothesis, source=source, entity=entity)
    perform(
        json, lambda db: operations.list_evidence(db, network, limit, skip, only), _show_evidence
    )


@reports.command("list")
def list_reports(
    network: InNetwork = None, limit: Limit = 20, skip: Skip = 0, json: Json = False
) -> None:
    """List reports, the last to arrive first."""
    from beliefgraph.ingest.search.reports import list_reports as listing

    perform(
        json,
        lambda db: listing(db, network, limit, skip),
        lambda found: table(
            ["report", "source", "sentences", "title"],
            ((r.id, r.source, r.sentences, r.title or r.opening[:60]) for r in found),
        ),
    )


@reports.command("show")
def show_report(
    id: Annotated[str, typer.Argument(help="Of a report, or of one of its sentences.")],
    start: Annotated[
        int | None, typer.Option(min=0, max=10**9, help="The first character.")
    ] = None,
    json: Json = False,
) -> None:
    """Show a few pages of a report, with the answers to the six questions marked."""
    from beliefgraph.ingest.search.reports import show_report as showing

    def show(found: "InContext") -> None:
        if found.evidence:
            _show_evidence([found.evidence], True)
        if report := found.report:
            words = (each for passage in report.passages for each in passage.words)
            say("".join(w.text + "".join(f" [{q}]" for q in w.ends) for w in words))
            if report.end < report.characters:
                warn(f"It goes on. Give --start {report.end}.")

    perform(json, lambda db: showing(db, id, start), show)


@evidence.command("show")
def show_evidence(id: str, json: Json = False) -> None:
    """Show a piece of evidence, or a report's sentences, with the six answers."""
    from beliefgraph.ingest.search import operations

    perform(
        json, lambda db: operations.show_evidence(db, id), lambda found: _show_evidence(found, True)
    )


@evidence.command()
def unrouted(
    network: NetworkName,
    limit: Limit = 100,
    skip: Skip = 0,
    json: Json = False,
) -> None:
    """List the evidence that fits no hypothesis, newest first."""
    from beliefgraph.ingest.search import operations

    perform(json, lambda db: operations.unrouted(db, network, limit, skip), _show_evidence)


def _show_evidence(found: "list[Evidence]", in_full: bool = False) -> None:
    if not found:
        say("Nothing found.")
    for each in found:
        when = f"{each.time:%Y-%m-%d}" if each.time and not each.undated else "undated"
        say(
            f"[{each.id}] {' '.join((each.text or '').split())}",
            f"    {each.source or 'No source'}, {when}, origin {each.origin}",
        )
        if in_full:
            say(
                *(f"    {question}: {'; '.join(names)}" for question, names in each.answers.items())
            )
        for b in each.bearings:
            say(
                f"    {b.network}/{b.hypothesis}: {b.belief:.2f} for, {b.disbelief:.2f} against."
                f" {b.note or ''}".rstrip()
            )
