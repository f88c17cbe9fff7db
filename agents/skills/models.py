from django.db import models
from django.urls import reverse

from policies.base.models import NamedSetting
from policies.roles import Role

LONGEST_SKILL = 65_536


class Skill(NamedSetting):
    write_role = Role.EDITOR

    description = models.TextField(max_length=1024, help_text="When it is relevant. Agents are shown this.")
    text = models.TextField(max_length=LONGEST_SKILL, help_text="Markdown. An agent reads it once it loads the skill.")

    def get_absolute_url(self) -> str:
        return reverse("skill", args=[self.project.slug, self.slug])

    def why_not_delete(self) -> str:
        agents = ", ".join(str(agent) for agent in self.agent_set.all())
        return f"{self} cannot be deleted while these agents use it: {agents}." if agents else ""
