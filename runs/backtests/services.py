"""Tries a change of prompt, model or skills on an agent's past runs, and saves it."""

from collections.abc import Sequence
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.utils import timezone
from rest_framework import serializers

from agents.definition import Definition, definitions_of
from agents.models import Agent
from agents.serializers import AgentSerializer
from policies.base.errors import Conflict
from policies.models import Project
from policies.privacy.levels import Level
from runs.admission.admit import why_no_runs
from runs.backtests.models import Backtest, Grade, Replay
from runs.findings.citations import cited_evidence
from runs.models import Run, Step
from runs.services import request

USUAL_RUNS = 5
MOST_RUNS = 20
MOST_CONSIDERED = 500  # of the graded runs, and of the latest


def settings_of(agent: Agent) -> dict[str, Any]:
    """What a backtest can change."""
    return {
        "prompt": agent.prompt,
        "provider": agent.provider.slug if agent.provider else None,
        "model": agent.model,
        "skills": sorted(agent.skills.values_list("slug", flat=True)),
    }


def replayable(agent: Agent) -> QuerySet[Run]:
    """Its answers about incidents that still have their transcripts: the graded first, and then the latest."""
    graded = Grade.objects.filter(project=agent.project_id).order_by("-at").values_list("finding__run", flat=True)
    latest = agent.runs.history().order_by("-created_at").values_list("pk", flat=True)
    runs = Run.objects.history().filter(pk__in=[*graded[:MOST_CONSIDERED], *latest[:MOST_CONSIDERED]])
    runs = runs.filter(agent_slug=agent.slug, finding__by_model=True, incident__isnull=False, ended_at__isnull=False)
    runs = runs.filter(Exists(Step.objects.filter(run=OuterRef("pk")))).select_related("incident", "finding__grade")
    if agent.privacy_input != Level.UNPROTECTED:  # a replay sends the transcript as it was recorded
        runs = runs.exclude(definition__privacy_input=Level.UNPROTECTED.value)
    return runs.order_by(F("finding__grade__at").desc(nulls_last=True), "-pk")


def start(agent: Agent, user: User, change: dict[str, Any], runs: Sequence[Run] = ()) -> Backtest:
    """`change` has any of the keys of `settings_of`."""
    if agent.built_in:
        raise Conflict("A built-in agent cannot be changed, so there is nothing to try.")
    originals = _originals(agent, runs)
    before, (after, definition) = settings_of(agent), _tried(agent, user, change)
    if reason := why_no_runs(agent.project) or definition.problem:
        raise Conflict(reason)
    backtest = Backtest.objects.create(project=agent.project, agent=agent, before=before, after=after, started_by=user)
    for original in originals:
        _replay(backtest, original, user, definition)
    return backtest


@transaction.atomic
def save_change(backtest: Backtest, user: User) -> None:
    agent = Agent.objects.select_for_update(no_key=True).get(pk=backtest.agent_id)
    backtest.refresh_from_db()
    if backtest.saved_at or not backtest.change:
        raise Conflict("The change is saved already." if backtest.saved_at else "This backtest changed nothing.")
    now = settings_of(agent)
    if edited := [name for name, tried in backtest.change.items() if now[name] not in (backtest.before[name], tried)]:
        raise Conflict(f"Saving would overwrite a later edit of the agent's {' and '.join(edited)}. Try it again.")
    _change(agent, user, backtest.change)
    backtest.saved_at = timezone.now()
    backtest.save(update_fields=["saved_at"])


def keep(run: Run) -> None:
    """Copies what a replay gave, once it has ended."""
    steps = Step.objects.filter(run=run)
    evidence = {step.label: step for step in steps.exclude(label="").order_by("-position")}
    Replay.objects.filter(run=run).update(
        **{name: getattr(run, name) for name in ("status", "reason", "answer", "turns", "tokens")},
        evidence=cited_evidence(run.answer, evidence),
        not_recorded=steps.filter(detail__has_key="not_recorded").count(),
    )


def _originals(agent: Agent, runs: Sequence[Run]) -> list[Run]:
    ids = {run.pk for run in runs}
    if len(ids) > MOST_RUNS:
        raise ValidationError({"runs": f"A backtest replays at most {MOST_RUNS} runs."})
    found = list(replayable(agent).filter(pk__in=ids) if ids else replayable(agent)[:USUAL_RUNS])
    if missing := ids - {run.pk for run in found}:
        why = "It must be this agent's answer about an incident, with a transcript that it may still send."
        raise ValidationError({"runs": f"Run {min(missing)} cannot be replayed. {why}"})
    if not found:
        raise Conflict("The agent has no past answer to replay. Run it on an incident first.")
    return found


def _tried(agent: Agent, user: User, change: dict[str, Any]) -> tuple[dict[str, Any], Definition]:
    """Makes the change and takes it back, so that it meets every check that saving it will."""
    with transaction.atomic():
        changed = Agent.objects.get(pk=agent.pk)
        _change(changed, user, change)
        definition = definitions_of(Project.objects.get(pk=agent.project_id))[agent.pk]
        after = settings_of(changed)
        transaction.set_rollback(True)
    # The replays come all at once, and should wait for each other.
    limits = definition.limits.model_copy(update={"when_full": Agent.WhenFull.QUEUE.value})
    return after, definition.model_copy(update={"limits": limits})


def _change(agent: Agent, user: User, change: dict[str, Any]) -> None:
    data = dict(change)
    if "skills" in data:
        data["tools"] = {"skills": data.pop("skills")}
    serializer = AgentSerializer(agent, data, partial=True, context={"project": agent.project, "actor": user})
    try:
        serializer.is_valid(raise_exception=True)
        serializer.save()
    except serializers.ValidationError as error:
        raise ValidationError(_messages(error.detail)) from None


def _messages(detail: Any) -> list[str]:
    if isinstance(detail, dict | list):
        return [
            text for inner in (detail.values() if isinstance(detail, dict) else detail) for text in _messages(inner)
        ]
    return [str(detail)]


@transaction.atomic
def _replay(backtest: Backtest, original: Run, user: User, definition: Definition) -> None:
    task: dict[str, Any] = {"incident": original.incident, "purpose": original.purpose, "replays": original}
    run = request(backtest.project, user, definition=definition, agent=backtest.agent, kind=Run.Kind.DRY, **task)
    Replay.objects.create(backtest=backtest, original=original, run=run)
    if not run.is_live:
        keep(run)
