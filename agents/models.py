from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.contrib.auth.models import Permission
from django.core.exceptions import PermissionDenied, ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from agents.providers.models import ModelSettings, Provider, validate_budget_hours
from agents.skills.models import Skill
from approvals.runbooks.models import Runbook
from approvals.trust import PipelineMode, RunbookMode, Trust
from incidents.connections.models import Connection
from incidents.sources.models import Source
from policies.access import Access
from policies.base.fields import TextListField
from policies.base.models import Grant, Links, NamedSetting, permission_id
from policies.models import ServiceAccount
from policies.privacy.levels import PrivacyLevels
from policies.roles import Role
from policies.routing.models import YEAR_IN_MINUTES

MOST_TOOLS = 20
MOST_SKILLS = 20
MOST_ACTIONS = 10
LOOKUPS = ("incidents", "register")
DUTIES = ("triage", "diagnose", "execute", "review")


def between(least: int, most: int) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def optional_count(name: str, most: int, help_text: str = "Empty for no limit.") -> Any:
    return models.PositiveBigIntegerField(name, null=True, blank=True, validators=between(1, most), help_text=help_text)


class Agent(NamedSetting, ModelSettings, PrivacyLevels):
    class WhenFull(models.TextChoices):
        QUEUE = "queue"
        DISCARD = "discard"

    class Unit(models.TextChoices):
        MINUTES = "minutes"
        HOURS = "hours"
        DAYS = "days"

    write_role = Role.EDITOR
    grantable = True
    admin_fields = ("trust", "runbook_mode", "pipeline_mode", "service_account", "editors")
    awaited: Collection[int] = ()  # connections that the project file being applied will verify afterwards

    built_in = models.BooleanField(default=False, editable=False)
    description = models.TextField(blank=True, max_length=1000)
    prompt = models.TextField(max_length=16384, help_text="What the agent is for, and how it should go about it.")
    enabled = models.BooleanField(default=True)

    provider = models.ForeignKey(
        Provider, models.RESTRICT, null=True, blank=True, help_text="Empty for the project's default."
    )
    model = models.CharField(max_length=255, blank=True, help_text="Empty for the provider's default.")

    sources = models.ManyToManyField(Source, blank=True)
    connections = models.ManyToManyField(Connection, blank=True)
    runbooks = models.ManyToManyField(Runbook, blank=True, help_text="It can suggest these, and never run one itself.")
    skills = models.ManyToManyField(Skill, blank=True)
    lookups = TextListField(choose_from=LOOKUPS, help_text="What it may look up in Firstwatch itself.")
    regions = models.JSONField(
        "AWS regions",
        default=dict,
        blank=True,
        help_text='For each AWS connection: {"SLUG": {"default": "eu-west-1", "allowed": ["eu-west-1"]}}.',
    )

    memory_keep = models.BooleanField(
        "keep conclusions", default=False, help_text="A run may keep one, for later incidents."
    )
    memory_search = models.BooleanField(
        "search conclusions", default=False, help_text="Those that any agent of the project has kept."
    )

    trust = models.CharField(
        max_length=12, choices=Trust, default=Trust.MANUAL, help_text="Counts in the mode by trust."
    )
    runbook_mode = models.CharField(
        max_length=12,
        choices=RunbookMode,
        default=RunbookMode.SUGGEST,
        help_text="With suggest, a person approves every runbook.",
    )
    pipeline_mode = models.CharField(
        max_length=12,
        choices=PipelineMode,
        default=PipelineMode.ASK,
        help_text="For the pipeline rules that it proposes.",
    )
    duties = TextListField(choose_from=DUTIES, help_text="The duties that a policy may assign to it.")

    related_items = models.PositiveSmallIntegerField(
        "related incidents", default=0, validators=between(0, 50), help_text="The most to show from the same policy."
    )
    related_look_back = models.PositiveIntegerField("looking back", default=7, validators=between(1, 10_000))
    related_unit = models.CharField("unit", max_length=8, choices=Unit, default=Unit.DAYS)
    detection_items = models.PositiveSmallIntegerField(
        "detection events",
        default=0,
        validators=between(0, 100),
        help_text="The most to show of each incident, with their rules.",
    )

    max_turns = models.PositiveSmallIntegerField(
        "turns", default=8, validators=between(1, 200), help_text="On the last one it must answer."
    )
    max_seconds = models.PositiveIntegerField(
        "seconds", default=600, validators=between(1, 86_400), help_text="Time queued or pending does not count."
    )
    max_tokens = models.PositiveIntegerField(
        "tokens", default=3_000_000, validators=between(1, 10**9), help_text="Sent and received, over all turns."
    )
    max_concurrent = models.PositiveIntegerField("runs at once", default=3, validators=between(1, 10**6))
    when_full = models.CharField("beyond that", max_length=8, choices=WhenFull, default=WhenFull.QUEUE)
    max_wait_seconds = optional_count("longest wait in seconds", 10**7, "For triggered runs. Empty for no limit.")
    rate_runs = optional_count("runs in a period", 10**9)
    rate_minutes = models.PositiveIntegerField("period in minutes", default=60, validators=between(1, YEAR_IN_MINUTES))
    budget_tokens = optional_count("tokens in a window", 10**15)
    budget_hours = models.PositiveSmallIntegerField("window in hours", default=1, validators=[validate_budget_hours])
    monthly_tokens = optional_count("tokens in a month", 10**15)

    service_account = models.ForeignKey(
        ServiceAccount, models.RESTRICT, null=True, blank=True, help_text="Empty for an account of its own."
    )
    editors = models.ManyToManyField(
        settings.AUTH_USER_MODEL,
        through="AgentGrant",
        blank=True,
        related_name="+",
        help_text="Members who may edit this one agent, whatever their role.",
    )

    def get_absolute_url(self) -> str:
        return reverse("agent", args=[self.project.slug, self.slug])

    def clean_links(self, links: Links) -> None:
        super().clean_links(links)
        if sum(len(links[kind]) for kind in ("sources", "connections", "runbooks")) > MOST_TOOLS:
            raise ValidationError({"sources": f"An agent has at most {MOST_TOOLS} sources, connections and runbooks."})
        if len(links["skills"]) > MOST_SKILLS:
            raise ValidationError({"skills": f"An agent has at most {MOST_SKILLS} skills."})
        if not isinstance(self.regions, dict):
            raise ValidationError({"regions": "Expected the slugs of connections, each with its regions."})
        held = set(self.connections.all()) if self.pk else set()
        for connection in links["connections"]:
            if connection not in held and (reason := connection.why_unusable(awaited=connection.pk in self.awaited)):
                raise ValidationError({"connections": reason})
            if reason := connection.why_not_with(self.regions.get(connection.slug)):
                raise ValidationError({"regions": reason})

    def check_change(self, before: dict[str, Any], after: dict[str, Any], access: Access | None) -> None:
        changed = {name for name in after if after[name] != before.get(name)}
        if self.built_in and (fixed := sorted(changed - {"enabled", "triggers"})):
            raise ValidationError(
                f"A built-in agent can only be switched on and off. This would change: {', '.join(fixed)}."
            )
        if len(after["actions"]) > MOST_ACTIONS:
            raise ValidationError({"actions": f"An agent has at most {MOST_ACTIONS} actions."})
        if "actions" in changed and access and not access.has(Role.CONTRIBUTOR, self.project_id):
            raise PermissionDenied("A viewer cannot write to incidents, and so cannot change an agent's actions.")

        if access and not access.has(Role.EDITOR, self.project_id):
            self._check_grantee(before, after, access)

    def _check_grantee(self, before: dict[str, Any], after: dict[str, Any], access: Access) -> None:
        """Somebody who was granted this one agent cannot give it more than they may do themselves."""
        added = {
            name: set(after[name]) - set(before[name]) for name in ("connections", "lookups", "duties", "runbooks")
        }
        runbooks = self.runbooks.filter(slug__in=added.pop("runbooks"))
        if any(added.values()) or not all(access.allows(Role.EDITOR, self.project_id, one) for one in runbooks):
            raise PermissionDenied("Only an editor may give an agent connections, lookups, duties or runbooks.")

    def why_not_delete(self) -> str:
        if self.built_in:
            return "A built-in agent cannot be deleted. Switch it off instead."
        triggers = "; ".join(str(trigger) for trigger in self.triggers.all())
        return f"{self} cannot be deleted while these triggers name it: {triggers}." if triggers else ""


def may_change_agent() -> int | None:
    return permission_id("agents", "change_agent")


class AgentGrant(Grant):
    content_object = models.ForeignKey(Agent, models.CASCADE)
    permission = models.ForeignKey(Permission, models.CASCADE, default=may_change_agent)
