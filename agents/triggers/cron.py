"""Cron lines, read in a project's time zone."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError
from django.core.exceptions import ValidationError
from django.utils import timezone

_FORM = "Give five fields: minute, hour, day of the month, month and day of the week, as in 30 2 * * 1-5."


def next_after(line: str, moment: datetime, zone: str) -> datetime | None:
    # Compared in UTC: in the hour that a clock change repeats, a later time on the wall may have passed already.
    times = (time.astimezone(UTC) for time in CronSim(line, moment.astimezone(ZoneInfo(zone))))
    return next((time for time in times if time > moment), None)


def in_words(line: str) -> str:
    try:
        return f"{CronSim(line, timezone.now()).explain()} ({line})"
    except CronSimError:
        return f"On the schedule {line}"


def validate_cron(line: str) -> None:
    if len(line.split()) != 5 or not line.isascii():
        raise ValidationError(_FORM)
    try:
        due = next_after(line, timezone.now(), "UTC")
    except CronSimError as error:
        raise ValidationError(f"{error}. {_FORM}") from None
    if due is None:
        raise ValidationError("No day ever matches this line.")
