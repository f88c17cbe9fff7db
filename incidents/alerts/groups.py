"""Finds, reopens or opens the incident that an alert belongs in."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Max, Q

from incidents.formats.protocol import AlertIn
from incidents.formats.values import digest
from incidents.lifecycle import Changes
from incidents.models import Alert, Incident
from policies.base.prepared import prepared
from policies.base.text import shorten
from policies.routing.models import Policy, labels_of

SERVICE_LABELS = ("service", "service_name", "app", "deployment", "container", "job")


@dataclass(frozen=True)
class Group:
    policy: Policy
    labels: dict[str, str]
    key: str

    @classmethod
    def of(cls, policy: Policy, alert: Alert | AlertIn) -> "Group":
        labels = labels_of(alert)
        shared = {name: labels[name] for name in policy.group_by if name in labels}
        return cls(policy, shared, digest([policy.pk, shared]))

    @property
    def why(self) -> str:
        shared = ", ".join(f"{name}={value}" for name, value in self.labels.items())
        return shorten(f"The policy {self.policy} groups {f'by {shared}' if shared else 'all alerts'}.", 500)


def newest(found: Any, *keys: str) -> Q:
    return Q(pk__in=found.order_by().values(*keys).annotate(newest=Max("pk")).values("newest"))


@prepared
def _incidents_of(keys: Any) -> Any:
    theirs = Incident.objects.filter(group_key__in=keys)
    # Somebody may have reopened an older incident of a group, which then comes before its newest.
    return theirs.filter(newest(theirs, "group_key") | Q(resolved_at=None)).order_by()


class Groups:
    """The incidents of a batch's groups and alerts, and the alerts that wait for one."""

    def __init__(self, changes: Changes, groups: list[Group], alerts: list[Alert], now: datetime) -> None:
        self.changes, self.now = changes, now
        found = _incidents_of([group.key for group in groups])
        self._by_key = {one.group_key: one for one in sorted(found, key=lambda one: (not one.is_resolved, one.pk))}
        self.by_id: dict[int | None, Incident] = {one.pk: one for one in found}
        if missing := {alert.incident_id for alert in alerts if alert.incident_id} - set(self.by_id):
            self.by_id |= Incident.objects.in_bulk(missing)
        self._waiting: dict[str, dict[int, Alert]] = defaultdict(dict)
        if patient := [group for group in groups if group.policy.min_occurrences > 1]:
            since = now - timedelta(minutes=max(group.policy.occurrence_minutes for group in patient))
            loaded = {alert.pk: alert for alert in alerts}
            for row in Alert.objects.filter(waits_in__in={group.key for group in patient}, last_seen__gte=since):
                alert = loaded.get(row.pk, row)
                self._waiting[alert.waits_in or ""][id(alert)] = alert

    def holding(self, alert: Alert) -> Incident | None:
        return self.by_id.get(alert.incident_id) or alert.incident

    def current(self, group: Group) -> Incident | None:
        """The group's incident, if it is unresolved or within its reopen window."""
        incident = self._by_key.get(group.key)
        window = timedelta(minutes=group.policy.reopen_minutes)
        return None if incident and incident.resolved_at and self.now - incident.resolved_at > window else incident

    def admit(self, alert: Alert, group: Group) -> list[Alert]:
        """Returns the alerts that have joined an incident: none while the policy waits, and then all that waited."""
        joining = [alert]
        if not (incident := self.current(group)):
            if not (joining := self._after_waiting(alert, group)):
                return []
            incident = self._open(alert, group, min(one.severity for one in joining))
        elif incident.is_resolved:
            self.changes.reopen(incident, f"Reopened: {alert.title} is firing.")
        else:
            self.changes.log(incident, f"Alert firing: {alert.title}")
        self.changes.raise_severity(incident, alert.severity)
        for one in joining:
            one.incident, one.why, one.waits_in, one.occurrences = incident, group.why, None, []
        return joining

    def _after_waiting(self, alert: Alert, group: Group) -> list[Alert]:
        policy, waiting = group.policy, self._waiting[group.key]
        waiting[id(alert)], alert.waits_in = alert, group.key
        since = self.now.timestamp() - 60 * policy.occurrence_minutes
        count = sum(at >= since for one in waiting.values() for at in one.occurrences)
        if policy.min_occurrences == 1 or count >= policy.min_occurrences:
            return [one for one in self._waiting.pop(group.key).values() if one.waits_in]
        needed = f"{policy.min_occurrences} occurrences in {policy.occurrence_minutes} minutes"
        alert.why = shorten(f"The policy {policy} waits for {needed}, and has seen {count}.", 500)
        return []

    def _open(self, alert: Alert, group: Group, severity: int) -> Incident:
        service = next((alert.labels[name] for name in SERVICE_LABELS if name in alert.labels), "")
        self._by_key[group.key] = incident = Incident(
            project_id=alert.project_id,
            policy=group.policy,
            group_key=group.key,
            title=alert.title,
            severity=severity,
            service=shorten(service, 255),
            tag=shorten(alert.labels.get("tag", ""), 255),
            opened_at=self.now,
        )
        self.changes.open(incident, f"Opened by the policy {group.policy}.")
        return incident
