from policies.base.admin import SettingAdmin


class PolicyAdmin(SettingAdmin):
    """Registered with the triggers, which add their inline."""

    list_display = ["slug", "name", "position", "min_severity", "enabled", "project"]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "slug", "name", "position", "enabled"]}),
        ("Which alerts", {"fields": ["match_sources", "match_labels", "min_severity"]}),
        ("Their incidents", {"fields": ["group_by", "reopen_minutes"]}),
    ]
