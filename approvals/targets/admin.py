from django.contrib import admin

from approvals.targets.models import Target
from policies.base.admin import SettingAdmin


@admin.register(Target)
class TargetAdmin(SettingAdmin):
    list_display = ["slug", "role", "mode", "host", "project"]
    list_filter = ["mode", *SettingAdmin.list_filter]
    search_fields = ["slug", "name", "role"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "role", "mode"]}),
        ("SSH", {"fields": ["host", "port", "username", "host_key", "private_key"]}),
    ]
