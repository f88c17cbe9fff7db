from typing import Any

from django.db import models

from policies.base.models import NamedSetting


class Connection(NamedSetting):
    description = models.TextField(blank=True, max_length=1000, help_text="What it holds. Agents are shown this.")
    open_to_built_in = models.BooleanField("open to the built-in agents", default=False)

    def why_unusable(self) -> str:
        """Why an agent cannot be given it, if it cannot."""
        return ""

    def why_not_with(self, regions: Any) -> str:
        """What is wrong with an agent's entry for it in `regions`, which is None if the agent has none."""
        return ""
