from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.notifications import health, services
from incidents.notifications.models import Delivery
from policies.base.api import NamedViewSet, ReadViewSet
from policies.base.serializers import RowSerializer
from policies.channels.models import Channel, Roster
from policies.channels.serializers import ChannelSerializer, RosterSerializer
from policies.roles import Role


class DeliverySerializer(RowSerializer):
    class Meta:
        model = Delivery
        fields = ["id", "key", "kind", "incident", "recipient", "title", "status", "attempts", "error", "digest"]
        fields += ["created_at", "tried_at"]


class WarningsSerializer(serializers.Serializer):
    silent_policies = serializers.ListField(child=serializers.CharField(), help_text="They tell nobody.")
    failing_channels = serializers.DictField(child=serializers.CharField(), help_text="Each with its latest error.")
    mail_error = serializers.CharField()


class DeliveryViewSet(ReadViewSet):
    queryset = Delivery.objects.prefetch_related("incident", "digest")
    serializer_class = DeliverySerializer
    filterset_fields = ["status", "kind", "incident_id"]

    @extend_schema(responses=WarningsSerializer)
    @action(detail=False, role=Role.VIEWER)
    def warnings(self, request: Request, **_: Any) -> Response:
        """Why a page might reach nobody, as the home page warns."""
        channels = health.channels(self.project).filter(enabled=True)
        return Response(
            {
                "silent_policies": [policy.slug for policy in health.silent_policies(self.project)],
                "failing_channels": {one.slug: one.last_error for one in channels if one.last_error},
                "mail_error": health.mail_error(self.project),
            }
        )


def _test(role: Role) -> Any:
    def test(self: ReadViewSet, request: Request, **_: Any) -> Response:
        """Sends a real message now. `status` and `error` say how it went."""
        return Response(DeliverySerializer(services.send_test(self.item, self.actor)).data)

    return extend_schema(request=None, responses=DeliverySerializer)(
        action(detail=True, methods=["post"], role=role)(test)
    )


class ChannelViewSet(NamedViewSet):
    queryset = Channel.objects.all()
    serializer_class = ChannelSerializer
    test = _test(Role.ADMIN)


class RosterViewSet(NamedViewSet):
    queryset = Roster.objects.prefetch_related("members")
    serializer_class = RosterSerializer
    test = _test(Role.EDITOR)


routes = [("channels", ChannelViewSet), ("rosters", RosterViewSet), ("deliveries", DeliveryViewSet)]
