from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from agents.actions.admin import ActionInline
from agents.models import Agent
from agents.triggers.admin import TriggerInline
from policies.base.admin import SettingAdmin


@admin.register(Agent)
class AgentAdmin(SettingAdmin):
    list_display = ["slug", "name", "enabled", "provider", "model", "project"]
    list_select_related = ["provider", "project"]
    list_filter = ["enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "description", "enabled", "prompt"]}),
        ("Model", {"fields": ["provider", "model", "temperature", "max_reply_tokens", "reasoning"]}),
        ("Tools", {"fields": ["sources", "connections", "regions", "runbooks", "lookups", "skills"]}),
        ("Memory", {"fields": ["memory_keep", "memory_search"]}),
        ("Context", {"fields": ["related_items", "related_look_back", "related_unit", "detection_items"]}),
        ("Limits of a run", {"fields": ["max_turns", "max_seconds", "max_tokens"]}),
        (
            "Limits of the agent",
            {
                "fields": [
                    "max_concurrent",
                    "when_full",
                    "max_wait_seconds",
                    "rate_runs",
                    "rate_minutes",
                    "budget_tokens",
                    "budget_hours",
                    "monthly_tokens",
                ]
            },
        ),
        ("Privacy", {"fields": ["privacy_input", "privacy_output"]}),
        ("Permissions", {"fields": ["trust", "runbook_mode", "pipeline_mode", "duties", "service_account", "editors"]}),
    ]

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        return [(None, {"fields": ["enabled"]})] if obj and obj.built_in else self.fieldsets

    def get_inlines(self, request: HttpRequest, obj: Any) -> Any:
        return [TriggerInline] if obj and obj.built_in else [ActionInline, TriggerInline]
