from agents.triggers.models import Trigger
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer


class AgentTriggerSerializer(SettingSerializer):
    """A trigger as part of its agent."""

    class Meta:
        model = Trigger
        exclude = ["id", "project", "agent"]


class TriggerSerializer(SettingSerializer):
    class Meta:
        model = Trigger
        exclude = ["project"]


class TriggerViewSet(SettingViewSet):
    queryset = Trigger.objects.select_related("agent", "policy", "source")
    serializer_class = TriggerSerializer


routes = [("triggers", TriggerViewSet)]
