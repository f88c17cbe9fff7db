from django.contrib import admin

from incidents.pipeline.models import PipelineRule
from policies.base.admin import SettingAdmin


@admin.register(PipelineRule)
class PipelineRuleAdmin(SettingAdmin):
    list_display = ["slug", "source", "sentence", "caught", "enabled", "project"]
    list_select_related = ["source", "project"]
    list_filter = ["action", "enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name", "contains"]
    fieldsets = [
        (None, {"fields": ["project", "source", "name", "slug", "reason", "enabled"]}),
        ("Which events", {"fields": ["kind", "contains", "service", "level", "labels"]}),
        ("What becomes of them", {"fields": ["action", "keep_one_in"]}),
    ]
