"""What a scheduled run or a patrol is told, whether the clock starts it or a person does."""

from zoneinfo import ZoneInfo

from django.utils import timezone

from agents.tools.open_incident import PATROL, opened_by
from agents.triggers.models import Trigger
from policies.base.prompts import prompt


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
