"""What Prometheus and Loki hold for a brief. Whatever has not come by the deadline is done without."""

import asyncio
import contextlib
from datetime import UTC, datetime, timedelta

from incidents.brief import words
from incidents.brief.queries import COMMON, SERVICE_LABELS, queries_for
from incidents.brief.stored import AFTER
from incidents.brief.telemetry import Line, Telemetry
from incidents.connections import loki, prometheus
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from policies.base import db
from policies.outbound import OutboundError

DEADLINE = 5  # seconds
BEFORE = timedelta(hours=1)
QUIET = timedelta(minutes=20)  # before the alert, where an earlier sample of the logs ends
STEP = 30
AT_ONCE = 6
MOST_SERIES = 300  # of one query
MOST_LINES = 3000
ERRORS = '|~ "(?i)error|fatal|panic|exception|fail|timeout|refused"'


async def gather(ids: list[int], alerted: float, until: float) -> Telemetry:
    telemetry = Telemetry()
    if ids:
        rows = Connection.objects.filter(pk__in=ids, kind__in=[Kind.PROMETHEUS, Kind.LOKI])
        alert, end = datetime.fromtimestamp(alerted, UTC), datetime.fromtimestamp(min(alerted + AFTER, until), UTC)
        await asyncio.gather(*(_read(one, alert, end, telemetry) for one in await db.read(lambda: list(rows))))
    return telemetry


async def _read(connection: Connection, alert: datetime, end: datetime, into: Telemetry) -> None:
    name = f"{connection.get_kind_display()} `{connection.slug}`"
    read = _metrics if connection.kind == Kind.PROMETHEUS else _logs
    try:
        if not (gap := connection.why_unusable()):
            async with asyncio.timeout(DEADLINE):
                gap = await read(connection, alert, end, into)
    except TimeoutError:
        gap = f"whatever it had not sent within {DEADLINE} s."
    except OutboundError as error:
        gap = words.code(str(error), 200)
    if gap:
        into.gaps.append(f"{name}: {gap}")


async def _metrics(connection: Connection, alert: datetime, end: datetime, into: Telemetry) -> str:
    # Counted back from the end, so that the last point is the freshest there is.
    start = end - timedelta(seconds=STEP * ((end - alert + BEFORE).total_seconds() // STEP))
    names = await prometheus.metric_names(connection, start, end) if connection.allows("discover") else COMMON
    queries, left_out = await asyncio.to_thread(queries_for, names)
    turns, failures, crowded = asyncio.Semaphore(AT_ONCE), [], []

    async def ask(metric: str, query: str) -> None:
        try:
            async with turns:
                found = await prometheus.query_range(connection, query, start, end, STEP)
        except OutboundError as error:
            failures.append(error)
            return
        crowded.extend(found[MOST_SERIES:])
        for series in found[:MOST_SERIES]:
            labels = series.labels
            own, *others = [label for label in SERVICE_LABELS if labels.get(label)] or [""]
            key = (labels.get(own, ""), metric)
            if key in into.series:
                key = (key[0], f"{metric}{{{','.join(f'{label}={labels[label]}' for label in others)}}}")
            into.series[key] = series.points

    await asyncio.gather(*(ask(metric, query) for metric, query in queries.items()))
    if failures:
        return f"{len(failures)} of {len(queries)} queries failed: {words.code(str(failures[0]), 200)}"
    more = [words.count(left_out, "more metric")] * bool(left_out) + [f"{len(crowded):,} more series"] * bool(crowded)
    return f"{' and '.join(more)}." if more else ""


async def _logs(connection: Connection, alert: datetime, end: datetime, into: Telemetry) -> str:
    """All lines if they are few; else the errors; else a sample of the errors from before, and one from now."""
    start, names = alert - BEFORE, ["service_name"]
    if connection.allows("discover"):
        names = await loki.label_names(connection, start, end)
    if not (label := next((label for label in SERVICE_LABELS if label in names), "")):
        return f"it has none of the labels that name a service ({', '.join(SERVICE_LABELS)})." if names else ""

    async def lines(matching: str, until: datetime) -> list[Line]:
        found = await loki.lines(connection, f'{{{label}=~".+"}} {matching}'.strip(), start, until, MOST_LINES)
        return [(one.time.timestamp(), _service(one.labels), one.text, one.labels.get("level", "")) for one in found]

    if len(everything := await lines("", end)) < MOST_LINES:
        into.lines += everything
        return ""
    if len(errors := await lines(ERRORS, end)) < MOST_LINES:
        into.lines += errors
        return "lines that tell of no error, as they are too many."
    earlier: list[Line] = []
    with contextlib.suppress(OutboundError):
        earlier = await lines(ERRORS, min(alert - QUIET, datetime.fromtimestamp(errors[0][0] - 1, UTC)))
    into.samples.append((earlier, errors))
    return f"all but two samples of up to {MOST_LINES:,} error lines, as they are too many."


def _service(labels: dict[str, str]) -> str:
    return next((labels[label] for label in SERVICE_LABELS if labels.get(label)), "")
