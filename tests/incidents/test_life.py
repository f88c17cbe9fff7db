"""What becomes of alerts and incidents as time passes."""

from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from incidents.formats import values
from incidents.intake.grouping import file_alerts
from incidents.models import Alert, Incident
from incidents.retention import jobs as retention
from incidents.sources.models import Event, Source
from tests.support.passing import passing_time

wait = pytest.fixture(passing_time, name="wait")
MINUTE, HOUR, DAY = 60, 3600, 86400


def report(name="A", episode=0, firing=True, labels=None, **flags):
    labels = {"alertname": name, **(labels or {})}
    starts_at = None if episode is None else datetime(2026, 1, 1, 10, episode, tzinfo=UTC)
    return values.alert(identity=labels, firing=firing, title=name, labels=labels, starts_at=starts_at, **flags)


def send(*reports):
    source = Source.objects.select_related("project").get(slug="prom")
    file_alerts(source.project, [(source, one) for one in reports])


def statuses():
    return list(Incident.objects.order_by("pk").values_list("status", flat=True))


def test_a_policy_waits_for_occurrences_and_a_repeat_or_an_old_one_does_not_count(shop, wait):
    shop.apply(policies=[{"slug": "everything", "min_occurrences": 3, "occurrence_minutes": 10}])
    send(report())
    wait(11 * MINUTE)
    send(report(episode=1), report(episode=1))
    send(report(labels={"pod": "2"}), report(episode=1))
    assert statuses() == [] and "has seen 2" in shop.page("alerts/")
    send(report(episode=2))
    assert Incident.objects.get().alerts.count() == 2


def test_an_incident_resolves_after_its_quiet_period(shop, wait):
    shop.apply(policies=[{"slug": "everything", "quiet_minutes": 10}])
    for _ in range(2):
        incident = shop.alert()
        wait(9 * MINUTE)
    assert statuses() == ["open"]
    wait(MINUTE)
    assert statuses() == ["resolved"] and "stayed quiet" in incident.timeline.last().text


def test_a_stale_alert_lets_its_incident_go_and_its_next_repeat_brings_it_back(shop, wait):
    send(report(goes_stale=True), report("NeverRepeats"))
    wait(DAY - 1)
    assert statuses() == ["open", "open"]
    wait(1)
    assert statuses() == ["resolved", "open"] and "Stale" in shop.page("alerts/?show=all")
    send(report(goes_stale=True))
    assert statuses() == ["open", "open"]


def test_an_alert_from_prometheus_ends_at_the_latest_time_that_it_was_given(shop, wait):
    now = timezone.now()
    send(*(report(expires_at=now + timedelta(minutes=minutes)) for minutes in (4, 6, 5)))
    wait(5.5 * MINUTE)
    assert statuses() == ["open"]
    wait(MINUTE)
    assert statuses() == ["resolved"]


def test_a_late_firing_opens_nothing_but_an_episode_that_goes_on_is_believed(shop, wait):
    send(report(firing=False, goes_stale=True), report(goes_stale=True))
    assert statuses() == []
    wait(HOUR)
    send(report(goes_stale=True))
    assert statuses() == ["open"]


def test_a_sender_acknowledges_and_resolves_by_key_alone(shop):
    bare = {"identity": {"alertname": "A"}, "title": "", "labels": {}, "partial": True}
    acknowledge, resolve = values.alert(firing=True, acknowledge=True, **bare), values.alert(firing=False, **bare)
    send(acknowledge, resolve)
    assert not Alert.objects.exists()
    send(report(episode=None), acknowledge)
    assert statuses() == ["acknowledged"]
    send(resolve, acknowledge)
    assert (statuses(), Alert.objects.get().title) == (["resolved"], "A")


def test_a_muted_alert_is_listed_and_opens_its_incident_when_the_mute_ends(shop, wait):
    for name, hours in [("~Disk.*", 1), ("Cpu", 5)]:
        until = timezone.now() + timedelta(hours=hours)
        mute = shop.api("post", "mutes/", {"labels": {"alertname": name}, "until": until}, "contributor").json()
    send(report("DiskFull"), report("DiskSlow"), report("DiskSlow", firing=False), report("Cpu"))
    send(report("ByRule", muted=True))
    assert statuses() == [] and "Muted by shop-contributor" in shop.page("alerts/?show=muted")
    wait(HOUR)
    assert [incident.title for incident in Incident.objects.all()] == ["DiskFull"]
    shop.submit(f"alerts/mutes/{mute['id']}/end/", role="contributor")
    wait()
    assert [incident.title for incident in Incident.objects.all()] == ["Cpu", "DiskFull"]
    assert "in the future" in shop.api("post", "mutes/", {"labels": {"a": "b"}, "until": timezone.now()}).text


