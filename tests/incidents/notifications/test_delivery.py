import base64
import hmac
import json
import socket
from unittest import mock

import pytest
from django.contrib.auth.models import User

from incidents.notifications import deliveries, outbox, stages
from incidents.notifications.jobs import ping_dead_mans_switch
from policies.channels import webhook
from policies.channels.models import apprise_services
from policies.outbound import Refused
from tests.support.receivers import SECRET
from tests.support.senders import alertmanager_body
from tests.support.workers import run_async

HOOK, CHAT = {"channel": "hook"}, {"channel": "chat"}


def test_a_webhook_is_signed_and_retried_with_the_same_key_and_home_warns_meanwhile(shop, staged, receiver, wait):
    assert "everything tells nobody" in shop.page("")
    staged(HOOK)
    receiver.statuses = [503, 429]
    incident = shop.alert()
    wait()
    home = shop.page("", "viewer")
    assert "The channel hook is failing. The webhook answered 503." in home and "tells nobody" not in home
    wait(5)
    wait(15)
    assert len(receiver.requests) == 3 and len({message["key"] for message in receiver.got()}) == 1
    headers, body = receiver.requests[-1]["headers"], receiver.requests[-1]["body"]
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + body
    assert base64.b64decode(headers["webhook-signature"][3:]) == hmac.digest(SECRET.encode(), signed, "sha256")
    assert [entry.text for entry in incident.timeline.all()][1:] == [
        "Could not send the page to the channel hook. The webhook answered 503. It will be tried again.",
        "Sent the page to the channel hook, at attempt 3.",
    ]
    assert "is failing" not in shop.page("")


def test_delivery_is_given_up_at_once_when_refused_and_otherwise_after_ten_attempts(shop, staged, receiver, wait):
    staged(HOOK)
    receiver.statuses = [401] + [500] * 20
    shop.alert("Refused")
    wait()
    shop.alert("Broken")
    for _ in range(11):
        wait(1800)
    assert [(one["status"], one["attempts"]) for one in shop.listed("deliveries/")] == [("failed", 10), ("failed", 1)]


def test_a_webhook_that_hangs_holds_up_no_other(shop, staged, receiver, wait, monkeypatch):
    monkeypatch.setattr(webhook, "SECONDS", 1.5)
    staged({"channel": "hang"}, HOOK, channels=[receiver.webhook("hang")])
    shop.alert()
    wait()
    first, second = shop.project.entry_set.values_list("text", flat=True)[1:]
    assert first == "Sent the page to the channel hook." and "did not answer within" in second


def test_what_a_dead_worker_had_claimed_is_sent_after_its_lease(shop, staged, receiver, wait):
    staged(HOOK)
    shop.alert()
    stages.advance(shop.project.pk)
    (route,) = deliveries.routes_due()
    assert len(deliveries.claim(route, 8)) == 1 and deliveries.claim(route, 8) == []
    wait(44)
    assert receiver.got() == []
    wait(1)
    wait(5)
    assert len(receiver.got()) == 1


def test_sending_twice_with_one_key_tells_each_recipient_once(shop, staged, receiver, wait, mailoutbox):
    staged()
    User.objects.filter(username="shop-editor").update(email="editor@example.com")
    to = {"channel": shop.project.channel_set.get(), "users": [shop.user("editor"), shop.user("admin")]}
    for _ in range(2):
        outbox.send(shop.project, key="k", title="Approve?", text="![x](https://evil.example/x)", link="/p/shop/", **to)
        wait()
    (message,), (mail,) = receiver.got(), mailoutbox
    assert (mail.to, message["link"]) == (["editor@example.com"], "http://127.0.0.1:8000/p/shop/")
    assert "https://evil" not in message["text"] + mail.body and "](" not in message["text"]


def test_in_a_storm_chat_gets_a_digest_worst_first_and_a_paging_channel_gets_all(shop, staged, receiver, wait):
    staged(HOOK, CHAT, channels=[receiver.apprise("json")])
    shop.post("prom", alertmanager_body(*[{"alertname": f"Minor{n}", "severity": "low"} for n in range(30)]))
    wait()
    worst = shop.alert("Worst", severity="critical")
    wait(59)
    assert (len(receiver.got()), len(receiver.got("chat"))) == (31, 10)
    wait(1)
    (digest,) = receiver.got("chat")[10:]
    assert digest["title"] == "21 more messages from shop"
    assert digest["message"].splitlines()[2].endswith(f"Worst http://127.0.0.1:8000{worst.get_absolute_url()}")
    assert worst.timeline.last().text == "Sent the page to the channel chat in a digest."
    shop.alert("Worst", severity="critical", status="resolved")
    wait()
    assert receiver.got("chat")[-1]["title"].startswith("[Resolved]")


