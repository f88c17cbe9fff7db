from approvals.overrides.models import Override
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer


class OverrideSerializer(SettingSerializer):
    class Meta:
        model = Override
        fields = ["id", "runbook", "target_role"]
        section = "overrides"
        key = {"runbook": "runbook__slug", "target_role": "target_role"}


class OverrideViewSet(SettingViewSet):
    queryset = Override.objects.select_related("runbook")
    serializer_class = OverrideSerializer


routes = [("overrides", OverrideViewSet)]
