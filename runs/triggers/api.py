from rest_framework import serializers

from agents.triggers.models import Trigger
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer


class TriggerSerializer(SettingSerializer):
    summary = serializers.CharField(source="__str__", read_only=True)
    next_firing = serializers.DateTimeField(source="state.due_at", read_only=True, allow_null=True)

    class Meta:
        model = Trigger
        exclude = ["project"]


class TriggerViewSet(SettingViewSet):
    queryset = Trigger.objects.select_related("agent", "policy", "source").prefetch_related("state")
    serializer_class = TriggerSerializer
    filterset_fields = ["when", "agent__slug", "policy__slug"]


routes = [("triggers", TriggerViewSet)]
