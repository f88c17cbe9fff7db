from datetime import timedelta

from django.utils import timezone

from incidents.notifications import outbox

ROLES = {
    "Roster": ("editor", "editor"),
    "Channel": ("viewer", "admin"),
    "Delivery": ("viewer", "admin"),
    "Mute": ("viewer", "contributor"),
}


def fill(shop):
    # Switched off, so that pressing its Test button dials nothing.
    hook = {"slug": "hook", "kind": "webhook", "url": "https://hook.invalid/", "secret": "a sample", "enabled": False}
    shop.apply(
        rosters=[{"slug": "on-call", "members": [f"{shop.slug}-editor"], "emails": ["ops@example.com"]}],
        channels=[hook],
        policies=[{"slug": "staged", "stages": [{"analysis": True}, {"channel": "hook", "roster": "on-call"}]}],
    )
    roster = shop.project.roster_set.get(slug="on-call")
    outbox.send(shop.project, key="sample", title="A sample", text="", link="/", roster=roster)
    shop.api("post", "mutes/", {"labels": {"alertname": "Noisy"}, "until": timezone.now() + timedelta(hours=1)})
