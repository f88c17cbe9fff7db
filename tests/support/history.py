"""Fills an installation with a long history, by copying one real investigated incident. Runs in `firstwatch shell`."""

import contextlib
import copy
import random
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from config.serving.first_start import migrate
from incidents.models import Alert, Entry, Incident, Task
from incidents.sources.models import Event
from policies.base import rows
from policies.models import AuditEntry
from runs.findings.models import Finding
from tests.samples import fill_all
from tests.support.model import ScriptedModel
from tests.support.routes import guarded
from tests.support.shop import Shop


def fill(size):
    """Prints a session, a token, and the address of each page and list."""
    migrate()
    settings.ALLOWED_HOSTS.append("testserver")
    shop = Shop()
    fill_all(shop)
    with contextlib.closing(ScriptedModel()) as model:
        shop.use(model)
        shop.agent("busy")
        shop.logs("order 17 placed")
        run = shop.run("busy", shop.alert("Sample"))
    for at in range(0, size, 2000):
        _copy(run, at, min(size, at + 2000), size)
    client = shop.client()
    print(">", client.cookies["sessionid"].value)
    print(">", client._credentials["HTTP_AUTHORIZATION"].removeprefix("Bearer "))
    routes = [
        route
        for area in ("pages", "api", "admin")
        for route in guarded(area)
        if "get" in route.methods and route.least_role("get")
    ]
    extra = [
        "incidents/?q=Sample+777&show=all",
        "incidents/?show=all&page=1500",
        "runs/?status=failed",
        "agents/busy/?show=90+days",
    ]
    paths = [route.url(shop) for route in routes if not route.name.endswith(("_history", "_delete"))]
    for path in [*paths, *(f"/p/shop/{path}" for path in extra), "/p/shop/agents/busy/"]:
        if not path.endswith("/autocomplete/"):
            print(">", path)


@transaction.atomic
def _copy(run, first, last, size):
    """The copies are spread over 80 days, and one in fifty is still open."""
    chance, now = random.Random(first), timezone.now()
    times = [now - timedelta(days=80) * (1 - n / size) for n in range(first, last)]

    def copies(original, changes):
        made = []
        for change in changes:
            made.append(copy.copy(original))
            made[-1]._state.fields_cache.clear()
            made[-1].__dict__.update(change)
        rows.insert(made)
        return made

    states = [{} if n % 50 == 0 else {"status": "resolved", "resolved_at": at} for n, at in enumerate(times)]
    incidents = copies(
        Incident.objects.get(pk=run.incident_id),
        [
            {"title": f"Sample {first + n}", "group_key": f"{first + n}", "opened_at": at} | states[n]
            for n, at in enumerate(times)
        ],
    )
    owned = [{"incident_id": incident.pk} for incident in incidents]
    alerts = [
        own | state | {"fingerprint": f"{own['incident_id']}", "last_seen": at}
        for own, state, at in zip(owned, states, times, strict=True)
    ]
    copies(Alert.objects.filter(incident=run.incident_id).first(), alerts)
    copies(Entry.objects.filter(incident=run.incident_id).last(), owned * 2)
    copies(Task.objects.first(), owned[::10])
    outcomes = chance.choices(["completed", "degraded", "failed", "skipped"], [85, 8, 2, 5], k=len(times))
    runs = copies(
        run,
        [
            own | {"created_at": at, "accepted_at": at, "status": status}
            for own, at, status in zip(owned, times, outcomes, strict=True)
        ],
    )
    copies(Finding.objects.get(run=run), [{"run_id": made.pk, "incident_id": made.incident_id} for made in runs])
    copies(AuditEntry.objects.first(), [{"at": at} for at in times])
    recent = [{"time": now - timedelta(days=6) * (1 - n / (10 * size))} for n in range(10 * first, 10 * last)]
    copies(Event.objects.filter(kind="log").last(), recent)
