from pydantic import Field

from agents.tools.connected import Connected, about, given, tool
from agents.tools.protocol import Scope, Tool
from incidents.connections.kinds import Kind
from incidents.connections.kubernetes import reading, telling
from incidents.connections.models import Connection


class InCluster(Connected):
    namespace: str = ""


class Listing(InCluster):
    kind: str = Field(max_length=100, description="pods, deployments, events, nodes, ...")
    selector: str = Field("", max_length=1000, description="Such as app=api")


class Describing(InCluster):
    kind: str = Field(max_length=100)
    name: str


class Logs(InCluster):
    pod: str
    container: str = Field("", max_length=253)
    previous: bool = False
    lines: int = Field(100, ge=1, le=5000)


def offer(scope: Scope) -> list[Tool]:
    if not (ours := given(scope, Kind.KUBERNETES)):
        return []
    describing = "An object's status, events, last rollout and crash log."
    return [
        *tool(ours, "list", f"Lists Kubernetes objects, the unhealthy first.{about(ours)}", Listing, kubernetes_list),
        *tool(ours, "describe", describing, Describing, kubernetes_describe),
        *tool(ours, "logs", "The end of a pod's log.", Logs, kubernetes_logs),
    ]


async def kubernetes_list(scope: Scope, connection: Connection, asked: Listing) -> str:
    return await telling.listing(connection, asked.kind, asked.namespace, asked.selector)


async def kubernetes_describe(scope: Scope, connection: Connection, asked: Describing) -> str:
    return await telling.description(connection, asked.kind, asked.namespace, asked.name)


async def kubernetes_logs(scope: Scope, connection: Connection, asked: Logs) -> str:
    text = await reading.log(connection, asked.namespace, asked.pod, asked.container, asked.previous, asked.lines)
    return text or "No data: the log is empty."
