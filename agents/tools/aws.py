from collections import defaultdict
from typing import Any

import orjson
from pydantic import Field

from agents.tools.connected import Connected, about, given, period, tool
from agents.tools.protocol import Scope, Tool, ToolError
from incidents.connections.aws import reading
from incidents.connections.kinds import Kind
from incidents.connections.models import Connection
from incidents.connections.series import Series, finite, summary

METRIC_DATA = "cloudwatch:GetMetricData"


class InRegion(Connected):
    region: str = ""


class Read(InRegion):
    operation: str = Field(max_length=100, description="service:Call")
    parameters: dict[str, Any] = Field(default_factory=dict, description="As in the AWS API")


class Metric(InRegion):
    namespace: str = Field(description="Such as AWS/RDS")
    metric: str
    dimensions: list[str] = Field(default_factory=list, max_length=30, description="Each as Name=Value")
    statistic: str = "Average"
    minutes: int = Field(60, ge=1, le=20_160)


def offer(scope: Scope) -> list[Tool]:
    if not (ours := given(scope, Kind.AWS)):
        return []
    calls: dict[str, list[str]] = defaultdict(list)
    for operation in sorted({operation for one in ours for operation in reading.calls_of(one)} - {METRIC_DATA}):
        calls[operation.partition(":")[0]].append(operation.partition(":")[2])
    listed = "; ".join(f"{service}: {' '.join(names)}" for service, names in calls.items())
    defaults = {one.slug: scope.definition.regions.get(one.slug, {}).get("default", one.region) for one in ours}
    regions = ", ".join(f"{slug} {region}" for slug, region in defaults.items())
    described = f"Reads from AWS (default region: {regions}). {listed}.{about(ours)}"
    return [
        *tool(ours if calls else [], None, described, Read, aws_read),
        *tool(ours, METRIC_DATA, "Tells how a CloudWatch metric changed.", Metric, aws_metric),
    ]


def _region(scope: Scope, connection: Connection, asked: str) -> str:
    definition = scope.definition
    regions = definition.regions.get(connection.slug)
    if regions is None and definition.agent_id and not definition.built_in:  # as after the connection is renamed
        raise ToolError(f"The agent's settings name no region for {connection.slug}.")
    return reading.region_for(connection, regions, asked)


async def aws_read(scope: Scope, connection: Connection, asked: Read) -> str:
    region = _region(scope, connection, asked.region)
    lines = []
    for name, value in (await reading.read(connection, asked.operation, asked.parameters, region)).items():
        shown = [orjson.dumps(one, default=str).decode() for one in (value if isinstance(value, list) else [value])]
        lines += [f"{name} ({len(value)}):", *shown] if isinstance(value, list) else [f"{name}: {shown[0]}"]
    return (
        "\n".join([f"In {region}:", *lines]) if lines else f"No data: the call worked, and found nothing in {region}."
    )


async def aws_metric(scope: Scope, connection: Connection, asked: Metric) -> str:
    region = _region(scope, connection, asked.region)
    start, end, step = period(scope, asked.minutes)
    step = 300 * max(1, round(step / 300)) if asked.minutes > 180 else 60
    pairs = [one.partition("=") for one in asked.dimensions]
    dimensions = [{"Name": name.strip(), "Value": value.strip()} for name, _, value in pairs]
    metric = {"Namespace": asked.namespace, "MetricName": asked.metric, "Dimensions": dimensions}
    query = {"Id": "asked", "MetricStat": {"Metric": metric, "Period": step, "Stat": asked.statistic}}
    parameters = {"MetricDataQueries": [query], "StartTime": start, "EndTime": end}
    results = (await reading.read(connection, METRIC_DATA, parameters, region)).get("MetricDataResults", [])
    points = sorted(
        (at.timestamp(), value)
        for one in results
        for at, value in zip(one.get("Timestamps", []), one.get("Values", []), strict=False)
    )
    if not points:
        return f"No data in {region}. Every dimension must be given: cloudwatch:ListMetrics shows them."
    # Many metrics come every five minutes, and late. That is not a series that has stopped.
    return summary([Series({"__name__": asked.metric}, finite(points))], start, end, step, slack=900)
