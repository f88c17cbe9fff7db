"""Token budgets. Every change to a `Spend` row is made under the project's "admission" lock."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from agents.definition import Definition, providers_of
from policies.base import rows
from policies.base.prepared import prepared
from policies.models import Project
from runs.admission.models import Spend
from runs.admission.usage import next_month
from runs.models import Run


@dataclass(frozen=True)
class Budget:
    name: str
    limit: int | None
    window: Spend

    @property
    def left(self) -> float:
        return float("inf") if self.limit is None else self.limit - self.window.tokens


@prepared
def _windows_open(project_id: Any, now: Any) -> Any:
    return Spend.objects.filter(project=project_id, ends_at__gt=now)


@prepared
def _windows(ids: Any) -> Any:
    return Spend.objects.filter(pk__in=ids)


class Ledger:
    """A project's current windows. Those without a limit are kept too, so that a limit set later counts the past."""

    def __init__(self, project: Project, now: datetime) -> None:
        self.project, self.now = project, now
        self._windows = {(row.key, row.ends_at): row for row in _windows_open(project.pk, now)}
        self._changed: dict[int, Spend] = {}

    def budgets(self, definition: Definition) -> list[Budget]:
        provider = providers_of(self.project).get(definition.model.provider_id or 0)
        if provider is None:
            return []
        agent, limits = f"agent:{definition.slug}", definition.limits
        month = self._window(f"{agent}:month", next_month(self.project, self.now))
        return [
            self._hours("the agent's", agent, limits.budget_tokens, limits.budget_hours),
            Budget("the agent's monthly budget", limits.monthly_tokens, month),
            self._hours(
                f"the provider {provider}'s", f"provider:{provider.pk}", provider.budget_tokens, provider.budget_hours
            ),
        ]

    def reserve(self, run: Run, budgets: list[Budget], tokens: int) -> None:
        rows.insert([budget.window for budget in budgets if not budget.window.pk])
        for budget in budgets:
            budget.window.tokens += tokens
            self._changed[budget.window.pk] = budget.window
        run.token_limit, run.reserved_in = run.tokens + tokens, [budget.window.pk for budget in budgets]

    def save(self) -> None:
        rows.update(list(self._changed.values()), ["tokens"])

    def _hours(self, owner: str, key: str, limit: int | None, hours: int) -> Budget:
        length = hours * 3600
        ends_at = datetime.fromtimestamp((self.now.timestamp() // length + 1) * length, UTC)
        return Budget(f"{owner} {hours}-hour budget", limit, self._window(f"{key}:{hours}h", ends_at))

    def _window(self, key: str, ends_at: datetime) -> Spend:
        if (key, ends_at) not in self._windows:
            self._windows[key, ends_at] = Spend(project_id=self.project.pk, key=key, ends_at=ends_at)
        return self._windows[key, ends_at]


def give_back(run: Run) -> None:
    """Returns what the run did not use to the windows that it reserved in."""
    windows = _windows(run.reserved_in)
    for window in windows:
        window.tokens -= run.token_limit - run.tokens
    rows.update(windows, ["tokens"])
    run.token_limit, run.reserved_in = run.tokens, []
