"""Files alerts into incidents, a batch at a time and with the same few queries however large the batch."""

from typing import Any

from django.utils import timezone

from incidents.alerts import episodes, heartbeat
from incidents.alerts.groups import Group, Groups, newest
from incidents.formats.protocol import AlertIn
from incidents.lifecycle import Changes
from incidents.models import Alert, Incident
from incidents.muting.models import mute_for
from incidents.signals import alerts_changed
from incidents.sources.models import Source
from policies.base import rows
from policies.base.cache import per_revision
from policies.base.db import lock
from policies.base.prepared import prepared
from policies.models import Project
from policies.routing.models import Policy

_REPORTED = ("title", "severity", "original_severity", "labels", "annotations", "rule", "link")
_CHANGING = (
    *_REPORTED,
    *("status", "incident", "why", "starts_at", "last_seen", "resolved_at"),
    *("expires_at", "lapse", "muted", "muted_until", "waits_in", "occurrences"),
)


@per_revision
def policies_of(project: Project) -> list[Policy]:
    return list(Policy.objects.filter(project=project, enabled=True))


def group_of(project: Project, source: Source | None, alert: Alert | AlertIn) -> Group | None:
    slug = source.slug if source else ""
    policy = next((one for one in policies_of(project) if one.matches(slug, alert.labels, alert.severity)), None)
    return Group.of(policy, alert) if policy else None


@prepared
def _latest_alerts(fingerprints: Any) -> Any:
    same = Alert.objects.filter(fingerprint__in=fingerprints)
    return Alert.objects.filter(newest(same, "source", "fingerprint")).order_by()


def file_alerts(project: Project, reports: list[tuple[Source, AlertIn]]) -> None:
    lock("incidents", project.pk)
    groups = [group_of(project, source, report) if report.firing else None for source, report in reports]
    filing = Filing(project, _latest_alerts([report.fingerprint for _, report in reports]), groups)
    for (source, report), group in zip(reports, groups, strict=True):
        filing.take(source, report, group)
    filing.save()


