from typing import Any

from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from approvals.overrides.gate import earned_overrides
from approvals.targets.models import Target
from policies.base.api import NamedViewSet
from policies.base.serializers import SettingSerializer
from policies.roles import Role

_Earned = inline_serializer("EarnedOverrides", {"runbooks": serializers.ListField(child=serializers.CharField())})


class TargetSerializer(SettingSerializer):
    class Meta:
        model = Target
        fields = ["slug", "name", "role", "mode", "host", "port", "username", "host_key", "private_key"]
        section = "targets"


class TargetViewSet(NamedViewSet):
    queryset = Target.objects.all()
    serializer_class = TargetSerializer

    @extend_schema(responses=_Earned)
    @action(detail=True, role=Role.VIEWER, url_path="suggested-overrides")
    def suggested_overrides(self, request: Request, **_: Any) -> Response:
        """The runbooks that people approved, and that worked, five times in a row on this live target."""
        return Response({"runbooks": [runbook.slug for runbook in earned_overrides(self.item)]})


routes = [("targets", TargetViewSet)]
