from typing import Any

from django.contrib import admin, messages
from django.http import HttpRequest

from incidents.sources.models import Source
from policies.base.admin import SettingAdmin


@admin.register(Source)
class SourceAdmin(SettingAdmin):
    list_display = ["slug", "name", "format", "enabled", "project"]
    list_filter = ["format", "enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "format", "description", "enabled"]}),
        ("Signatures", {"fields": ["check_signature", "signing_secret"]}),
        ("For the format “Other JSON, mapped”", {"fields": ["mappings", "value_maps"]}),
    ]

    def save_model(self, request: HttpRequest, obj: Source, form: Any, change: bool) -> None:
        if not change:
            messages.warning(request, f"The token of {obj} is {obj.make_token()}. Copy it now: it is not shown again.")
