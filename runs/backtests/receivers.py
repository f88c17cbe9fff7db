from typing import Any

from django.dispatch import receiver

from runs.backtests.services import keep
from runs.models import Run
from runs.signals import run_ended


@receiver(run_ended)
def keep_replay(run: Run, **_: Any) -> None:
    if run.replays_id:
        keep(run)
