"""What people do with runs."""

from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from agents.definition import Definition
from agents.models import Agent
from incidents.models import Incident
from policies.base.db import lock
from policies.base.errors import Conflict
from policies.models import Project
from runs import endings
from runs.admission.admit import admit
from runs.models import Run
from runs.triggers.standing import standing_trigger, task_of
from runs.workers import doorbell


def run_agent(agent: Agent, user: User, incident: Incident | None, *, dry: bool = False) -> Run:
    """Starts an agent by hand. With no incident, it does what its trigger would. The run may come back skipped."""
    subject, purpose = "", ""
    if incident is None:
        if not (standing := standing_trigger(agent.triggers.all())):
            raise ValidationError({"incident": "Choose an incident for this agent to look into."})
        subject, purpose = task_of(standing, by_hand=True)
    kind = Run.Kind.DRY if dry else Run.Kind.AGENT
    task: dict[str, Any] = {"incident": incident, "subject": subject, "purpose": purpose}
    return request(agent.project, user, agent=agent, agent_slug=agent.slug, kind=kind, **task)


@transaction.atomic
def request(project: Project, user: User, *, definition: Definition | None = None, **values: Any) -> Run:
    """Any run that a person asks for. A `definition` stands in for a saved agent's."""
    lock("admission", project.pk)
    project = Project.objects.select_related("plan").get(pk=project.pk)
    run = Run(project=project, started_by=user, cause=f"Started by {user}", due_at=timezone.now(), **values)
    if definition:
        run.definition, run.agent_slug = definition.model_dump(), definition.slug
    if run.incident:
        run.severity = run.incident.severity
    run.save()
    admit(project, [run])
    doorbell.ring()
    return run


@transaction.atomic
def cancel(run: Run, user: User) -> None:
    """Takes effect at once: the runner's next write is refused, and it drops the call that it has under way."""
    lock("admission", run.project_id)
    run.refresh_from_db(from_queryset=Run.objects.select_for_update())
    if not run.is_live:
        raise Conflict(
            f"The run is {run.get_status_display().lower()}, and only a queued or running one can be cancelled."
        )
    endings.end(run, Run.Status.CANCELLED, f"Cancelled by {user}.")
