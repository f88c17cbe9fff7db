from policies.base.admin import PartInline, SettingAdmin
from policies.routing.models import MOST_STAGES, Stage


class StageInline(PartInline):
    model = Stage
    max_num = MOST_STAGES
    fields = ["delay_seconds", ("roster", "channel"), ("analysis", "wait_seconds")]


class PolicyAdmin(SettingAdmin):
    """Registered with the triggers, which add their inline."""

    list_display = ["slug", "name", "position", "min_severity", "enabled", "project"]
    list_filter = ["enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "position", "enabled"]}),
        (
            "Which alerts",
            {
                "fields": ["match_sources", "match_labels", "min_severity"],
                "description": "An alert must meet all of these. Under the stages below, say who is told of it.",
            },
        ),
        (
            "Their incidents",
            {"fields": ["group_by", ("min_occurrences", "occurrence_minutes"), "reopen_minutes", "quiet_minutes"]},
        ),
    ]
    inlines = [StageInline]
