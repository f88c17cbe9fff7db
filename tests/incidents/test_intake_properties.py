import json
import random

from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from incidents.formats.protocol import formats
from incidents.models import Alert, Incident
from tests.support.senders import TOKEN, alertmanager_body

ODD = [None, True, 0, -1, 1e999, 10**40, [], [[]], {}, {"": {}}]
ODD += ["", "\0\ud83d", "²", "x" * 300, "0001-01-01T00:00:00+14:00"]
JSON = st.recursive(
    st.sampled_from(ODD) | st.floats() | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=6,
)
# What each format looks at beyond its sample.
EXTRA = "labels annotations startsAt endsAt time value tags scopes date payload Message Type message Trigger"


def damaged(value, replacement, chance):
    """The value with one of its parts replaced, or added to."""
    keys = list(value) if isinstance(value, dict) else list(range(len(value))) if isinstance(value, list) else []
    if not keys or chance.random() < 0.1:
        return replacement
    copy = value.copy()
    if isinstance(value, dict) and chance.random() < 0.25:
        copy[chance.choice(EXTRA.split())] = replacement
    else:
        key = chance.choice(keys)
        copy[key] = damaged(value[key], replacement, chance)
    return copy


def test_no_json_makes_any_format_fail(shop, caplog):
    shop.apply(sources=[{"slug": name, "format": name, "token": TOKEN} for name in formats()])

    @settings(max_examples=30)
    @given(JSON, st.integers())
    def check(value, seed):
        for name, format in formats().items():
            body = json.dumps(damaged(format.sample, value, random.Random(f"{seed} {name}")))
            assert shop.post(name, body).status_code in (200, 202, 400), (name, body)

    check()
    assert "failed with" not in caplog.text  # each refusal was a considered one, with its cause


def episodes(source, name, minute, firing):
    """A message about the episode that starts at `minute`, and ends a minute later."""
    start, now = (1_700_000_000 + 60 * at for at in (minute, minute + (not firing)))
    if source == "prom":
        return alertmanager_body(
            {"labels": {"alertname": name}, "startsAt": start}, status="firing" if firing else "resolved"
        )
    if source == "datadog":
        return {"title": name, "alert_transition": "Triggered" if firing else "Recovered", "date": f"{now}000"}
    if source == "cloudwatch":
        return {"AlarmName": name, "NewStateValue": "ALARM" if firing else "OK", "StateChangeTime": now}
    return {"title": name, "status": "firing" if firing else "resolved", "time": now}


def test_redelivery_and_disorder_end_in_the_same_state(shop):
    shop.apply(sources=[{"slug": name, "format": name, "token": TOKEN} for name in ("datadog", "cloudwatch")])
    history = [("Over", 0, True), ("Over", 0, False), ("Back", 0, True), ("Back", 0, False), ("Back", 5, True)]

    @settings(max_examples=24)
    @given(st.sampled_from(["prom", "events", "datadog", "cloudwatch"]), st.permutations(history * 2))
    def check(source, order):
        with transaction.atomic():
            for step in order:
                assert shop.post(source, episodes(source, *step)).json()["accepted"] == 1
            assert sorted(Alert.objects.values_list("title", "status")) == [("Back", "firing"), ("Over", "resolved")]
            assert [incident.title for incident in Incident.objects.filter(resolved_at=None)] == ["Back"]
            assert Incident.objects.count() <= 2
            transaction.set_rollback(True)

    check()
