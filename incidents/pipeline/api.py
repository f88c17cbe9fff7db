from typing import Any

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from incidents.pipeline import services
from incidents.pipeline.models import PipelineRule
from incidents.pipeline.preview import preview
from policies.base.api import NamedViewSet
from policies.base.serializers import Group, SettingSerializer
from policies.roles import Role


class RuleMatch(Group):
    class Meta:
        model = PipelineRule
        fields = ["kind", "contains", "service", "level", "labels"]


class PipelineRuleSerializer(SettingSerializer):
    match = RuleMatch()

    class Meta:
        model = PipelineRule
        fields = ["slug", "name", "source", "action", "keep_one_in", "match", "reason", "enabled"]
        fields += ["proposed_by", "caught", "last_caught_at"]
        section = "pipeline_rules"


class RulePreviewSerializer(serializers.Serializer):
    read = serializers.IntegerField()
    matched = serializers.IntegerField()
    alerts = serializers.IntegerField()
    examples = serializers.ListField(child=serializers.CharField())
    complete = serializers.BooleanField()


class PipelineRuleViewSet(NamedViewSet):
    queryset = PipelineRule.objects.select_related("source")
    serializer_class = PipelineRuleSerializer

    @extend_schema(responses=RulePreviewSerializer)
    @action(detail=True, role=Role.ADMIN)
    def preview(self, request: Request, **_: Any) -> Response:
        """What it matches among the last day's stored events. Save a rule switched off to try it."""
        return Response(RulePreviewSerializer(preview(self.item, timezone.now())).data)

    @extend_schema(request=None, responses={204: None})
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def undo(self, request: Request, **_: Any) -> Response:
        """Deletes it. An editor may, if an agent proposed it."""
        services.undo(self.item, self.actor)
        return Response(status=204)


routes = [("pipeline-rules", PipelineRuleViewSet)]