def test_muting_from_an_incident_acknowledges_it_and_keeps_it_from_coming_back(shop):
    shop.apply({"time_zone": "Asia/Tokyo"})
    incident = shop.alert()
    assert "alertname: CheckoutDown" in shop.page(f"incidents/{incident.pk}/mute/", "contributor")
    until = timezone.now().replace(second=0, microsecond=0) + timedelta(hours=1)
    form = {"labels": "alertname: CheckoutDown", "until": f"{until + timedelta(hours=9):%Y-%m-%dT%H:%M}"}
    assert "has muted its alerts" in shop.submit(f"incidents/{incident.pk}/mute/", form, "contributor").text
    assert (statuses(), shop.project.mute_set.get().until) == (["acknowledged"], until)
    shop.alert(status="resolved")
    shop.alert()
    assert statuses() == ["resolved"]


def test_only_the_absence_of_a_watchdog_opens_an_incident_and_its_return_resolves_it(shop, wait):
    beat = report("Watchdog", goes_stale=True)
    for _ in range(3):
        send(beat, beat)
        wait(HOUR)
    wait(HOUR)
    assert statuses() == []
    wait(HOUR)
    (incident,) = shop.listed("incidents/")
    assert incident["title"].startswith("Watchdog is missing") and incident["severity"] == "critical"
    send(beat)
    assert statuses() == ["resolved"]
    send(report("Watchdog", firing=False))
    assert statuses() == ["open"]


def test_an_alert_that_outlasts_a_persons_resolve_comes_back_after_the_reopen_window(shop, wait):
    send(report())
    first = Incident.objects.get()
    shop.api("post", f"incidents/{first.pk}/resolve/")
    send(report())
    assert statuses() == ["resolved"]
    send(report(episode=1))
    assert statuses() == ["open"]
    shop.api("post", f"incidents/{first.pk}/resolve/")
    wait(31 * MINUTE)
    send(report(episode=1))
    assert statuses() == ["resolved", "open"] and len(shop.listed("alerts/?status=firing")) == 1


def test_a_group_never_has_two_open_incidents(shop, wait):
    older = shop.alert()
    shop.alert(status="resolved")
    wait(HOUR)
    newer = shop.alert()
    refusal = shop.api("post", f"incidents/{older.pk}/reopen/")
    assert refusal.status_code == 409 and f"#{newer.pk}" in refusal.text
    shop.alert(status="resolved")
    shop.api("post", f"incidents/{older.pk}/reopen/")
    shop.alert()
    assert statuses() == ["open", "resolved"]


REPORTS = st.tuples(st.sampled_from("AB"), st.sampled_from("12"), st.integers(0, 2), st.booleans())


@settings(max_examples=30)
@given(st.lists(st.lists(REPORTS, min_size=1, max_size=5), max_size=4))
def test_however_reports_are_repeated_ordered_and_batched_the_latest_episode_decides(shop, batches):
    everything = {one for batch in batches for one in batch}
    firing = {
        (name, pod)
        for name, pod, episode, _ in everything
        if all(fires or at < episode for *alert, at, fires in everything if alert == [name, pod])
    }
    with transaction.atomic():
        for batch in batches + batches[::-1]:
            send(*(report(name, episode, fires, {"pod": pod}) for name, pod, episode, fires in batch))
        alerts = [(alert.title, alert.labels["pod"]) for alert in Alert.objects.filter(status="firing")]
        unresolved = sorted(Incident.objects.filter(resolved_at=None).values_list("title", flat=True))
        transaction.set_rollback(True)
    assert (sorted(alerts), unresolved) == (sorted(firing), sorted({name for name, _ in firing}))


def test_a_large_batch_takes_no_more_queries_than_a_small_one(shop):
    shop.apply(rosters=[{"slug": "ops"}], policies=[{"slug": "everything", "stages": [{"roster": "ops"}]}])
    counts = []
    for size in (1, 2, 100):
        with CaptureQueriesContext(connection) as queries:
            for firing in (True, False):
                send(*(report(f"{size}-{n}", firing=firing) for n in range(size)))
        counts.append(len(queries))
    assert counts[1] == counts[2] <= 22


def test_retention_deletes_in_small_steps_and_leaves_incidents_and_their_timelines(shop, wait, monkeypatch):
    def steps():
        return sum(1 for _ in iter(retention.delete_a_step, False))

    monkeypatch.setattr(retention, "EVENTS_AT_ONCE", 10)
    shop.logs(*["old"] * 25)
    shop.post("events", {"kind": "change", "service": "checkout", "title": "Deploy"})
    send(report("Burning"), report("Over"), report("Over", firing=False))
    wait(7 * DAY + 1)
    shop.logs("new")
    assert steps() == 3 and sorted(Event.objects.values_list("text", flat=True)) == ["Deploy", "new"]
    wait(83 * DAY)
    steps()
    assert not Event.objects.exists() and Alert.objects.get().title == "Burning"
    assert "Opened by the policy" in shop.page(f"incidents/{Incident.objects.get(title='Over').pk}/")
