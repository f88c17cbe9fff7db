"""A trigger names its stage by place, so it follows when the policy's stages change."""

from typing import Any

from django.db.models import F
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from agents.triggers.models import Trigger
from policies.routing.models import Stage


@receiver(pre_delete, sender=Stage)
def close_the_gap(instance: Stage, **_: Any) -> None:
    triggers, place = Trigger.objects.filter(policy=instance.policy_id), _place(instance)
    triggers.filter(stage=place).delete()
    triggers.filter(stage__gt=place).update(stage=F("stage") - 1)


@receiver(post_save, sender=Stage)
def leave_an_ordinary_stage(instance: Stage, created: bool, **_: Any) -> None:
    if not created and not instance.analysis:
        Trigger.objects.filter(policy=instance.policy_id, stage=_place(instance)).delete()


def _place(stage: Stage) -> int:
    return Stage.objects.filter(policy=stage.policy_id, pk__lte=stage.pk).count()
