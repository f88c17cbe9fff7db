"""Reads a report against what is known of its alert. The sender's start time tells one episode from the next."""

from datetime import datetime, timedelta

from incidents.formats.protocol import AlertIn
from incidents.models import Alert
from policies.routing.models import Policy

STALE_AFTER = timedelta(hours=24)
LONGEST_DISORDER = timedelta(minutes=15)


def is_old_news(report: AlertIn, known: Alert, now: datetime) -> bool:
    """Replicas and retries deliver out of order."""
    if not report.starts_at or not known.starts_at:
        return False
    if report.starts_at != known.starts_at:
        return report.starts_at < known.starts_at
    if not report.firing or not known.resolved_at or known.lapse:
        return False
    # Alertmanager resolves what it stops hearing about, and may then hear of the same episode again.
    repeats = report.goes_stale or report.expires_at
    return not repeats or now - known.resolved_at < LONGEST_DISORDER


def is_repeat(report: AlertIn, known: Alert | None) -> bool:
    """Without a start time a repeat cannot be told from a new occurrence, and is taken for one."""
    return bool(known and known.is_firing and report.starts_at and report.starts_at == known.starts_at)


def expiry(report: AlertIn, known: Alert | None, policy: Policy | None, now: datetime) -> tuple[datetime | None, str]:
    """When the alert ends unless it is repeated, and why."""
    ends: list[tuple[datetime, str]] = []
    if report.expires_at:
        promised = known.expires_at if known and known.lapse == Alert.Lapse.EXPIRED else None
        ends.append((max(report.expires_at, promised or report.expires_at), Alert.Lapse.EXPIRED))
    if report.goes_stale:
        ends.append((now + STALE_AFTER, Alert.Lapse.STALE))
    if policy and policy.quiet_minutes:
        ends.append((now + timedelta(minutes=policy.quiet_minutes), Alert.Lapse.QUIET))
    return min(ends) if ends else (None, "")
