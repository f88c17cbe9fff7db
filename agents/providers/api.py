from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.providers import services
from agents.providers.models import Provider
from policies.base.api import NamedViewSet
from policies.base.serializers import Group, SettingSerializer, Strict, renamed
from policies.roles import Role


class ProviderBudget(Group):
    class Meta:
        model = Provider
        fields = ["tokens", "hours"]
        extra_kwargs = renamed(tokens="budget_tokens", hours="budget_hours")


class Prices(Group):
    class Meta:
        model = Provider
        fields = ["input", "output"]
        extra_kwargs = renamed(input="input_price", output="output_price")


class ProviderSerializer(SettingSerializer):
    budget = ProviderBudget()
    prices = Prices()

    class Meta:
        model = Provider
        fields = [
            *["slug", "name", "kind", "base_url", "api", "api_key", "headers", "is_default", "default_model"],
            "models_served",
            *["context_window", "temperature", "max_reply_tokens", "reasoning", "prices", "budget"],
        ]
        section = "providers"


class ProviderTestSerializer(Strict):
    model = serializers.CharField(required=False, write_only=True, max_length=255)
    detail = serializers.CharField(read_only=True)


class ProviderViewSet(NamedViewSet):
    queryset = Provider.objects.all()
    serializer_class = ProviderSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.ADMIN, url_path="refresh-models")
    def refresh_models(self, request: Request, **_: Any) -> Response:
        services.refresh_models(self.item)
        return Response(self.get_serializer(self.item).data)

    @extend_schema(request=ProviderTestSerializer, responses=ProviderTestSerializer)
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def test(self, request: Request, **_: Any) -> Response:
        """Makes a real tool call of two turns. A failure is 409, with what to do."""
        return Response({"detail": services.test(self.item, self.given(ProviderTestSerializer).get("model", ""))})


routes = [("providers", ProviderViewSet)]
