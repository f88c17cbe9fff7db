"""Prometheus's Watchdog fires for ever. Only its absence is news, and that is filed as an alert like any other."""

from datetime import datetime, timedelta
from itertools import pairwise

from incidents.alerts.episodes import STALE_AFTER
from incidents.formats import values
from incidents.formats.protocol import AlertIn
from incidents.models import Alert

WHY = "It is a heartbeat: only its absence opens an incident."
LEAST_PATIENCE = timedelta(minutes=5)
_BEATS_KEPT = 6
_ECHO_SECONDS = 30  # a replica or a retry, and no beat of its own


def is_one(alert: Alert | AlertIn) -> bool:
    return alert.labels.get("alertname") == "Watchdog" and not alert.muted


def beat(alert: Alert, report: AlertIn, now: datetime) -> None:
    """Alertmanager does not say how often it repeats, so the patience is learnt from the longest recent gap."""
    if not alert.occurrences or now.timestamp() - alert.occurrences[-1] >= _ECHO_SECONDS:
        alert.occurrences = [*alert.occurrences, int(now.timestamp())][-_BEATS_KEPT:]
    if not report.expires_at:
        gap = max((later - earlier for earlier, later in pairwise(alert.occurrences)), default=None)
        patience = STALE_AFTER if gap is None else min(max(timedelta(seconds=2.5 * gap), LEAST_PATIENCE), STALE_AFTER)
        alert.expires_at, alert.lapse = now + patience, Alert.Lapse.EXPIRED


def absence(alert: Alert, *, missing: bool) -> AlertIn:
    return values.alert(
        identity=["absence", alert.fingerprint],
        firing=missing,
        partial=not missing,
        title="Watchdog is missing: alerts may not be reaching Firstwatch",
        labels=alert.labels | {"alertname": "WatchdogMissing", "severity": "critical"},
        level="critical",
        annotations={"description": f"The heartbeat was last seen at {alert.last_seen:%Y-%m-%d %H:%M} UTC."},
    )
