from django.contrib import admin

from incidents.brief.models import Call
from policies.base.admin import SettingAdmin


@admin.register(Call)
class CallAdmin(SettingAdmin):
    list_display = ["caller", "callee", "project"]
    search_fields = ["caller", "callee"]
    fields = ["project", "caller", "callee"]
