"""Reads from a Kubernetes API server. Only the kinds listed here can be asked for, and Secrets are not among them."""

from dataclasses import dataclass
from typing import Any

import re2

from incidents.connections import calling
from incidents.connections.calling import NotAllowed
from incidents.connections.models import Connection
from policies.base.text import nearest

PAGE = 250
MOST_PAGES = 8
MOST_LOG_BYTES = 2**20
_NAME = re2.compile(r"[a-z0-9][a-z0-9.:-]{0,252}")
_AS_TABLE = {"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}


@dataclass(frozen=True)
class Resource:
    kind: str
    group: str
    plural: str
    short: str = ""
    namespaced: bool = True


RESOURCES = [
    Resource("Pod", "api/v1", "pods", "po"),
    Resource("Event", "api/v1", "events", "ev"),
    Resource("Service", "api/v1", "services", "svc"),
    Resource("ConfigMap", "api/v1", "configmaps", "cm"),
    Resource("PersistentVolumeClaim", "api/v1", "persistentvolumeclaims", "pvc"),
    Resource("ResourceQuota", "api/v1", "resourcequotas", "quota"),
    Resource("Node", "api/v1", "nodes", "no", namespaced=False),
    Resource("Namespace", "api/v1", "namespaces", "ns", namespaced=False),
    Resource("PersistentVolume", "api/v1", "persistentvolumes", "pv", namespaced=False),
    Resource("Deployment", "apis/apps/v1", "deployments", "deploy"),
    Resource("ReplicaSet", "apis/apps/v1", "replicasets", "rs"),
    Resource("StatefulSet", "apis/apps/v1", "statefulsets", "sts"),
    Resource("DaemonSet", "apis/apps/v1", "daemonsets", "ds"),
    Resource("ControllerRevision", "apis/apps/v1", "controllerrevisions"),
    Resource("Job", "apis/batch/v1", "jobs"),
    Resource("CronJob", "apis/batch/v1", "cronjobs", "cj"),
    Resource("HorizontalPodAutoscaler", "apis/autoscaling/v2", "horizontalpodautoscalers", "hpa"),
    Resource("EndpointSlice", "apis/discovery.k8s.io/v1", "endpointslices"),
    Resource("Ingress", "apis/networking.k8s.io/v1", "ingresses", "ing"),
    Resource("NetworkPolicy", "apis/networking.k8s.io/v1", "networkpolicies", "netpol"),
    Resource("PodDisruptionBudget", "apis/policy/v1", "poddisruptionbudgets", "pdb"),
]
_BY_NAME = {name: one for one in RESOURCES for name in (one.kind.lower(), one.plural, one.short) if name}


def resource(kind: str) -> Resource:
    if kind.lower().startswith("secret"):
        raise NotAllowed("Secrets are never read.")
    if kind.lower() not in _BY_NAME:
        raise NotAllowed(f"That kind cannot be read. {nearest(kind, [one.plural for one in RESOURCES])}")
    return _BY_NAME[kind.lower()]


async def one(connection: Connection, kind: str, namespace: str, name: str) -> dict[str, Any]:
    return await calling.get_json(connection, _path(connection, kind, namespace, name))


async def listed(connection: Connection, kind: str, namespace: str, **query: str) -> list[dict[str, Any]]:
    pages = await _pages(connection, _path(connection, kind, namespace), query, {})
    return [item for page in pages for item in page["items"] or []]


async def table(connection: Connection, kind: str, namespace: str, **query: str) -> tuple[list[dict[str, Any]], bool]:
    """The rows that `kubectl get -o wide` shows, and whether there are more."""
    spaces = connection.namespaces if resource(kind).namespaced and not namespace else []
    rows, more = [], False
    for space in spaces or [namespace]:
        pages = await _pages(connection, _path(connection, kind, space), query, _AS_TABLE)
        more |= bool(pages[-1]["metadata"].get("continue"))
        columns = [column["name"] for column in pages[0]["columnDefinitions"]]
        for row in (row for page in pages for row in page["rows"] or []):
            where = {} if namespace else {"Namespace": row["object"]["metadata"].get("namespace", "")}
            rows.append(where | dict(zip(columns, row["cells"], strict=False)))
    return rows, more


async def log(connection: Connection, namespace: str, pod: str, container: str, previous: bool, lines: int) -> str:
    calling.require(connection, "logs")
    query = {"tailLines": lines, "timestamps": "true", "previous": str(previous).lower()}
    query |= {"container": container} if container else {}
    reply = await calling.get(
        connection, f"{_path(connection, 'pod', namespace, pod)}/log", query, limit=MOST_LOG_BYTES
    )
    return reply.text.rpartition("\n")[0] + "\n[Cut here. Ask for fewer lines.]" if reply.cut else reply.text


async def verify(connection: Connection) -> None:
    with calling.understood(connection):  # unlike /version, this needs credentials
        list((await calling.get_json(connection, "/api"))["versions"])


def _path(connection: Connection, kind: str, namespace: str, name: str | None = None) -> str:
    wanted = resource(kind)
    for given in ([namespace] if namespace else []) + ([] if name is None else [name]):
        if not (given.isascii() and _NAME.fullmatch(given)):
            raise NotAllowed("A name has only lower-case letters, digits, - and dots.")
    if connection.namespaces and (not wanted.namespaced or namespace not in connection.namespaces):
        raise NotAllowed(f"{connection.slug} reads only inside these namespaces: {', '.join(connection.namespaces)}.")
    if wanted.namespaced and name and not namespace:
        raise NotAllowed(f"Name the namespace. Listing {wanted.plural} without one shows where it is.")
    inside = f"namespaces/{namespace}" if wanted.namespaced and namespace else ""
    return "/" + "/".join(filter(None, [wanted.group, inside, wanted.plural, name]))


async def _pages(connection: Connection, path: str, query: dict[str, str], headers: dict[str, str]) -> list[Any]:
    pages, asked = [], {name: value for name, value in query.items() if value} | {"limit": str(PAGE)}
    for _ in range(MOST_PAGES):
        pages.append(await calling.get_json(connection, path, asked, headers=headers))
        asked["continue"] = pages[-1]["metadata"].get("continue")
        if not asked["continue"]:
            break
    return pages
