"""Files alerts into incidents, a batch at a time and with the same few queries however large the batch."""

from datetime import timedelta
from typing import Any

from django.db.models import Max
from django.utils import timezone

from incidents.formats.protocol import AlertIn
from incidents.formats.values import digest
from incidents.lifecycle import Changes
from incidents.models import Alert, Incident
from incidents.sources.models import Source
from policies.base import rows
from policies.base.cache import per_revision
from policies.base.db import lock
from policies.base.text import shorten
from policies.models import Project
from policies.routing.models import Policy

SERVICE_LABELS = ("service", "service_name", "app", "deployment", "container", "job")
_REPORTED = ("title", "severity", "original_severity", "labels", "annotations", "rule", "link")
_CHANGING = (*_REPORTED, "status", "incident", "why", "starts_at", "last_seen", "resolved_at")


@per_revision
def policies_of(project: Project) -> list[Policy]:
    return list(Policy.objects.filter(project=project, enabled=True))


def file_alerts(project: Project, reports: list[tuple[Source, AlertIn]]) -> None:
    lock("incidents", project.pk)
    _Filing(project, reports).file()


class _Filing:
    def __init__(self, project: Project, reports: list[tuple[Source, AlertIn]]) -> None:
        self.project, self.now = project, timezone.now()
        self.reports = [(source, report, *self._route(source, report)) for source, report in reports]
        self.changes = Changes(project)
        self.touched: dict[int, Alert] = {}
        alerts = Alert.objects.filter(fingerprint__in={report.fingerprint for _, report in reports})
        self.alerts = {
            (alert.source_id, alert.fingerprint): alert for alert in _latest(alerts, "source", "fingerprint")
        }
        incidents = Incident.objects.filter(group_key__in={key for *_, key in self.reports})
        self.incidents = {incident.group_key: incident for incident in _latest(incidents, "group_key")}

    def file(self) -> None:
        ended = []
        for source, report, policy, key in self.reports:
            known = self.alerts.get((source.pk, report.fingerprint))
            if known and _is_old_news(report, known):
                continue
            if report.firing:
                self._fire(source, report, known, policy, key)
            elif alert := self._resolve(source, report, known):
                ended.append(alert)
        self.changes.save_incidents()
        new = [alert for alert in self.touched.values() if not alert.pk]
        rows.update([alert for alert in self.touched.values() if alert.pk], _CHANGING)
        rows.insert(new)
        self._resolve_quiet_incidents({alert.incident_id for alert in ended if alert.incident_id})
        self.changes.save()

    def _route(self, source: Source, report: AlertIn) -> tuple[Policy | None, str]:
        for policy in policies_of(self.project):
            if policy.matches(source.slug, report.labels, report.severity):
                return policy, digest([policy.pk, _grouping(policy, report)])
        return None, ""

    def _fire(self, source: Source, report: AlertIn, known: Alert | None, policy: Policy | None, key: str) -> None:
        if known and known.is_firing and (known.incident_id or known.incident or not policy):
            worse = report.severity < known.severity
            self._report(known, report)
            if worse and (held := self.incidents.get(key)) and held.pk == known.incident_id:
                self.changes.raise_severity(held, report.severity)
            return
        incident = self._incident(policy, key, report) if policy else None
        same_row = known and (known.incident_id is None or (incident and known.incident_id == incident.pk))
        alert = known if known and same_row else self._new(source, report)
        alert.status, alert.resolved_at, alert.incident = Alert.Status.FIRING, None, incident
        alert.why = _why(policy, report)
        self._report(alert, report)

    def _incident(self, policy: Policy, key: str, report: AlertIn) -> Incident:
        incident = self.incidents.get(key)
        if incident and incident.resolved_at:
            if self.now - incident.resolved_at > timedelta(minutes=policy.reopen_minutes):
                incident = None
            else:
                self.changes.reopen(incident, f"Reopened: {report.title} is firing.")
        elif incident:
            self.changes.log(incident, f"Alert firing: {report.title}")
        if incident:
            self.changes.raise_severity(incident, report.severity)
            return incident
        service = next((report.labels[name] for name in SERVICE_LABELS if name in report.labels), "")
        self.incidents[key] = incident = Incident(
            project_id=self.project.pk,
            policy=policy,
            group_key=key,
            title=report.title,
            severity=report.severity,
            service=shorten(service, 255),
            tag=shorten(report.labels.get("tag", ""), 255),
            opened_at=self.now,
        )
        self.changes.open(incident, f"Opened by the policy {policy}.")
        return incident

    def _resolve(self, source: Source, report: AlertIn, known: Alert | None) -> Alert | None:
        """An unknown alert is remembered as resolved, so that its late "firing" opens nothing."""
        alert = known or self._new(source, report)
        was_firing = alert.is_firing
        self._report(alert, report)
        alert.status, alert.resolved_at = Alert.Status.RESOLVED, alert.resolved_at or self.now
        return alert if was_firing else None

    def _new(self, source: Source, report: AlertIn) -> Alert:
        alert = Alert(
            project_id=self.project.pk,
            source_id=source.pk,
            fingerprint=report.fingerprint,
            first_seen=self.now,
            why="It was already resolved when it arrived.",
        )
        self.alerts[source.pk, report.fingerprint] = alert
        return alert

    def _report(self, alert: Alert, report: AlertIn) -> None:
        for name in _REPORTED:
            setattr(alert, name, getattr(report, name))
        alert.starts_at, alert.last_seen = report.starts_at or alert.starts_at, self.now
        self.touched[id(alert)] = alert

    def _resolve_quiet_incidents(self, ids: set[int]) -> None:
        if not ids:
            return
        burning = Alert.objects.filter(incident__in=ids, status=Alert.Status.FIRING).values("incident")
        held = {incident.pk: incident for incident in self.incidents.values()}
        for incident in Incident.objects.filter(pk__in=ids, resolved_at=None).exclude(pk__in=burning):
            self.changes.resolve(held.get(incident.pk, incident), "Resolved: all of its alerts have.")


def _latest(found: Any, *keys: str) -> Any:
    newest = found.order_by().values(*keys).annotate(newest=Max("pk")).values("newest")
    return found.model.objects.filter(pk__in=newest).order_by()


def _is_old_news(report: AlertIn, known: Alert) -> bool:
    """Replicas and retries deliver out of order. The sender's start time tells one episode from the next."""
    if not report.starts_at or not known.starts_at:
        return False
    if report.firing and not known.is_firing:
        return report.starts_at <= known.starts_at
    return report.starts_at < known.starts_at


def _grouping(policy: Policy, report: AlertIn) -> dict[str, str]:
    """An alert with no `alertname` label goes by its title."""
    labels = {"alertname": report.title} | report.labels
    return {name: labels[name] for name in policy.group_by if name in labels}


def _why(policy: Policy | None, report: AlertIn) -> str:
    if not policy:
        return "No policy matches it."
    shared = ", ".join(f"{name}={value}" for name, value in _grouping(policy, report).items())
    return shorten(
        f"The policy {policy} groups by {shared}." if shared else f"The policy {policy} groups all alerts.", 500
    )
