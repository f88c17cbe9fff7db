from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.models import Agent
from agents.privacy.api import PreviewsPrivacy
from agents.serializers import AgentSerializer
from incidents.models import Incident
from policies.base.api import NamedViewSet, ReadViewSet
from policies.base.serializers import ProjectRelatedField, RowSerializer, Strict
from policies.roles import Role
from runs import services
from runs.deleting import delete_agent
from runs.models import Run, Step
from runs.statistics.api import FiguresSerializer
from runs.statistics.figures import RANGES, USUAL_RANGE, figures_of


class RunSerializer(RowSerializer):
    agent = serializers.CharField(source="agent_slug")
    incident = serializers.IntegerField(source="incident_id", allow_null=True)
    trigger = serializers.IntegerField(source="trigger_id", allow_null=True)

    class Meta:
        model = Run
        fields = [
            *["id", "kind", "agent", "incident", "trigger", "cause", "subject", "status", "reason", "answer"],
            *["turns", "tokens", "cost", "seconds", "created_at", "started_at", "ended_at"],
        ]


class StepSerializer(RowSerializer):
    class Meta:
        model = Step
        exclude = ["id", "run"]


class OutputSerializer(serializers.Serializer):
    type = serializers.CharField(source="content_type.model", help_text="Such as task, approval, memory or report.")
    id = serializers.IntegerField(source="object_id")


class RunViewSet(ReadViewSet):
    queryset = Run.objects.all()
    serializer_class = RunSerializer
    filterset_fields = ["status", "agent_slug", "incident_id"]

    def get_queryset(self) -> Any:
        return super().get_queryset().history() if self.action == "list" else super().get_queryset()

    @extend_schema(responses=StepSerializer(many=True))
    @action(detail=True, role=Role.VIEWER)
    def steps(self, request: Request, **_: Any) -> Response:
        return self.listed(self.item.steps.all(), StepSerializer)

    @extend_schema(responses=OutputSerializer(many=True))
    @action(detail=True, role=Role.VIEWER)
    def outputs(self, request: Request, **_: Any) -> Response:
        """What the run made."""
        return self.listed(self.item.outputs.select_related("content_type"), OutputSerializer)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def cancel(self, request: Request, **_: Any) -> Response:
        services.cancel(self.item, self.actor)
        return Response(RunSerializer(self.item).data)


class StartSerializer(Strict):
    incident = ProjectRelatedField(queryset=Incident.objects.all(), required=False, allow_null=True)


class RangeSerializer(serializers.Serializer):
    range = serializers.ChoiceField(list(RANGES), default=USUAL_RANGE)


class AgentViewSet(PreviewsPrivacy, NamedViewSet):
    queryset = Agent.objects.select_related("project", "provider", "service_account").prefetch_related(
        *(link.name for link in Agent._meta.many_to_many),
        *["actions__roster", "actions__channel", "triggers__policy", "triggers__source"],
    )
    serializer_class = AgentSerializer

    @extend_schema(request=StartSerializer, responses={201: RunSerializer})
    @action(detail=True, methods=["post"], role=Role.CONTRIBUTOR)
    def run(self, request: Request, **_: Any) -> Response:
        """Answers with the run, a skipped one too."""
        return self._start(dry=False)

    @extend_schema(request=StartSerializer, responses={201: RunSerializer})
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def test(self, request: Request, **_: Any) -> Response:
        """A dry run, which changes nothing."""
        return self._start(dry=True)

    @extend_schema(parameters=[RangeSerializer], responses=FiguresSerializer)
    @action(detail=True, role=Role.VIEWER)
    def statistics(self, request: Request, **_: Any) -> Response:
        asked = RangeSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        return Response(FiguresSerializer(figures_of(self.item, asked.validated_data["range"])).data)

    @extend_schema(parameters=[OpenApiParameter("erase", bool, description="Also erase its runs and memories.")])
    def destroy(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        delete_agent(self.item, self.actor, erase=request.query_params.get("erase") == "true")
        return Response(status=204)

    def _start(self, *, dry: bool) -> Response:
        run = services.run_agent(self.item, self.actor, self.given(StartSerializer).get("incident"), dry=dry)
        return Response(RunSerializer(run).data, status=201)


routes = [("runs", RunViewSet), ("agents", AgentViewSet)]
