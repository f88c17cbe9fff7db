from django.db import models

from policies.base.models import NamedSetting


class Skill(NamedSetting):
    description = models.TextField(max_length=1024, help_text="When it is relevant. Agents are shown this.")
