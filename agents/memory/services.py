"""What runs and people do with memories."""

from typing import Any

import re2
from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils import timezone

from agents.definition import Definition
from agents.memory.models import MOST_SERVICES, PARTS, Memory
from agents.memory.search import index
from agents.models import Agent
from incidents.models import Incident
from policies import audit
from policies.base.text import storable
from policies.models import Project

_NUMBERED = re2.compile(r"<(EMAIL|PHONE|ADDRESS|USERNAME|PERSON)_\d+>")


def keep(
    project: Project, definition: Definition, run_id: int, incident: Incident | None, parts: dict[str, Any]
) -> Memory | None:
    """A run's later conclusion replaces its earlier one. Returns the memory if it is new."""
    values = {name: _unnumbered(said) for name, said in parts.items()}
    values |= {
        "agent": Agent.objects.filter(pk=definition.agent_id or 0).first(),  # it may have been deleted meanwhile
        "agent_slug": definition.slug,
        "incident": incident,
        "known_at": timezone.now(),
    }
    memory, is_new = Memory.objects.update_or_create(project=project, run_id=run_id, defaults=values)
    index([memory])
    return memory if is_new else None


def _unnumbered(said: Any) -> Any:
    """In another run the same number would stand for somebody else."""
    return [_unnumbered(one) for one in said] if isinstance(said, list) else _NUMBERED.sub(r"<\1>", storable(said))


@transaction.atomic
def correct(memory: Memory, actor: audit.Actor, **values: Any) -> Memory:
    """Sets any of the conclusion's parts, and `wrong`."""
    memory.refresh_from_db(from_queryset=Memory.objects.select_for_update())
    changed = {name: value for name, value in values.items() if value != getattr(memory, name)}
    services = changed.get("services", [])
    if len(services) > MOST_SERVICES or any(len(service) > 255 for service in services):
        raise ValidationError({"services": f"Name at most {MOST_SERVICES} services, of up to 255 characters each."})
    if not changed:
        return memory
    for name, value in changed.items():
        setattr(memory, name, value)
    if changed.keys() & set(PARTS):
        memory.corrected_by, memory.known_at = str(actor), timezone.now()
        index([memory])
    memory.save()
    audit.record(memory.project_id, actor, "MEMORY_CHANGE", f"memory {memory.pk}", changed=sorted(changed))
    return memory


@transaction.atomic
def delete(memory: Memory, actor: audit.Actor) -> None:
    audit.record(memory.project_id, actor, "MEMORY_CHANGE", f"memory {memory.pk}", deleted=True)
    memory.delete()


def erase_of(agent: Agent) -> None:
    """Call it before the agent is deleted. What an earlier agent of the same slug kept is left alone."""
    Memory.objects.filter(agent=agent).delete()
