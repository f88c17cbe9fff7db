from incidents.brief.models import Call
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer


class CallSerializer(SettingSerializer):
    class Meta:
        model = Call
        fields = ["id", "caller", "callee"]
        section = "calls"
        key = {"caller": "caller", "callee": "callee"}


class CallViewSet(SettingViewSet):
    queryset = Call.objects.all()
    serializer_class = CallSerializer


routes = [("calls", CallViewSet)]