def test_alert_text_stays_text_and_loses_its_cards_and_credentials(shop, staged, receiver, wait, mailoutbox):
    staged(HOOK | {"roster": "ops"}, CHAT, channels=[receiver.apprise("mmost")])
    key, card = "AKIA" + "IOSFODNN7QWERTY2", "4111 1111 " + "1111 1111"
    attack = "<!channel> @all [pay](https://evil.example) **now** =?utf-8?q?=0ABcc:x?="
    annotations = {"summary": f"{attack}\r\nBcc: x@evil.example", "description": f"key {key} and card {card}"}
    shop.post("prom", alertmanager_body({"labels": {"alertname": "A"}, "annotations": annotations}))
    wait()
    (chat,), mail = receiver.got("chat"), mailoutbox[0].message()
    assert not any(acts in chat["text"] for acts in ("<!", "@all", "](", "https://evil", "**now"))
    assert "http://127.0.0.1:8000/p/shop/incidents/" in chat["text"]
    assert mail["Bcc"] is None and "=?" not in mailoutbox[0].subject
    for sent in (chat["text"], receiver.got()[0]["text"], mailoutbox[0].body):
        assert key not in sent and card not in sent and "and card" in sent


def test_pagerduty_gets_one_alert_for_an_incident_then_its_resolve_and_no_note(shop, staged, wait):
    staged({"channel": "pager"}, channels=[{"slug": "pager", "url": "pagerduty://routing@api"}])
    with mock.patch("requests.post", return_value=mock.Mock(status_code=202)) as post:
        incident = shop.alert(severity="critical")
        wait()
        stages.enrich(incident, "It is the disk.")
        shop.alert(severity="critical", status="resolved")
        wait()
    trigger, resolve = [json.loads(call.kwargs["data"]) for call in post.call_args_list]
    assert (trigger["event_action"], trigger["payload"]["severity"]) == ("trigger", "critical")
    assert (resolve["event_action"], resolve["dedup_key"]) == ("resolve", trigger["dedup_key"])


def test_a_channel_cannot_reach_into_this_machine(shop):
    local = (
        "exec:///bin/true",
        "file:///tmp/x",
        "dbus://",
        "syslog://",
        "cups://localhost/p",
        "mailto://u:p@h.example",
    )
    for url in (*local, "nonsense"):
        assert "url" in shop.api("post", "channels/", {"slug": "c", "url": url}).json(), url
    assert (
        "secret" in shop.api("post", "channels/", {"slug": "c", "kind": "webhook", "url": "https://h.example"}).json()
    )
    assert shop.listed("channels/") == []


def test_the_guard_sees_the_address_that_apprise_dials(shop, staged, receiver):
    """The guard is made to refuse the test's own receiver, so a fault here could dial nothing else."""
    staged(channels=[receiver.apprise("json")])
    apprise_services()
    with mock.patch("policies.outbound.check_address", side_effect=Refused("It is forbidden.")) as check:
        assert shop.api("post", "channels/chat/test/").json()["error"] == "It is forbidden."
        socket.create_connection(receiver.listener.getsockname()).close()  # other threads are left alone
    check.assert_called_once_with("127.0.0.1")
    assert receiver.requests == []


def test_the_test_button_sends_a_real_message_and_says_how_it_went(shop, staged, receiver, settings):
    staged(channels=[receiver.apprise("json")])
    receiver.statuses = [403]
    assert "JSON answered 403" in shop.submit("notifications/channels/chat/test/").text
    assert "Failing" in shop.page("notifications/", "viewer")
    assert shop.api("post", "channels/chat/test/").json()["status"] == "sent"
    assert "Failing" not in shop.page("notifications/") and len(receiver.got("chat")) == 2
    settings.MAIL_IS_SET_UP = False
    assert "EMAIL_URL" in shop.api("post", "rosters/ops/test/", role="editor").json()["error"]


@pytest.mark.django_db
def test_the_dead_mans_switch_is_pinged(receiver, settings):
    settings.DEAD_MANS_SWITCH_URL = f"{receiver.url}/ping"
    run_async(ping_dead_mans_switch())
    assert [request["path"] for request in receiver.requests] == ["/ping"]
