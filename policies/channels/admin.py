from django.contrib import admin

from policies.base.admin import SettingAdmin
from policies.channels.models import Channel, Roster


@admin.register(Roster)
class RosterAdmin(SettingAdmin):
    list_display = ["slug", "name", "project"]
    search_fields = ["slug", "name"]
    fieldsets = [(None, {"fields": ["project", "name", "slug"]}), ("Who is mailed", {"fields": ["members", "emails"]})]


@admin.register(Channel)
class ChannelAdmin(SettingAdmin):
    list_display = ["slug", "name", "kind", "enabled", "project"]
    list_filter = ["kind", "enabled", *SettingAdmin.list_filter]
    search_fields = ["slug", "name"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "enabled"]}),
        ("Where it leads", {"fields": ["kind", "url", "secret", "paging"]}),
    ]
