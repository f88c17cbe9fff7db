"""Admission: every limit, plan and budget, decided in one transaction, with one named reason."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, Min
from django.utils import timezone

from agents.definition import Definition, definitions_of
from agents.gateway.messages import estimate
from policies.base import rows
from policies.base.prepared import prepared
from policies.models import Project
from runs import endings
from runs.admission import usage
from runs.admission.budgets import Ledger
from runs.findings.services import want_brief
from runs.models import Run

SMALLEST_TURN = 1200  # our instructions, an incident, a tool and a short reply
LOOK_AGAIN = timedelta(minutes=1)
MOST_AT_ONCE = 50
_DECIDED = ["definition", "reason", "accepted_at", "holds_slot", "token_limit", "reserved_in", "due_at", "started_at"]


@dataclass(frozen=True)
class Refusal:
    reason: str
    wait: bool = False  # stays queued, where otherwise it is skipped
    until: datetime | None = None
    brief: bool = True  # the incident gets its brief meanwhile


def admit(project: Project, runs: list[Run]) -> list[Run]:
    """Decides on queued runs, and on any that wait ahead of them. Returns those that now hold a slot.

    Hold the project's "admission" lock, and read `project` and `runs` after taking it.
    """
    return _Admission(project).decide(runs)


@prepared
def _with_plan(pk: Any) -> Any:
    return Project.objects.filter(pk=pk).select_related("plan").order_by()


def current(project_id: int) -> Project:
    return _with_plan(project_id)[0]


@prepared
def _live(project_id: Any) -> Any:
    live = Run.objects.filter(project=project_id, status__in=[Run.Status.QUEUED, Run.Status.RUNNING]).order_by()
    return live.values_list("agent_slug", "kind", "holds_slot").annotate(Count("pk"))


def definition_of(project: Project, run: Run) -> Definition | None:
    if run.definition:
        return Definition.model_validate(run.definition)
    return definitions_of(project).get(run.agent_id or 0)


def first_turn(definition: Definition) -> int:
    """The fewest tokens with which a run may start."""
    return min(definition.limits.max_tokens, SMALLEST_TURN + estimate(definition.prompt + definition.instructions))


def why_no_runs(project: Project) -> str:
    if not project.ai_enabled:
        return "The project's AI switch is off. An admin can turn it on."
    if project.plan is None:
        return "The project has no plan. A superuser can give it one."
    return "" if project.plan.includes_ai else f"The project's plan, {project.plan}, does not include AI."


class _Admission:
    def __init__(self, project: Project) -> None:
        self.project, self.now = project, timezone.now()
        self.ledger = Ledger(project, self.now)
        self.active: Counter[tuple[str, str]] = Counter()
        self.waiting: Counter[tuple[str, str]] = Counter()
        self.started: Counter[tuple[str, str]] = Counter()
        self.rates: dict[int | None, list] = {}
        self.month: dict[str, int] = {}
        for slug, kind, holds, count in _live(project.pk):
            (self.active if holds else self.waiting)[slug, kind] = count

    def decide(self, runs: list[Run]) -> list[Run]:
        decided, skipped = [], []
        for run in sorted([*runs, *self._next_in_line(runs)], key=lambda run: (run.severity, run.pk)):
            run.project = self.project
            definition = definition_of(self.project, run)
            refusal = self._admit(run, definition) if definition else Refusal("The agent was deleted.", brief=False)
            if refusal and refusal.brief and run.reason != refusal.reason:
                want_brief(run)
            if refusal and not refusal.wait:
                skipped.append((run, refusal.reason))
                continue
            run.reason = refusal.reason if refusal else ""
            run.due_at = min(refusal.until or self.now + LOOK_AGAIN, self.now + LOOK_AGAIN) if refusal else self.now
            decided.append(run)
        self.ledger.save()
        rows.update(decided, _DECIDED)
        for run, reason in skipped:
            run.accepted_at = None
            endings.end(run, Run.Status.SKIPPED, reason)
        for (slug, kind), count in self.started.items():
            metered = kind == Run.Kind.AGENT and self.project.plan is not None and self.project.plan.metered
            usage.count(self.project, self.now, slug, kind, runs=count, metered=count if metered else 0)
        return [run for run in decided if run.holds_slot]

    def _next_in_line(self, runs: list[Run]) -> list[Run]:
        """A newcomer must not take the slot of one that was waiting for it."""
        if not (others := self.waiting - Counter((run.agent_slug, run.kind) for run in runs)):
            return []
        limits = {found.slug: found.limits.max_concurrent for found in definitions_of(self.project).values()}
        line = Run.objects.filter(project=self.project).waiting().exclude(pk__in=[run.pk for run in runs])
        return [
            run
            for slug, kind in others
            if (free := limits.get(slug, MOST_AT_ONCE) - self.active[slug, kind]) > 0
            for run in line.filter(agent_slug=slug, kind=kind)[: min(free, MOST_AT_ONCE)]
        ]

    def _admit(self, run: Run, definition: Definition) -> Refusal | None:
        # A run that goes on after an approval has started already: it needs only a slot and a reservation.
        if not run.started_at and (refusal := self._may_start(run, definition)):
            return refusal
        if refusal := self._slot(run, definition) or self._reserve(run, definition):
            return self._unless_too_late(run, definition, refusal)
        self.active[run.agent_slug, run.kind] += 1
        if not run.started_at:
            self.started[run.agent_slug, run.kind] += 1
        run.holds_slot, run.started_at = True, run.started_at or self.now
        run.definition = run.definition or definition.model_dump()
        return None

    def _may_start(self, run: Run, definition: Definition) -> Refusal | None:
        if definition.problem:
            return Refusal(definition.problem, brief=False)
        if run.only_if_open and run.incident and run.incident.is_resolved:
            return Refusal("The incident was resolved before the run could start.", brief=False)
        if reason := why_no_runs(self.project) or self._over_plan(run) or self._over_rate(run, definition):
            return Refusal(reason)
        run.accepted_at = run.accepted_at or self.now
        return None

    def _over_plan(self, run: Run) -> str:
        plan = self.project.plan
        limits = (
            {Run.Kind.AGENT.value: plan.runs_per_month, Run.Kind.DRY.value: plan.dry_runs_per_month} if plan else {}
        )
        if (limit := limits.get(run.kind)) is None:
            return ""
        if run.kind not in self.month:
            self.month[run.kind] = usage.runs_in_month(self.project, self.now, run.kind)
        if self.month[run.kind] + sum(n for (_, kind), n in self.started.items() if kind == run.kind) < limit:
            return ""
        lifts = self._clock(usage.next_month(self.project, self.now))
        runs = "dry runs" if run.is_dry else "runs"
        return f"The {plan} plan's limit of {limit} {runs} a month is reached. It lifts at {lifts}."

    def _over_rate(self, run: Run, definition: Definition) -> str:
        limit, minutes = definition.limits.rate_runs, definition.limits.rate_minutes
        if limit is None or run.accepted_at or run.kind != Run.Kind.AGENT:
            return ""
        period = timedelta(minutes=minutes)
        if run.agent_id not in self.rates:
            counted = Run.objects.filter(agent=run.agent_id, kind=run.kind, accepted_at__gt=self.now - period)
            # A run is accepted moments after it is created, and only the time of creation has an index.
            recent = counted.filter(created_at__gt=self.now - period - timedelta(days=1))
            self.rates[run.agent_id] = list(recent.aggregate(Count("pk"), Min("accepted_at")).values())
        count, oldest = self.rates[run.agent_id]
        if count >= limit:
            lifts = self._clock(oldest + period)
            return f"The rate limit of {limit} runs in {minutes} minutes is reached. It lifts at {lifts}."
        self.rates[run.agent_id] = [count + 1, oldest or self.now]
        return ""

    def _slot(self, run: Run, definition: Definition) -> Refusal | None:
        limits = definition.limits
        if self.active[run.agent_slug, run.kind] < limits.max_concurrent:
            return None
        reason = f"The limit of {limits.max_concurrent} runs at once is reached. It lifts when one of them ends."
        wait = limits.when_full == "queue" or bool(run.started_at)
        return Refusal(reason, wait=wait, brief=not wait)

    def _reserve(self, run: Run, definition: Definition) -> Refusal | None:
        limits, budgets = definition.limits, self.ledger.budgets(definition)
        wanted = max(0, min(limits.max_tokens - run.tokens, limits.max_turns * definition.model.context_window))
        needed = min(wanted, first_turn(definition))
        if run.started_at:
            needed = 0  # what a person has approved does not wait for tokens
        if short := [budget for budget in budgets if needed and budget.left < needed]:
            last = max(short, key=lambda budget: budget.window.ends_at)
            if (last.limit or 0) < needed:
                return Refusal(f"A first turn needs about {needed:,} tokens, more than all of {last.name}. Raise it.")
            resets = self._clock(last.window.ends_at)
            reason = f"There is no room in {last.name} of {last.limit:,} tokens. It resets at {resets}."
            return Refusal(reason, wait=run.triggered, until=last.window.ends_at)
        self.ledger.reserve(run, budgets, max(0, int(min([wanted, *(budget.left for budget in budgets)]))))
        return None

    def _unless_too_late(self, run: Run, definition: Definition, refusal: Refusal) -> Refusal:
        longest = definition.limits.max_wait_seconds
        if not (refusal.wait and run.triggered and longest) or run.started_at:
            return refusal
        last_moment = run.created_at + timedelta(seconds=longest)
        if self.now >= last_moment:
            return Refusal(f"It waited longer than the limit of {longest} seconds. {refusal.reason}")
        return Refusal(refusal.reason, True, min(refusal.until or last_moment, last_moment), refusal.brief)

    def _clock(self, moment: datetime) -> str:
        return f"{moment.astimezone(ZoneInfo(self.project.time_zone)):%Y-%m-%d %H:%M %Z}"
