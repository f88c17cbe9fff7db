"""How Firstwatch itself is doing: /healthz for a probe, and /metrics for Prometheus."""

from collections.abc import Iterator
from typing import Any

from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import Count, Min, Sum
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from rest_framework.request import Request
from rest_framework.views import APIView

from incidents.models import Incident
from policies.access import access_of
from policies.base.pages import public
from runs.admission.models import Usage
from runs.models import Run
from runs.workers.models import KINDS, Worker


@public
def healthz(request: HttpRequest) -> HttpResponse:
    try:
        workers = list(Worker.objects.all())
        # By the index of due runs, which holds only those that have not ended.
        queued = Run.objects.filter(due_at__isnull=False, status=Run.Status.QUEUED).count()
    except DatabaseError:
        connection.close()
        return _health({"database": False})
    parts = {"database": True} | {kind: any(one.is_alive for one in workers if one.kind == kind) for kind in KINDS}
    return _health(parts, stalled_workers=sum(not one.is_alive for one in workers), queued_runs=queued)


def _health(parts: dict[str, bool], **counts: int) -> HttpResponse:
    report = {part: "up" if up else "down" for part, up in parts.items()}
    response: Any = JsonResponse(report | counts, status=200 if all(parts.values()) else 503)
    response._has_been_logged = True  # Django would log an error for each probe during a start
    return response


class Metrics(APIView):
    """Takes an API token, and reports on the projects that its owner can see."""

    required_role = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(exclude=True)
    def get(self, request: Request) -> HttpResponse:
        projects = dict(access_of(request).projects().values_list("pk", "slug"))
        return HttpResponse(generate_latest(_Collector(projects)), content_type=CONTENT_TYPE_LATEST)


class _Collector:
    def __init__(self, projects: dict[int, str]) -> None:
        self.projects = projects

    def collect(self) -> Iterator[Metric]:
        now = timezone.now()
        runs: Any = Run.objects.filter(project__in=self.projects).order_by()
        incidents: Any = Incident.objects.filter(project__in=self.projects).order_by()
        usage = Usage.objects.filter(project__in=self.projects).order_by()
        queued = dict.fromkeys(self.projects, (0, now))
        waiting = runs.filter(status=Run.Status.QUEUED).values_list("project")
        queued |= {pk: (count, oldest) for pk, count, oldest in waiting.annotate(Count("pk"), Min("created_at"))}
        yield self._family(
            GaugeMetricFamily, "queue_depth", "Runs that wait.", [], [(pk, n) for pk, (n, _) in queued.items()]
        )
        ages = [(pk, (now - oldest).total_seconds()) for pk, (_, oldest) in queued.items()]
        yield self._family(GaugeMetricFamily, "queue_oldest_seconds", "The longest wait.", [], ages)
        for name, rows in (("runs", runs), ("incidents", incidents)):
            counts = rows.values_list("project", "status").annotate(count=Count("*"))
            yield self._family(GaugeMetricFamily, name, f"Stored {name}, by status.", ["status"], counts)
        for column, name, words in (
            ("runs", "runs_started", "Runs started."),
            ("tokens", "tokens", "Tokens of the runs that have ended."),
            ("dropped", "triggers_dropped", "Firings beyond the limit on triggered runs."),
        ):
            sums = usage.values_list("project", "agent_slug", "kind").annotate(total=Sum(column))
            yield self._family(CounterMetricFamily, name, words, ["agent", "kind"], sums)
        beats = GaugeMetricFamily(
            "firstwatch_worker_silent_seconds", "Since its last heartbeat.", labels=["worker", "kind"]
        )
        for worker in Worker.objects.all():
            beats.add_metric([worker.name, worker.kind], (now - worker.seen_at).total_seconds())
        yield beats

    def _family(self, kind: Any, name: str, words: str, labels: list[str], rows: Any) -> Metric:
        family = kind(f"firstwatch_{name}", words, labels=["project", *labels])
        for project, *values, amount in rows:
            family.add_metric([self.projects[project], *values], float(amount))
        return family
