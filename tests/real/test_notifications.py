"""Notifications from a real `serve`, to a real SMTP server and with two workers."""

import contextlib
from collections import Counter

import httpx2
import pytest

from tests.real.programs import program, running
from tests.support.loopback import eventually, free_port
from tests.support.receivers import Receiver
from tests.support.senders import alertmanager_body


@pytest.fixture
def mailpit(tmp_path):
    """Its address for mail, and a function that lists what it has received."""
    smtp, web = free_port(), free_port()
    listen = ["--smtp", f"127.0.0.1:{smtp}", "--listen", f"127.0.0.1:{web}"]
    command = [program("mailpit"), *listen, "--disable-version-check", "--smtp-disable-rdns"]
    with running(command, smtp, tmp_path), httpx2.Client(base_url=f"http://127.0.0.1:{web}", trust_env=False) as http:
        yield f"smtp://127.0.0.1:{smtp}", lambda: http.get("/api/v1/messages?limit=500").json()["messages"]


def test_with_two_workers_a_mail_server_and_a_webhook_get_each_message_once(on_each_database, mailpit):
    firstwatch, (smtp, inbox) = on_each_database, mailpit
    firstwatch.environment["EMAIL_URL"] = smtp
    alerts = [{"alertname": f"Größe{n}"} for n in range(30)]
    with contextlib.closing(Receiver()) as receiver:
        firstwatch.apply(
            rosters=[{"slug": "ops", "emails": ["ada@example.com", "ops@example.com"]}],
            channels=[receiver.webhook()],
            policies=[{"slug": "everything", "stages": [{"roster": "ops", "channel": "hook"}]}],
        )
        firstwatch.serve()
        firstwatch.spawn("worker")
        count = "from runs.workers.models import Worker; print(Worker.objects.filter(kind='clock').count())"
        eventually(lambda: firstwatch.run("shell", "-v0", "-c", count).stdout.strip() == "2", 60)
        for sent, status in [(60, "firing"), (120, "resolved")]:
            for alert in alerts:
                firstwatch.post("prom", alertmanager_body(alert, status=status))
            eventually(lambda sent=sent: firstwatch.count("deliveries/", status="sent") == sent, 60)
        assert firstwatch.count("deliveries/") == 120
        assert Counter(Counter(message["key"] for message in receiver.got()).values()) == {1: 60}
    mails = inbox()
    assert len(mails) == len({mail["Subject"] for mail in mails}) == 60
    (first,) = [mail for mail in mails if mail["Subject"] == "[Medium] #1 Größe0"]
    assert [to["Address"] for to in first["To"]] == ["ada@example.com", "ops@example.com"]
    assert "/p/shop/incidents/1/" in first["Snippet"]
