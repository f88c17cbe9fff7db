from datetime import timedelta

from django.db.models import Q
from pydantic import Field

from agents.tools.protocol import Arguments, Scope, Tool, ToolError
from incidents.models import Alert
from incidents.sources.models import Event
from policies.base import db


class ReadEvents(Arguments):
    source: str
    minutes: int = Field(60, ge=1, le=129_600, description="How far back")
    limit: int = Field(50, ge=1, le=500)
    contains: str = Field("", max_length=500)


def offer(scope: Scope) -> list[Tool]:
    if not scope.definition.sources:
        return []
    listed = "; ".join(f"{source.slug} {source.description}".strip() for source in scope.definition.sources)
    description = f"The latest logs, readings, changes and alerts of a source. Sources: {listed}"
    return [Tool("read_events", description, ReadEvents, lambda asked: f"source:{asked.source}", read_events)]


def source_id(scope: Scope, slug: str) -> int:
    given = {source.slug: source.id for source in scope.definition.sources}
    if slug not in given:
        raise ToolError(f"There is no such source. Use one of: {', '.join(given)}.")
    return given[slug]


async def read_events(scope: Scope, asked: ReadEvents) -> str:
    lines = await db.read(_lines, source_id(scope, asked.source), scope, asked)
    if not lines:
        return f"No events{' match' if asked.contains else ''} in the last {asked.minutes} minutes."
    more = ["(Older events are left out. Narrow with contains.)"] if len(lines) > asked.limit else []
    return "\n".join(more + lines[-asked.limit :])


def _lines(source: int, scope: Scope, asked: ReadEvents) -> list[str]:
    period = (scope.now() - timedelta(minutes=asked.minutes), scope.now())
    events = Event.objects.filter(source=source, kind__in=Event.Kind.values, time__range=period)
    alerts = Alert.objects.filter(source=source, last_seen__gte=period[0], first_seen__lte=period[1])
    if word := asked.contains:
        events = events.filter(Q(text__icontains=word) | Q(service__icontains=word) | Q(level__iexact=word))
        alerts = alerts.filter(Q(title__icontains=word) | Q(labels__icontains=word))
    columns = events.order_by("-time", "-pk").values_list("time", "kind", "service", "level", "text", "value", "detail")
    found = [(row[0], _event(*row[1:])) for row in columns[: asked.limit + 1]][::-1]
    found += [(alert.first_seen, _alert(alert, scope)) for alert in alerts.order_by("-last_seen")[: asked.limit + 1]]
    return [f"{time:%m-%d %H:%M:%S} {line}" for time, line in sorted(found, key=lambda pair: pair[0])]


def _event(kind: str, service: str, level: str, text: str, value: float | None, detail: dict[str, str] | None) -> str:
    if kind == Event.Kind.READING:
        text = f"{text} = {value:g}"
    if kind == Event.Kind.CHANGE:
        text = "change: " + ", ".join([text, *(f"{key}: {said}" for key, said in (detail or {}).items())])
    return " ".join(filter(None, [service, level.upper(), text]))


def _alert(alert: Alert, scope: Scope) -> str:
    status = "resolved" if alert.resolved_at and alert.resolved_at <= scope.now() else "firing"
    return f"alert {status}: {alert.title} " + " ".join(f"{name}={value}" for name, value in alert.labels.items())
