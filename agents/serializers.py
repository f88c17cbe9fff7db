from typing import Any

from rest_framework import serializers

from agents.actions.api import ActionSerializer
from agents.definition import definitions_of
from agents.models import Agent
from agents.starters import STARTERS, starter
from agents.triggers.api import AgentTriggerSerializer
from policies.base.serializers import Group, SettingSerializer, renamed


class Tools(Group):
    class Meta:
        model = Agent
        fields = ["sources", "connections", "regions", "runbooks", "lookups", "skills"]


class AgentMemory(Group):
    class Meta:
        model = Agent
        fields = ["keep", "search"]
        extra_kwargs = renamed(keep="memory_keep", search="memory_search")


class RelatedIncidents(Group):
    class Meta:
        model = Agent
        fields = ["max_items", "look_back", "unit"]
        extra_kwargs = renamed(max_items="related_items", look_back="related_look_back", unit="related_unit")


class DetectionEvents(Group):
    class Meta:
        model = Agent
        fields = ["max_items"]
        extra_kwargs = renamed(max_items="detection_items")


class AgentContext(Group):
    related_incidents = RelatedIncidents()
    detection_events = DetectionEvents()

    class Meta:
        model = Agent
        fields = ["related_incidents", "detection_events"]


class Rate(Group):
    class Meta:
        model = Agent
        fields = ["runs", "minutes"]
        extra_kwargs = renamed(runs="rate_runs", minutes="rate_minutes")


class AgentBudget(Group):
    class Meta:
        model = Agent
        fields = ["tokens", "hours"]
        extra_kwargs = renamed(tokens="budget_tokens", hours="budget_hours")


class Limits(Group):
    rate = Rate()
    budget = AgentBudget()

    class Meta:
        model = Agent
        fields = [
            *["max_turns", "max_seconds", "max_tokens", "max_concurrent", "when_full", "max_wait_seconds"],
            *["rate", "budget", "monthly_tokens"],
        ]


class AgentPrivacy(Group):
    class Meta:
        model = Agent
        fields = ["input", "output"]
        extra_kwargs = renamed(input="privacy_input", output="privacy_output")


class AgentSerializer(SettingSerializer):
    starter = serializers.ChoiceField(STARTERS, write_only=True, required=False, help_text="Fills in a new agent.")
    problem = serializers.SerializerMethodField(help_text="Why it cannot run, if it cannot.")
    tools = Tools()
    context_ = AgentContext()
    memory = AgentMemory()
    limits = Limits()
    privacy = AgentPrivacy()
    actions = ActionSerializer(
        many=True, required=False, help_text="A new agent annotates, unless this says otherwise."
    )
    triggers = AgentTriggerSerializer(many=True, required=False)

    class Meta:
        model = Agent
        fields = [
            *["slug", "name", "description", "built_in", "enabled", "problem", "starter", "prompt"],
            *["provider", "model", "temperature", "max_reply_tokens", "reasoning"],
            *["tools", "context_", "memory", "limits", "privacy", "actions", "triggers"],
            *["trust", "runbook_mode", "pipeline_mode", "duties", "service_account", "editors"],
        ]
        extra_kwargs = {"prompt": {"required": False}}  # a starter may bring it
        section = "agents"

    def get_problem(self, agent: Agent) -> str:
        definition = definitions_of(agent.project).get(agent.pk)
        return definition.problem if definition else ""

    def get_fields(self) -> dict[str, Any]:
        # A serializer has a `context` of its own, so the field cannot be declared under that name.
        return {name.rstrip("_"): field for name, field in super().get_fields().items()}

    def store(self, item: Agent, values: dict[str, Any]) -> None:
        item.awaited = self.context.get("awaited", ())
        chosen = values.pop("starter", None)
        if not item.pk:
            values = (starter(chosen) if chosen else {}) | values
            values.setdefault("actions", [{"type": "annotate"}])
        super().store(item, values)

    def exported(self, item: Agent) -> dict[str, Any]:
        whole = super().exported(item)
        return {key: whole[key] for key in ("slug", "enabled", "triggers") if key in whole} if item.built_in else whole
