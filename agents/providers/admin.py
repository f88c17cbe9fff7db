from django.contrib import admin

from agents.providers.models import Provider
from policies.base.admin import SettingAdmin


@admin.register(Provider)
class ProviderAdmin(SettingAdmin):
    list_display = ["slug", "kind", "default_model", "is_default", "project"]
    search_fields = ["slug", "name", "default_model"]
    fieldsets = [
        (None, {"fields": ["project", "slug", "name", "is_default"]}),
        ("Endpoint", {"fields": ["kind", "base_url", "api_key", "headers"]}),
        ("Defaults", {"fields": ["default_model", "context_window", "temperature", "max_reply_tokens", "reasoning"]}),
        ("Budget and prices", {"fields": ["budget_tokens", "budget_hours", "input_price", "output_price"]}),
    ]
