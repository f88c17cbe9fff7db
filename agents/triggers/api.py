from agents.triggers.models import Trigger
from policies.base.serializers import SettingSerializer


class AgentTriggerSerializer(SettingSerializer):
    """A trigger as part of its agent."""

    class Meta:
        model = Trigger
        exclude = ["id", "project", "agent"]
