"""What an engineer would ask kubectl, in one answer each."""

import asyncio
from collections.abc import Awaitable
from typing import Any

import yaml

from incidents.connections import calling
from incidents.connections.kubernetes import reading
from incidents.connections.kubernetes.trimming import differences, trimmed
from incidents.connections.models import Connection
from policies.outbound import OutboundError

MOST_ROWS = 60
MOST_EVENTS = 15
CRASH_LINES = 30
_HISTORY = {"Deployment": "replicasets", "StatefulSet": "controllerrevisions", "DaemonSet": "controllerrevisions"}
_FINE = ("Running", "Completed", "Ready", "Bound", "Active", "Complete")
_UNHELPFUL = ("Nominated Node", "Readiness Gates", "Selector", "OS-Image", "Kernel-Version", "Container-Runtime")

Item = dict[str, Any]


async def listing(connection: Connection, kind: str, namespace: str, selector: str = "") -> str:
    calling.require(connection, "list")
    with calling.understood(connection):
        if reading.resource(kind).kind == "Event":
            spaces = [namespace] if namespace else connection.namespaces or [""]
            events = [one for space in spaces for one in await reading.listed(connection, kind, space)]
            return _events(events, MOST_ROWS) or "No data: there are no events."
        rows, more = await reading.table(connection, kind, namespace, labelSelector=selector)
        return _rows(rows, more, MOST_ROWS) or f"No data: no {reading.resource(kind).plural} match."


async def description(connection: Connection, kind: str, namespace: str, name: str) -> str:
    """What explains a failure comes first, since the end of a long result may be cut."""
    calling.require(connection, "describe")
    with calling.understood(connection):
        item = await reading.one(connection, kind, namespace, name)
        namespace, shown = item["metadata"].get("namespace", ""), trimmed(item)
        about = f"involvedObject.kind={item['kind']},involvedObject.name={name}"
        parts = await asyncio.gather(
            _part("Events", _events_of(connection, namespace, about)),
            _part("Last rollout", _rollout(connection, item, namespace)),
            _part("Pods", _pods(connection, item, namespace)),
            _part("Log before the last restart", _crash(connection, item, namespace)),
        )
    status = f"Status:\n{_yaml(shown.pop('status'))}" if "status" in shown else ""
    return "\n\n".join(filter(None, [f"{item['kind']} {name}", status, *parts, f"Definition:\n{_yaml(shown)}"]))


async def _part(title: str, work: Awaitable[str]) -> str:
    try:
        text = await work
    except OutboundError as error:
        text = f"Could not be read. {error}"
    return text and f"{title}:\n{text}"


def _yaml(value: Any) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=10**6).strip()


def _rows(rows: list[Item], more: bool, most: int) -> str:
    if not rows:
        return ""
    rows.sort(key=_health)
    columns = [
        name for name in rows[0] if name not in _UNHELPFUL and any(row[name] not in ("", "<none>") for row in rows)
    ]
    lines = [" | ".join(columns), *(" | ".join(str(row[name]) for name in columns) for row in rows[:most])]
    if more or len(rows) > most:
        count = f"over {len(rows)}" if more else len(rows)
        lines.insert(0, f"{min(most, len(rows))} of {count}, the unhealthy first. Narrow by namespace or selector.")
    return "\n".join(lines)


def _health(row: Item) -> tuple[bool, bool]:
    ready, _, wanted = str(row.get("Ready", "")).partition("/")
    status = row.get("Status", "Running")
    fine = status in _FINE and (not wanted or ready == wanted or status == "Completed")
    return fine, str(row.get("Restarts", "0")) == "0"


async def _events_of(connection: Connection, namespace: str, about: str) -> str:
    return _events(await reading.listed(connection, "events", namespace, fieldSelector=about), MOST_EVENTS) or "None."


def _events(events: list[Item], most: int) -> str:
    """Warnings first, and the newest first."""
    told = []
    for event in events:
        series, about = event.get("series") or {}, event["involvedObject"]
        at = series.get("lastObservedTime") or event.get("lastTimestamp") or event["metadata"]["creationTimestamp"]
        what = f"{event.get('type', '')} {event.get('reason', '')} x{series.get('count') or event.get('count') or 1}"
        where = "/".join(filter(None, [about.get("namespace"), about.get("kind"), about.get("name")]))
        told.append((event.get("type") == "Warning", f"{at} {what} {where}: {event.get('message', '')}"))
    rest = [f"({len(told) - most} more are left out.)"] if len(told) > most else []
    return "\n".join([line for _, line in sorted(told, reverse=True)[:most]] + rest)


def _selector(item: Item) -> str:
    """Of the pods that belong to a workload or stand behind a service."""
    if item["kind"] not in (*_HISTORY, "ReplicaSet", "Job", "Service"):
        return ""
    selector = item["spec"].get("selector") or {}
    labels = selector if item["kind"] == "Service" else selector.get("matchLabels", {})
    return ",".join(f"{name}={value}" for name, value in labels.items())


async def _pods(connection: Connection, item: Item, namespace: str) -> str:
    if not (selector := _selector(item)):
        return ""
    return _rows(*await reading.table(connection, "pods", namespace, labelSelector=selector), 10) or "None."


async def _crash(connection: Connection, item: Item, namespace: str) -> str:
    """Of the container that has restarted most."""
    if not connection.allows("logs"):
        return ""
    pods = [item] if item["kind"] == "Pod" else []
    if selector := _selector(item):
        pods = await reading.listed(connection, "pods", namespace, labelSelector=selector)
    restarted = [
        (one["restartCount"], pod["metadata"]["name"], one["name"], one.get("lastState", {}).get("terminated", {}))
        for pod in pods
        for one in pod["status"].get("initContainerStatuses", []) + pod["status"].get("containerStatuses", [])
        if one["restartCount"]
    ]
    if not restarted:
        return ""
    count, pod, container, ending = max(restarted, key=lambda row: row[:3])
    head = f"{pod}/{container}, {count} restarts, last {ending.get('reason')} with exit code {ending.get('exitCode')}"
    return await _part(head, reading.log(connection, namespace, pod, container, True, CRASH_LINES)) or f"{head}: empty."


async def _rollout(connection: Connection, item: Item, namespace: str) -> str:
    for kinds in (("ReplicaSet", *_HISTORY), ("Deployment",)):
        if owner := next((one for one in _owners(item) if one["kind"] in kinds), None):
            item = await reading.one(connection, owner["kind"], namespace, owner["name"])
    if item["kind"] not in _HISTORY:
        return ""
    history = await reading.listed(connection, _HISTORY[item["kind"]], namespace, labelSelector=_selector(item))
    own = [one for one in history if any(owner["uid"] == item["metadata"]["uid"] for owner in _owners(one))]
    if not own:
        return "No history."
    *older, latest = sorted(own, key=_revision)
    made = latest["metadata"]["creationTimestamp"]
    head = f"{item['kind']} {item['metadata']['name']} is at revision {_revision(latest)}, first made at {made}."
    if not older:
        return f"{head} There is no earlier one."
    templates = [one.get("data", one)["spec"]["template"] for one in (older[-1], latest)]
    return "\n".join([f"{head} Changes from revision {_revision(older[-1])}:", *differences(*templates)])


def _owners(item: Item) -> list[Item]:
    """Other projects have kinds of the same names."""
    return [one for one in item["metadata"].get("ownerReferences", []) if one["apiVersion"] == "apps/v1"]


def _revision(item: Item) -> int:
    return int(
        item.get("revision") or item["metadata"].get("annotations", {}).get("deployment.kubernetes.io/revision", 0)
    )
