"""Counts by calendar month, in the project's time zone."""

from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db.models import Sum

from policies.base import rows
from policies.models import Project
from runs.admission.models import Usage


def month_of(project: Project, moment: datetime) -> date:
    return moment.astimezone(ZoneInfo(project.time_zone)).date().replace(day=1)


def next_month(project: Project, moment: datetime) -> datetime:
    first = (month_of(project, moment) + timedelta(days=31)).replace(day=1)
    return datetime(first.year, first.month, 1, tzinfo=ZoneInfo(project.time_zone))


def count(project: Project, moment: datetime, agent_slug: str, kind: str, **amounts: float) -> None:
    row = Usage(project_id=project.pk, month=month_of(project, moment), agent_slug=agent_slug, kind=kind, **amounts)
    rows.add(row, unique=("project", "month", "agent_slug", "kind"), amounts=tuple(amounts))


def runs_in_month(project: Project, moment: datetime, kind: str) -> int:
    month = Usage.objects.filter(project=project, month=month_of(project, moment), kind=kind)
    return month.aggregate(runs=Sum("runs"))["runs"] or 0
