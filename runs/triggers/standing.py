"""What a scheduled run or a patrol is told, whether the clock starts it or a person does."""

from collections.abc import Iterable
from zoneinfo import ZoneInfo

from django.utils import timezone

from agents.tools.open_incident import PATROL, opened_by
from agents.triggers.models import Trigger
from policies.base.prompts import prompt


def standing_trigger(triggers: Iterable[Trigger]) -> Trigger | None:
    """The one that *Run now* stands in for: the first that needs no incident, a timed one for choice."""
    standing = (trigger for trigger in triggers if not trigger.policy_id)
    return min(standing, key=lambda trigger: trigger.when not in Trigger.TIMED, default=None)


def task_of(trigger: Trigger, *, by_hand: bool = False) -> tuple[str, str]:
    """The run's subject and purpose."""
    patrol = trigger.when == Trigger.When.PATROL
    subject = prompt(
        "runs/prompts/standing.txt",
        trigger=trigger,
        by_hand=by_hand,
        now=f"{timezone.now().astimezone(ZoneInfo(trigger.project.time_zone)):%A %Y-%m-%d %H:%M %Z}",
        patrol=patrol,
        reported=opened_by(trigger.agent_id) if patrol else [],
    )
    return subject, PATROL if patrol else ""
