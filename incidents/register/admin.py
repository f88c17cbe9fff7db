from typing import Any

from django.contrib import admin

from incidents.register.models import Control, Evidence, Framework, PolicyDocument, RegulationText, Risk
from policies.base.admin import SettingAdmin


def _fieldsets(what: list[str], state: list[str]) -> Any:
    return [
        (None, {"fields": ["project", *what, "ref", "title", "text", "category"]}),
        ("State", {"fields": ["status", *state, "owner", "review_due"]}),
    ]


@admin.register(Framework)
class FrameworkAdmin(SettingAdmin):
    list_display = ["slug", "name", "project"]
    list_select_related = ["project"]
    search_fields = ["slug", "name"]
    fields = ["project", "name", "slug", "description"]


class RecordAdmin(SettingAdmin):
    list_display = ["ref", "title", "status", "owner", "review_due", "project"]
    list_display_links = ["ref", "title"]
    list_select_related = ["project"]
    list_filter = ["status", *SettingAdmin.list_filter]
    search_fields = ["ref", "title", "text", "owner"]


@admin.register(Control)
class ControlAdmin(RecordAdmin):
    list_display = ["framework", *RecordAdmin.list_display]
    list_select_related = ["project", "framework"]
    list_filter = [("framework", admin.RelatedOnlyFieldListFilter), *RecordAdmin.list_filter]
    fieldsets = _fieldsets(["framework"], [])


@admin.register(Risk)
class RiskAdmin(RecordAdmin):
    list_display = ["ref", "title", "status", "likelihood", "impact", "owner", "review_due", "project"]
    fieldsets = _fieldsets([], ["likelihood", "impact", "loss", "treatment"])


@admin.register(Evidence)
class EvidenceAdmin(RecordAdmin):
    fieldsets = [*_fieldsets([], ["collected_on", "location"]), ("Controls", {"fields": ["controls"]})]


@admin.register(PolicyDocument)
class PolicyDocumentAdmin(RecordAdmin):
    fieldsets = _fieldsets([], ["version"])


@admin.register(RegulationText)
class RegulationTextAdmin(RecordAdmin):
    list_display = ["regulation", "ref", "title", "status", "project"]
    fieldsets = _fieldsets(["regulation"], [])
