from django.db import models

from policies.base.models import NamedSetting


class Runbook(NamedSetting):
    description = models.TextField(blank=True, max_length=1000, help_text="When to use it. Agents are shown this.")
