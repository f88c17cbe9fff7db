from django.db import transaction
from django.utils import timezone

from incidents.notifications.stages import end_hold
from policies.base.clock import every
from policies.base.db import lock
from runs.models import Run
from runs.triggers import analysis, patterns
from runs.triggers.firing import Firing, fire
from runs.triggers.models import TriggerState
from runs.triggers.standing import task_of
from runs.triggers.state import next_firing

AT_ONCE = 20


@every(1)
def fire_timed_triggers() -> bool:
    due = TriggerState.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    states = list(due.select_related("trigger__agent", "trigger__project")[:AT_ONCE])
    for state in states:
        _fire(state)
    return len(states) == AT_ONCE


@transaction.atomic
def _fire(state: TriggerState) -> None:
    trigger, now = state.trigger, timezone.now()
    lock("triggers")
    unclaimed = TriggerState.objects.filter(pk=state.pk, due_at=state.due_at)
    if not unclaimed.update(due_at=next_firing(trigger, now, state.due_at), fired_at=now):
        return
    # A firing that still waits for room stands for this one too.
    waiting = Run.objects.filter(project=trigger.project_id, trigger=trigger).waiting()
    if trigger.agent.enabled and not waiting.exists():
        fire(trigger.project, [Firing(trigger, None, *task_of(trigger))])


@every(0.5)
def end_vain_holds() -> None:
    for incident in analysis.held_in_vain()[:AT_ONCE]:
        end_hold(incident)


@every(2, slow=True)
def learn_stored_patterns() -> bool:
    state = TriggerState.objects.exclude(learn_before=None).select_related("trigger").first()
    if state:
        patterns.learn(state)
    return bool(state)
