from django.contrib import admin

from agents.triggers.models import Trigger
from policies.base.admin import PartInline, SettingAdmin
from policies.routing.admin import PolicyAdmin
from policies.routing.models import Policy


@admin.register(Trigger)
class TriggerAdmin(SettingAdmin):
    list_display = ["agent", "when", "policy", "project"]
    list_select_related = ["agent", "policy", "project"]


class TriggerInline(PartInline):
    model = Trigger


@admin.register(Policy)
class PolicyWithTriggersAdmin(PolicyAdmin):
    inlines = [*PolicyAdmin.inlines, TriggerInline]
