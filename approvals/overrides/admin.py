from django.contrib import admin

from approvals.overrides.models import Override
from policies.base.admin import SettingAdmin


@admin.register(Override)
class OverrideAdmin(SettingAdmin):
    list_display = ["runbook", "target_role", "project"]
    list_select_related = ["runbook", "project"]
    search_fields = ["runbook__slug", "target_role"]
    fields = ["project", "runbook", "target_role"]
