from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer
from policies.roles import Role
from runs.duties import services
from runs.duties.models import Duty


class DutySerializer(RowSerializer):
    class Meta:
        model = Duty
        fields = ["id", "incident", "name", "agent_name", "run", "status", "verdict", "outcome"]
        read_only_fields = fields


class DutyViewSet(ReadViewSet):
    queryset = Duty.objects.all()
    serializer_class = DutySerializer
    filterset_fields = ["status", "incident_id"]

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def retry(self, request: Request, **_: Any) -> Response:
        """Has the duty done again, and then those that follow it."""
        services.retry(self.item, self.actor)
        return Response(DutySerializer(self.item).data)


routes = [("duties", DutyViewSet)]
