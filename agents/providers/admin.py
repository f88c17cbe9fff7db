from django.contrib import admin
from django.http import HttpRequest

from agents.providers import services
from agents.providers.models import Provider
from policies.base.admin import SettingAdmin


@admin.register(Provider)
class ProviderAdmin(SettingAdmin):
    list_display = ["slug", "kind", "default_model", "is_default", "project"]
    list_filter = ["kind", *SettingAdmin.list_filter]
    search_fields = ["slug", "name", "default_model"]
    readonly_fields = ["serves"]
    buttons = ["test", "refresh_models"]
    fieldsets = [
        (None, {"fields": ["project", "name", "slug", "is_default"]}),
        ("Endpoint", {"fields": ["kind", "base_url", "api", "api_key", "headers"]}),
        (
            "Defaults",
            {"fields": ["default_model", "serves", "context_window", "temperature", "max_reply_tokens", "reasoning"]},
        ),
        ("Budget and prices", {"fields": ["budget_tokens", "budget_hours", "input_price", "output_price"]}),
    ]

    def serves(self, provider: Provider) -> str:
        return ", ".join(provider.models_served) or "Press Refresh models to see."

    def test(self, request: HttpRequest, provider: Provider) -> str:
        return services.test(provider)

    def refresh_models(self, request: HttpRequest, provider: Provider) -> str:
        return f"{provider} serves {len(services.refresh_models(provider))} models."
