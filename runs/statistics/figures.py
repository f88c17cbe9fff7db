"""What an agent has done over a range of time, and how much of its budgets is in use."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from django.db.models import BigIntegerField, Count, Func, Max, Sum
from django.utils import timezone

from agents.definition import Definition, definitions_of
from agents.models import Agent
from incidents.models import Incident
from runs.admission.admit import first_turn
from runs.admission.budgets import Ledger
from runs.admission.models import Usage
from runs.models import Run

# For each range: the length of a bar in hours, and the number of bars.
RANGES = {"24 hours": (1, 24), "7 days": (6, 28), "30 days": (24, 30), "90 days": (72, 30)}
USUAL_RANGE = "7 days"
_OUTCOMES = {"completed": "completed", "degraded": "degraded", "failed": "failed", "blocked": "failed"}


class _Epoch(Func):
    """Django's own date functions run in Python on SQLite, once for each row."""

    template = "CAST(FLOOR(EXTRACT(EPOCH FROM %(expressions)s)) AS BIGINT)"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        since_1970 = "CAST((JULIANDAY(%(expressions)s) - 2440587.5) * 86400 + 0.001 AS INTEGER)"
        return self.as_sql(compiler, connection, template=since_1970)


@dataclass
class Period:
    start: datetime
    started: int = 0
    completed: int = 0
    degraded: int = 0
    failed: int = 0
    skipped: int = 0
    tokens: int = 0


@dataclass
class BudgetUse:
    name: str
    limit: int
    used: int
    resets_at: datetime
    blocks: bool


@dataclass
class Figures:
    last_run_at: datetime | None
    runs_ever: int
    runs: int
    failure_rate: float | None
    mean_seconds: float | None
    longest_seconds: float | None
    active_incidents: int
    resolved_incidents: int
    periods: list[Period]
    budgets: list[BudgetUse]


def figures_of(agent: Agent, range_name: str) -> Figures:
    hours, bars = RANGES[range_name]
    length = hours * 3600
    first = int(timezone.now().timestamp()) // length - bars + 1
    since = datetime.fromtimestamp(first * length, UTC)
    runs = Run.objects.filter(agent=agent, kind=Run.Kind.AGENT).order_by()
    recent = runs.filter(created_at__gte=since)
    periods = [Period(since + timedelta(hours=hours * bar)) for bar in range(bars)]
    seconds, longest = 0.0, 0.0
    groups = recent.values_list(_Epoch("created_at") / length, "status")
    sums = groups.annotate(count=Count("*"), spent=Sum("tokens"), total=Sum("seconds"), most=Max("seconds"))
    for bar, status, count, tokens, total, most in sums:
        period = periods[min(bar - first, bars - 1)]
        period.tokens += tokens
        if status == Run.Status.SKIPPED:
            period.skipped += count
        elif status != Run.Status.QUEUED:
            period.started += count
        if outcome := _OUTCOMES.get(status):
            setattr(period, outcome, getattr(period, outcome) + count)
            seconds, longest = seconds + total, max(longest, most)
    ended = sum(period.completed + period.degraded + period.failed for period in periods)
    incidents = Incident.objects.filter(pk__in=recent.values("incident")).aggregate(
        all=Count("*"), resolved=Count("resolved_at")
    )
    ever = Usage.objects.filter(project=agent.project, agent_slug=agent.slug, kind=Run.Kind.AGENT).aggregate(
        Sum("runs")
    )
    return Figures(
        last_run_at=runs.order_by("-created_at").values_list("created_at", flat=True).first(),
        runs_ever=ever["runs__sum"] or 0,
        runs=sum(period.started for period in periods),
        failure_rate=sum(period.failed for period in periods) / ended if ended else None,
        mean_seconds=seconds / ended if ended else None,
        longest_seconds=longest if ended else None,
        active_incidents=incidents["all"] - incidents["resolved"],
        resolved_incidents=incidents["resolved"],
        periods=periods,
        budgets=budgets_of(Ledger(agent.project, timezone.now()), definitions_of(agent.project)[agent.pk]),
    )


def budgets_of(ledger: Ledger, definition: Definition) -> list[BudgetUse]:
    """The fullest first. What runs under way have reserved counts as used."""
    uses = [
        BudgetUse(
            budget.name, budget.limit, budget.window.tokens, budget.window.ends_at, budget.left < first_turn(definition)
        )
        for budget in ledger.budgets(definition)
        if budget.limit is not None
    ]
    return sorted(uses, key=lambda use: (not use.blocks, -use.used / max(1, use.limit)))
