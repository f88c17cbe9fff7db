from django.db import transaction

from agents.memory.services import erase_of
from agents.models import Agent
from policies import configuration
from policies.audit import Actor
from runs.endings import wake_queue
from runs.models import Run

_AT_ONCE = 100


def delete_agent(agent: Agent, actor: Actor, *, erase: bool) -> None:
    """Runs under way finish. With `erase`, its memories and its ended runs go too; its usage and notes stay."""
    ended = list(agent.runs.exclude(ended_at=None).values_list("pk", flat=True)) if erase else []
    with transaction.atomic():
        if erase:
            erase_of(agent)
        configuration.delete(agent, actor)
        wake_queue(agent.project_id)
    for at in range(0, len(ended), _AT_ONCE):
        Run.objects.filter(pk__in=ended[at : at + _AT_ONCE]).delete()
