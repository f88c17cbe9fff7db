from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.triggers.models import Trigger
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer
from policies.roles import Role
from runs import services
from runs.api import RunSerializer


class TriggerSerializer(SettingSerializer):
    summary = serializers.CharField(source="__str__", read_only=True)
    next_firing = serializers.DateTimeField(source="state.due_at", read_only=True, allow_null=True)

    class Meta:
        model = Trigger
        exclude = ["project"]


class TriggerViewSet(SettingViewSet):
    queryset = Trigger.objects.select_related("agent", "policy", "source").prefetch_related("state")
    serializer_class = TriggerSerializer
    filterset_fields = ["when"]

    @extend_schema(request=None, responses={201: RunSerializer})
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def run(self, request: Request, **_: Any) -> Response:
        """Run now, for a trigger that needs no incident. Answers with the run, a skipped one too."""
        return Response(RunSerializer(services.run_now(self.item, self.actor)).data, status=201)


routes = [("triggers", TriggerViewSet)]
