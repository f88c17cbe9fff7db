from agents.actions.models import Action
from policies.base.serializers import SettingSerializer


class ActionSerializer(SettingSerializer):
    class Meta:
        model = Action
        fields = ["type", *Action.DETAILS, "instruction", "ask_approval"]
