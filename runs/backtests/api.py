from typing import Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from agents.models import Agent
from policies.base.api import ReadViewSet
from policies.base.serializers import ProjectRelatedField, RowSerializer, Strict
from policies.roles import Role
from runs.backtests import grading, services
from runs.backtests.comparison import pairs_of
from runs.backtests.models import Backtest, Grade
from runs.models import Run


class GradeSerializer(RowSerializer):
    run = serializers.IntegerField(source="finding.run_id", read_only=True, allow_null=True)
    incident = serializers.IntegerField(source="finding.incident_id", read_only=True)

    class Meta:
        model = Grade
        fields = ["id", "run", "incident", "verdict", "true_cause", "graded_by", "at"]


class NewGradeSerializer(RowSerializer):
    run = ProjectRelatedField(queryset=Run.objects.history())

    class Meta:
        model = Grade
        fields = ["run", "verdict", "true_cause"]


class GradeViewSet(mixins.DestroyModelMixin, ReadViewSet):
    queryset = Grade.objects.select_related("finding")
    serializer_class = GradeSerializer
    filterset_fields = ["verdict"]

    @extend_schema(request=NewGradeSerializer, responses={201: GradeSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Grades a run's finding, in place of any earlier grade."""
        return Response(GradeSerializer(grading.grade(user=self.actor, **self.given(NewGradeSerializer))).data, 201)


class SideSerializer(serializers.Serializer):
    run = serializers.IntegerField(allow_null=True)
    status = serializers.CharField()
    reason = serializers.CharField()
    answer = serializers.CharField()
    confidence = serializers.CharField()
    citations = serializers.IntegerField()
    turns = serializers.IntegerField()
    tokens = serializers.IntegerField()
    evidence = serializers.ListField(child=serializers.DictField())


class PairSerializer(serializers.Serializer):
    incident = serializers.IntegerField(source="incident.pk")
    grade = GradeSerializer(allow_null=True)
    old = SideSerializer()
    new = SideSerializer()
    not_recorded = serializers.IntegerField()


class BacktestSerializer(RowSerializer):
    class Meta:
        model = Backtest
        fields = ["id", "agent", "before", "after", "started_by", "created_at", "saved_at"]
        read_only_fields = fields


class ComparedSerializer(BacktestSerializer):
    replays = serializers.SerializerMethodField()

    class Meta(BacktestSerializer.Meta):
        fields = [*BacktestSerializer.Meta.fields, "replays"]

    @extend_schema_field(PairSerializer(many=True))
    def get_replays(self, backtest: Backtest) -> Any:
        return PairSerializer(pairs_of(backtest), many=True).data


class NewBacktestSerializer(Strict):
    agent = ProjectRelatedField("slug", queryset=Agent.objects.all())
    prompt = serializers.CharField(required=False)
    provider = serializers.CharField(required=False, allow_null=True)
    model = serializers.CharField(required=False, allow_blank=True)
    skills = serializers.ListField(child=serializers.CharField(), required=False, max_length=100)
    runs = serializers.ListField(
        child=ProjectRelatedField(queryset=Run.objects.history()),
        required=False,
        max_length=services.MOST_RUNS,
        help_text=f"Left out, {services.USUAL_RUNS}: the graded first, and then the latest.",
    )


class BacktestViewSet(mixins.DestroyModelMixin, ReadViewSet):
    queryset = Backtest.objects.select_related("agent", "started_by")
    serializer_class = BacktestSerializer

    def get_serializer_class(self) -> Any:
        return BacktestSerializer if self.action == "list" else ComparedSerializer

    @extend_schema(request=NewBacktestSerializer, responses={201: ComparedSerializer})
    def create(self, request: Request, **_: Any) -> Response:
        """Replays past runs with a change that is not saved. What the change leaves out stays as the agent has it."""
        change = self.given(NewBacktestSerializer)
        agent, runs = change.pop("agent"), change.pop("runs", [])
        return Response(ComparedSerializer(services.start(agent, self.actor, change, runs)).data, 201)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], role=Role.EDITOR)
    def save(self, request: Request, **_: Any) -> Response:
        """Saves the change to the agent."""
        services.save_change(self.item, self.actor)
        return Response(ComparedSerializer(self.item).data)


routes = [("grades", GradeViewSet), ("backtests", BacktestViewSet)]
