from django.contrib import admin

from agents.triggers.models import Trigger
from policies.base.admin import PartInline, SettingAdmin
from policies.routing.admin import PolicyAdmin
from policies.routing.models import Policy

_FIELDSETS = [
    (None, {"fields": ["agent", "when", "tag"]}),
    ("For incidents, stages and duties", {"fields": ["policy", "min_severity", "stage", "duty"]}),
    ("For schedules and patrols", {"fields": ["cron", "every_minutes"]}),
    ("For events and readings", {"fields": ["source", "new_patterns", "operator", "threshold", "hold_off_minutes"]}),
]


@admin.register(Trigger)
class TriggerAdmin(SettingAdmin):
    list_display = ["agent", "__str__", "project"]
    list_filter = [*SettingAdmin.list_filter, "when"]
    search_fields = ["agent__slug", "agent__name", "policy__slug", "source__slug", "tag"]
    list_select_related = ["agent", "policy", "source", "project"]
    fieldsets = [(None, {"fields": ["project", "agent", "when", "tag"]}), *_FIELDSETS[1:]]


class TriggerInline(PartInline):
    model = Trigger
    fieldsets = _FIELDSETS


class PolicyTriggerInline(TriggerInline):
    fieldsets = [(None, {"fields": ["agent", "when", "tag", "min_severity", "stage", "duty"]})]


@admin.register(Policy)
class PolicyWithTriggersAdmin(PolicyAdmin):
    inlines = [*PolicyAdmin.inlines, PolicyTriggerInline]
