"""Chooses what to ask a Prometheus, from the names of its metrics alone."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import zip_longest

from incidents.brief.metrics import kind_of
from incidents.brief.telemetry import Kind

MOST_QUERIES = 30
# Under Kubernetes `service` and `job` often name the exporter, so the container comes before them.
SERVICE_LABELS = ("service_name", "app", "deployment", "container", "service", "job")
# Asked for first, and all that is asked for where the names may not be listed.
COMMON = [
    "up",
    "container_cpu_usage_seconds_total",
    "container_cpu_cfs_throttled_seconds_total",
    "container_memory_working_set_bytes",
    "kube_pod_container_status_restarts_total",
    "process_cpu_seconds_total",
    "process_resident_memory_bytes",
    "http_requests_total",
    "http_request_duration_seconds_sum",
    "http_server_request_duration_seconds_sum",
    "http_server_requests_seconds_sum",
]
_KINDS = (Kind.ERRORS, Kind.SLOW, Kind.RESOURCE, Kind.TRAFFIC, Kind.WAITING, Kind.OTHER)
_MACHINERY = ("prometheus_", "promhttp_", "scrape_", "go_", "net_conntrack_", "alertmanager_", "ALERTS", "python_gc_")
_PLATFORM = ("container_", "kube", "apiserver_", "etcd_", "workqueue_", "process_", "rest_client_")
_NO_MEASURE = ("_bucket", "_count", "_created", "_info", "_timestamp_seconds", "_time_seconds", "_limit", "_max")
_BY = f"by ({', '.join(SERVICE_LABELS)})"


def queries_for(names: Iterable[str]) -> tuple[dict[str, str], int]:
    """Queries by the name that the brief gives their result, and the number of metrics that are left out."""
    known = {name for name in names if name.isascii() and name.replace(":", "_").isidentifier()}
    by_kind = defaultdict(list)
    for name in sorted(known - set(COMMON), key=lambda name: (name.startswith(_PLATFORM), len(name), name)):
        if not name.startswith(_MACHINERY) and not name.endswith(_NO_MEASURE):
            by_kind[kind_of(name)].append(name)
    # Each kind in turn, so that a hundred metrics of memory leave room for one of latency.
    wanted = [name for name in COMMON if name in known]
    wanted += [name for turn in zip_longest(*(by_kind[kind] for kind in _KINDS)) for name in turn if name]
    queries: dict[str, str] = {}
    for asked, name in enumerate(wanted):
        if len(queries) >= MOST_QUERIES:
            return queries, len(wanted) - asked
        queries |= _about(name)
    return queries, 0


def _about(name: str) -> dict[str, str]:
    if name == "up":
        return {name: f"avg {_BY} (up)"}
    if name.endswith("_sum"):
        stem = name.removesuffix("_sum")
        mean = "mean latency" if "request" in stem and stem.endswith("seconds") else "mean"
        return {f"{mean}({stem})": f"{_rate(name)} / {_rate(f'{stem}_count')}"} | _failing(f"{stem}_count")
    if name.endswith("_total"):
        return {f"rate({name})": _rate(name)} | _failing(name)
    return {name: f"max {_BY} ({name})"}


def _failing(counter: str) -> dict[str, str]:
    """The share of requests answered with 5xx. A series for them often begins only with the first, hence the 0."""
    if "request" not in counter or kind_of(counter) in (Kind.ERRORS, Kind.RESOURCE):
        return {}
    labels = ("code", "status", "status_code", "response_code", "http_response_status_code")
    failed = " or ".join(f'rate({counter}{{{label}=~"5.."}}[2m])' for label in labels)
    return {f"5xx share({counter})": f"(sum {_BY} ({failed}) or 0 * {_rate(counter)}) / {_rate(counter)}"}


def _rate(counter: str) -> str:
    return f"sum {_BY} (rate({counter}[2m]))"
