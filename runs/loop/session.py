"""One run at work: its transcript so far, and the saving of each step."""

import time
from collections.abc import Callable
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.db.models import Model

from agents.definition import Definition, providers_of
from agents.gateway.calling import Gateway
from agents.tools.protocol import Scope, tools_for
from policies.base import db, rows
from policies.base.db import lock
from policies.privacy.projects import masker_for
from runs.findings.models import Finding
from runs.models import Output, Run, Step

Effect = Callable[[], Model | None]
_PROGRESS = ["answer", "seconds", "turns", "tokens", "cost", "in_flight", "interruptions", "placeholders"]


class LeaseLost(Exception):
    """The run was cancelled, or another runner has it now."""


class Session:
    """Make one on a database thread."""

    def __init__(self, run: Run) -> None:
        self.run, self.project, self.incident = run, run.project, run.incident
        self.definition = definition = Definition.model_validate(run.definition)
        if self.incident:
            self.incident.project = self.project
        self.masker = masker_for(run.project, definition.privacy_input, definition.privacy_output, run.placeholders)
        self.recorded = list(run.replays.steps.all()) if run.replays else []
        self.masker.reserve("".join(step.text for step in self.recorded))
        as_of = (run.replays.started_at or run.replays.created_at) if run.replays else None
        self.scope = Scope(run.project, definition, run.incident, run.pk, run.kind, run.purpose, as_of)
        self.tools = tools_for(self.scope)
        provider = providers_of(run.project).get(definition.model.provider_id or 0)
        self.gateway = Gateway(provider, definition.model, self.masker) if provider else None
        self.window = definition.model.context_window
        self.refused = 0  # the estimate of the last request that the model found too long
        self.steps = list(run.steps.all()) if run.claims > 1 else []
        self.finding = Finding.objects.filter(run=run).first() if run.claims > 1 else None
        self._saved = len(self.steps)
        self._effects: list[Effect] = []
        self._since = time.monotonic() - run.seconds

    @property
    def seconds_left(self) -> float:
        return self.definition.limits.max_seconds - (time.monotonic() - self._since)

    @property
    def tokens_left(self) -> int:
        return self.run.token_limit - self.run.tokens

    @property
    def evidence(self) -> dict[str, Step]:
        return {step.label: step for step in reversed(self.steps) if step.label}

    def of_kind(self, kind: Step.Kind) -> list[Step]:
        return [step for step in self.steps if step.kind == kind]

    def next_label(self) -> str:
        return f"E{len(self.evidence) + 1}"

    def add(
        self,
        kind: Step.Kind,
        text: str,
        *,
        name: str = "",
        label: str = "",
        effect: Effect | None = None,
        **detail: Any,
    ) -> Step:
        """Text that is not masked yet is masked here. The `effect` commits with the step, except in a dry run."""
        masked = self.masker.inbound(text)
        if counts := self.masker.take_counts():
            detail["masked"] = counts
        step = Step(
            run_id=self.run.pk,
            position=len(self.steps),
            kind=kind,
            label=label,
            name=name[:255],
            text=masked,
            detail=detail,
        )
        self.steps.append(step)
        if effect and not self.run.is_dry:
            self._effects.append(effect)
        return step

    async def save(self, then: Callable[[], Any] | None = None) -> None:
        """Commits the new steps with their effects. `then` runs in the same transaction, to end or pause the run."""
        self.run.seconds, self.run.placeholders = time.monotonic() - self._since, self.masker.state
        steps, effects = self.steps[self._saved :], self._effects
        self._saved, self._effects = len(self.steps), []
        await db.write(self._commit, steps, effects, then)

    def _commit(self, steps: list[Step], effects: list[Effect], then: Callable[[], Any] | None) -> None:
        run = self.run
        if then or effects:
            lock("admission", run.project_id)
        if not rows.update([run], _PROGRESS, status=Run.Status.RUNNING, claims=run.claims):
            raise LeaseLost
        rows.insert(steps)
        made = [item for effect in effects if (item := effect()) is not None]
        rows.insert(
            [
                Output(run_id=run.pk, content_type_id=ContentType.objects.get_for_model(item).pk, object_id=item.pk)
                for item in made
            ]
        )
        if then:
            then()
