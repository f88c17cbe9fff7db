from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.intake.receiving import outcome
from incidents.sources import services
from incidents.sources.models import Receipt, RejectedItem, Source
from policies.base.api import NamedViewSet
from policies.base.serializers import RowSerializer, SettingSerializer, Strict
from policies.roles import Role


class SourceSerializer(SettingSerializer):
    intake_url = serializers.CharField(read_only=True)
    new_token = serializers.CharField(read_only=True, required=False, help_text="Only when a token has just been made.")

    class Meta:
        model = Source
        fields = ["slug", "name", "format", "description", "enabled", "token", "intake_url", "new_token"]
        fields += ["check_signature", "signing_secret", "mappings", "value_maps"]
        section = "sources"

    def store(self, item: Any, values: dict[str, Any]) -> None:
        if not item.token and "token" not in values:
            item.new_token = item.make_token()
        super().store(item, values)


class RejectedItemSerializer(RowSerializer):
    class Meta:
        model = RejectedItem
        fields = ["id", "at", "reason", "raw"]


class ReceiptSerializer(RowSerializer):
    class Meta:
        model = Receipt
        fields = ["id", "at", "status", "outcome"]


class ConfirmationSerializer(RowSerializer):
    class Meta:
        model = Receipt
        fields = ["id", "at", "outcome", "link"]


class SourceTestSerializer(Strict):
    body = serializers.CharField(
        default="", allow_blank=True, write_only=True, help_text="As the sender posts it. By default a sample."
    )
    preview = serializers.BooleanField(default=False, write_only=True, help_text="Store nothing.")
    outcome = serializers.CharField(read_only=True)
    events = serializers.ListField(child=serializers.CharField(), read_only=True)


class SourceViewSet(NamedViewSet):
    queryset = Source.objects.select_related("project")
    serializer_class = SourceSerializer

    @extend_schema(request=None, responses=inline_serializer("NewToken", {"token": serializers.CharField()}))
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def token(self, request: Request, **_: Any) -> Response:
        return Response({"token": services.replace_token(self.item, self.actor)})

    @extend_schema(responses=RejectedItemSerializer(many=True))
    @action(detail=True, role=Role.ADMIN)
    def rejected(self, request: Request, **_: Any) -> Response:
        return self.listed(self.item.rejected.all(), RejectedItemSerializer)

    @extend_schema(responses=ReceiptSerializer(many=True))
    @action(detail=True, role=Role.VIEWER)
    def deliveries(self, request: Request, **_: Any) -> Response:
        return self.listed(self.item.deliveries.all(), ReceiptSerializer)

    @extend_schema(responses=ConfirmationSerializer(many=True))
    @action(detail=True, role=Role.ADMIN)
    def confirmations(self, request: Request, **_: Any) -> Response:
        return self.listed(self.item.confirmations(), ConfirmationSerializer)

    @extend_schema(request=SourceTestSerializer, responses=SourceTestSerializer)
    @action(detail=True, methods=["post"], role=Role.ADMIN)
    def test(self, request: Request, **_: Any) -> Response:
        batch = services.send_test(self.item, **self.given(SourceTestSerializer))
        return Response({"outcome": outcome(batch), "events": services.described(batch)})


routes = [("sources", SourceViewSet)]
