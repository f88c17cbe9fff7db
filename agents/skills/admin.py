from django.contrib import admin

from agents.skills.models import Skill
from policies.base.admin import SettingAdmin


@admin.register(Skill)
class SkillAdmin(SettingAdmin):
    list_display = ["slug", "name", "description", "project"]
    list_select_related = ["project"]
    search_fields = ["slug", "name", "description"]
    fields = ["project", "name", "slug", "description", "text"]
