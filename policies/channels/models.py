"""Who can be told: rosters by e-mail, and channels."""

from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import models

from policies.base.fields import SecretField, TextListField
from policies.base.models import NamedSetting
from policies.channels import webhook
from policies.roles import Role

MOST_ADDRESSES = 100
# Apprise's schemes for the services that wake people.
PAGERS = frozenset(["pagerduty", "opsgenie", "jira", "pagertree", "signl4", "spike", "splunk", "victorops", "twilio"])


def apprise_services() -> Any:
    """Apprise is large, so only an installation that uses it loads it."""
    return import_module("policies.channels.through_apprise")


def validate_addresses(addresses: list[str]) -> None:
    if len(addresses) > MOST_ADDRESSES:
        raise ValidationError(f"A roster takes at most {MOST_ADDRESSES} addresses. Use a mailing list for more.")
    for address in addresses:
        try:
            validate_email(address)
        except ValidationError:
            raise ValidationError(f"“{address[:80]}” is not an e-mail address.") from None


class Roster(NamedSetting):
    read_role = write_role = Role.EDITOR

    members = models.ManyToManyField(
        settings.AUTH_USER_MODEL, blank=True, help_text="Each is mailed at the address in their account."
    )
    emails = TextListField("other addresses", validators=[validate_addresses], help_text="They need no account.")

    def addresses(self) -> list[str]:
        """Somebody who has left the project is no longer told."""
        members = self.members.filter(member__project=self.project_id, is_active=True).exclude(email="")
        return sorted({*self.emails, *members.values_list("email", flat=True)})


class Channel(NamedSetting):
    class Kind(models.TextChoices):
        APPRISE = "apprise", "Slack, Teams, PagerDuty and others, through Apprise"
        WEBHOOK = "webhook", "Signed webhook"

    kind = models.CharField(max_length=8, choices=Kind, default=Kind.APPRISE)
    url = SecretField("URL", blank=True, help_text="An Apprise URL such as slack://…, or the webhook's address.")
    secret = SecretField(blank=True, help_text="Signs a webhook's requests.")
    paging = models.BooleanField(
        null=True,
        blank=True,
        help_text="A paging channel never gets a digest. If unknown, webhooks and services like PagerDuty page.",
    )
    enabled = models.BooleanField(default=True)

    @property
    def is_webhook(self) -> bool:
        return self.kind == self.Kind.WEBHOOK

    @property
    def pages(self) -> bool:
        if self.paging is not None:
            return self.paging
        return self.is_webhook or self.url.partition(":")[0].lower() in PAGERS

    def clean(self) -> None:
        super().clean()
        if not self.url or len(self.url) > 4000:
            raise ValidationError({"url": "A channel needs a URL, of at most 4,000 characters."})
        if not self.is_webhook:
            apprise_services().validate(self.url)
        elif not _is_web_address(self.url):
            raise ValidationError({"url": "Enter an address that starts with http:// or https://."})
        else:
            webhook.validate_secret(self.secret)


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
