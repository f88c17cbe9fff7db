from rest_framework import serializers

from policies.base.api import ReadViewSet
from policies.base.serializers import RowSerializer
from runs.admission.models import Usage


class UsageSerializer(RowSerializer):
    class Meta:
        model = Usage
        exclude = ["project"]


class UsageViewSet(ReadViewSet):
    queryset = Usage.objects.all()
    serializer_class = UsageSerializer
    filterset_fields = ["month", "agent_slug", "kind"]


class PeriodSerializer(serializers.Serializer):
    start = serializers.DateTimeField()
    started = serializers.IntegerField()
    completed = serializers.IntegerField()
    degraded = serializers.IntegerField()
    failed = serializers.IntegerField()
    skipped = serializers.IntegerField()
    tokens = serializers.IntegerField()


class BudgetUseSerializer(serializers.Serializer):
    name = serializers.CharField()
    limit = serializers.IntegerField()
    used = serializers.IntegerField()
    resets_at = serializers.DateTimeField()
    blocks = serializers.BooleanField()


class FiguresSerializer(serializers.Serializer):
    last_run_at = serializers.DateTimeField(allow_null=True)
    runs_ever = serializers.IntegerField()
    runs = serializers.IntegerField()
    failure_rate = serializers.FloatField(allow_null=True)
    mean_seconds = serializers.FloatField(allow_null=True)
    longest_seconds = serializers.FloatField(allow_null=True)
    active_incidents = serializers.IntegerField()
    resolved_incidents = serializers.IntegerField()
    periods = PeriodSerializer(many=True)
    budgets = BudgetUseSerializer(many=True)


routes = [("usage", UsageViewSet)]
