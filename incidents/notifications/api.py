from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.notifications import services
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


class DeliveryViewSet(ReadViewSet):
    queryset = Delivery.objects.prefetch_related("incident", "digest")
    serializer_class = DeliverySerializer
    filterset_fields = ["status", "kind", "incident_id"]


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
