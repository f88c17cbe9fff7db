"""Where a project stands: the figures that the register's page shows and its lookups report."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from django.db.models import Count, F, Q

from incidents.register.models import KINDS, Control, Framework, Risk
from policies.models import Project


@dataclass(frozen=True)
class Tally:
    name: str
    states: dict[str, int]  # in the model's order, without the empty ones
    overdue: int = 0

    @property
    def total(self) -> int:
        return sum(self.states.values())

    @property
    def spread(self) -> str:
        return ", ".join(f"{count} {state.replace('_', ' ')}" for state, count in self.states.items())


@dataclass(frozen=True)
class Progress(Tally):
    @property
    def implemented(self) -> int:
        return self.states.get(Control.Status.IMPLEMENTED, 0)

    @property
    def applicable(self) -> int:
        return self.total - self.states.get(Control.Status.NOT_APPLICABLE, 0)

    @property
    def percent(self) -> int:
        """Rounded down, so that 100 means all."""
        return 100 * self.implemented // self.applicable if self.applicable else 0


def day_in(project: Project, moment: datetime) -> date:
    return moment.astimezone(ZoneInfo(project.time_zone)).date()


def tallies(project: Project, today: date) -> list[Tally]:
    found = []
    for kind, model in KINDS.items():
        states = model.objects.filter(project=project).order_by().values_list("status")
        counted = list(states.annotate(all=Count("pk"), late=Count("pk", filter=Q(review_due__lt=today))))
        counts = {state: count for state, count, _ in counted}
        found.append(Tally(kind, _ordered(model, counts), sum(late for _, _, late in counted)))
    return found


def progress(project: Project) -> dict[Framework, Progress]:
    counts: dict[int, dict[str, int]] = defaultdict(dict)
    controls = Control.objects.filter(project=project).order_by().values_list("framework", "status")
    for framework, state, count in controls.annotate(Count("pk")):
        counts[framework][state] = count
    frameworks = Framework.objects.filter(project=project)
    return {one: Progress(str(one), _ordered(Control, counts[one.pk])) for one in frameworks}


def worst_first(risks: Any) -> Any:
    return risks.order_by((F("likelihood") * F("impact")).desc(nulls_last=True), F("loss").desc(nulls_last=True), "pk")


def standing_risks(project: Project) -> list[Risk]:
    """Those that are neither mitigated nor closed, the worst first."""
    risks = Risk.objects.filter(project=project).exclude(status__in=[Risk.Status.MITIGATED, Risk.Status.CLOSED])
    return list(worst_first(risks.defer("text", "folded", "treatment")))


def spread_of(values: Any) -> str:
    return ", ".join(f"{count} {name}" for name, count in Counter(values).most_common(20))


def _ordered(model: Any, counts: dict[str, int]) -> dict[str, int]:
    return {state: counts[state] for state in model.Status.values if state in counts}
