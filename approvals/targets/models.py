from importlib import import_module
from typing import Any

import re2
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from policies.base.fields import SecretField
from policies.base.models import NamedSetting, validate_slug

_HOST = re2.compile(r"[\w.:-]*")


def ssh() -> Any:
    """asyncssh is heavy, and most installations never need it."""
    return import_module("approvals.targets.ssh")


class Target(NamedSetting):
    """A server that runbooks act on."""

    class Mode(models.TextChoices):
        SHADOW = "shadow"
        LIVE = "live"

    role = models.CharField(max_length=64, validators=[validate_slug], help_text="What it is for, such as web or db.")
    mode = models.CharField(
        max_length=8, choices=Mode, default=Mode.SHADOW, help_text="On a shadow target everything waits for approval."
    )
    host = models.CharField(max_length=255, blank=True, help_text="Empty if no runbook uses SSH on it.")
    port = models.PositiveIntegerField(default=22, validators=[MinValueValidator(1), MaxValueValidator(65535)])
    username = models.CharField(max_length=64, blank=True)
    host_key = models.TextField(
        blank=True,
        max_length=4000,
        help_text="The line in its /etc/ssh/ssh_host_ed25519_key.pub. No other is accepted.",
    )
    private_key = SecretField(blank=True, max_length=16384, help_text="The key to sign in with, without a passphrase.")

    def get_absolute_url(self) -> str:
        return reverse("target", args=[self.project.slug, self.slug])

    @property
    def is_live(self) -> bool:
        return self.mode == self.Mode.LIVE

    @property
    def address(self) -> str:
        return f"{self.username}@{self.host}:{self.port}" if self.host else ""

    def clean(self) -> None:
        super().clean()
        if not self.host:
            return
        if not _HOST.fullmatch(self.host):
            raise ValidationError({"host": "Enter a host name or an IP address, with no user, port or scheme."})
        if missing := [name for name in ("username", "host_key", "private_key") if not getattr(self, name)]:
            raise ValidationError(dict.fromkeys(missing, "A target with a host needs this."))
        ssh().validate_keys(self.host_key, self.private_key)