class Filing:
    """Gathers changes to `alerts` and to the incidents of `groups`. Hold the project's "incidents" lock."""

    def __init__(self, project: Project, alerts: list[Alert], groups: list[Group | None]) -> None:
        self.project, self.now, self.changes = project, timezone.now(), Changes(project)
        self.alerts = {(alert.source_id, alert.fingerprint): alert for alert in alerts}
        self.groups = Groups(self.changes, list(filter(None, groups)), alerts, self.now)
        self._touched: dict[int, Alert] = {}
        self._news: dict[int, Alert] = {}
        self._ended: list[Alert] = []
        self._absences: list[tuple[Source, AlertIn]] = []

    def take(self, source: Source, report: AlertIn, group: Group | None) -> None:
        known = self.alerts.get((source.pk, report.fingerprint))
        if episodes.is_old_news(report, known, self.now) if known else report.partial:
            return
        if not report.firing:
            # An unknown alert is remembered as resolved, so that its late "firing" opens nothing.
            self.end(source, self._update(known or self._new(source, report), report))
        elif not report.partial:
            self._fire(source, report, known, group)
        if report.acknowledge and known and known.is_firing:
            incident = self.groups.holding(known)
            if incident and incident.status == Incident.Status.OPEN:
                self.changes.acknowledge(incident, f"Acknowledged at the source {source}.")

    def end(self, source: Source | None, alert: Alert, lapse: str = "") -> None:
        if alert.is_firing:
            self._ended.append(alert)
            self._news[id(alert)] = alert
            if source and source.enabled and heartbeat.is_one(alert):
                self._absences.append((source, heartbeat.absence(alert, missing=True)))
        alert.status, alert.resolved_at, alert.lapse = Alert.Status.RESOLVED, alert.resolved_at or self.now, lapse
        alert.expires_at = alert.muted_until = None
        self._touched[id(alert)] = alert

    def place(self, alert: Alert, group: Group | None, *, by_rule: bool = False) -> None:
        """Puts a firing alert into its incident, or says why it has none."""
        mute = None if by_rule else mute_for(self.project, alert.source_id, alert, self.now)
        alert.muted, alert.muted_until, alert.waits_in = by_rule or bool(mute), mute.until if mute else None, None
        self._touched[id(alert)] = alert
        if alert.muted:
            alert.why = mute.why if mute else "A pipeline rule of its source mutes it."
        elif group is None:
            alert.why = "No policy matches it."
        else:
            self._touched |= {id(joined): joined for joined in self.groups.admit(alert, group)}

    def save(self) -> None:
        self.changes.save_incidents()
        new = [alert for alert in self._touched.values() if not alert.pk]
        rows.update([alert for alert in self._touched.values() if alert.pk], _CHANGING)
        rows.insert(new)
        self._resolve_incidents()
        self.changes.save()
        if news := [alert for alert in self._news.values() if not alert.muted and not heartbeat.is_one(alert)]:
            alerts_changed.send(Alert, project=self.project, alerts=news)
        if self._absences:
            file_alerts(self.project, self._absences)

    def _fire(self, source: Source, report: AlertIn, known: Alert | None, group: Group | None) -> None:
        repeat, burning = episodes.is_repeat(report, known), bool(known and known.is_firing)
        worse = bool(known and report.severity < known.severity)
        expiry = episodes.expiry(report, known, group.policy if group else None, self.now)
        muted = report.muted or mute_for(self.project, source.pk, report, self.now) is not None
        held = self.groups.holding(known) if known else None
        joins = self.groups.current(group) if group and not muted else None
        # When a person has resolved its incident, a mere repeat leaves it so until the reopen window has passed.
        stays = held and burning and (not held.is_resolved or (repeat and not worse and (muted or held is joins)))
        alert = known if known and (stays or held is None or held is joins) else self._new(source, report)
        if known and burning and alert is not known:
            self.end(None, known, Alert.Lapse.MOVED)
            del self._news[id(known)]
        self._update(alert, report)
        alert.status, alert.resolved_at, (alert.expires_at, alert.lapse) = Alert.Status.FIRING, None, expiry
        if not burning:
            self._news[id(alert)] = alert
        if held and stays:
            if worse and not muted:
                self.changes.raise_severity(held, report.severity)
        elif heartbeat.is_one(report):
            alert.why, alert.muted = heartbeat.WHY, False
            heartbeat.beat(alert, report, self.now)
            if known and not burning:
                self._absences.append((source, heartbeat.absence(alert, missing=False)))
        else:
            if group and (needed := group.policy.min_occurrences) > 1 and not repeat:
                alert.occurrences = [*alert.occurrences, int(self.now.timestamp())][-needed:]
            self.place(alert, group, by_rule=report.muted)

    def _new(self, source: Source, report: AlertIn) -> Alert:
        self.alerts[source.pk, report.fingerprint] = alert = Alert(
            project_id=self.project.pk,
            source_id=source.pk,
            fingerprint=report.fingerprint,
            first_seen=self.now,
            last_seen=self.now,
            why="It was already resolved when it arrived.",
        )
        return alert

    def _update(self, alert: Alert, report: AlertIn) -> Alert:
        if not report.partial:
            for name in _REPORTED:
                setattr(alert, name, getattr(report, name))
            alert.starts_at = report.starts_at or alert.starts_at
        alert.last_seen, self._touched[id(alert)] = self.now, alert
        return alert

    def _resolve_incidents(self) -> None:
        last = {alert.incident_id: alert for alert in self._ended if alert.incident_id}
        if not last:
            return
        firing = Alert.objects.filter(incident__in=last, status=Alert.Status.FIRING).order_by()
        for pk in sorted(set(last) - set(firing.values_list("incident", flat=True).distinct())):
            if (incident := self.groups.holding(last[pk])) and not incident.is_resolved:
                cause = f"its last alert {last[pk].get_lapse_display()}" if last[pk].lapse else "all of its alerts have"
                self.changes.resolve(incident, f"Resolved: {cause}.")
