"""Housekeeping of runs, a little at a time."""

from datetime import timedelta

from django.db.models import Exists, OuterRef
from django.utils import timezone

from policies.base.clock import every
from policies.models import Project
from runs.admission.models import Spend
from runs.models import Run, Step

AT_ONCE = 50
DRY_RUN_LIFE = timedelta(minutes=45)


@every(300, slow=True)
def purge_dry_runs() -> bool:
    old = Run.objects.filter(kind=Run.Kind.DRY, ended_at__lt=timezone.now() - DRY_RUN_LIFE)
    return bool(Run.objects.filter(pk__in=list(old.values_list("pk", flat=True)[:AT_ONCE])).delete()[0])


@every(3600, slow=True)
def expire_transcripts() -> bool:
    """The run, its finding and the evidence that it cites stay. A graded run keeps everything."""
    deleted = 0
    for project in Project.objects.all():
        old = Run.objects.filter(project=project, ended_at__lt=timezone.now() - timedelta(days=project.transcript_days))
        old = old.filter(Exists(Step.objects.filter(run=OuterRef("pk"))), finding__grade=None)
        deleted += Step.objects.filter(run__in=list(old.values_list("pk", flat=True)[:AT_ONCE])).delete()[0]
    return bool(deleted)


@every(3600, slow=True)
def forget_old_windows() -> None:
    Spend.objects.filter(ends_at__lt=timezone.now() - timedelta(days=7)).delete()
