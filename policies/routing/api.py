from policies.base.api import NamedViewSet
from policies.base.serializers import Group, SettingSerializer, renamed
from policies.routing.models import Policy


class Match(Group):
    class Meta:
        model = Policy
        fields = ["sources", "labels", "min_severity"]
        extra_kwargs = renamed(sources="match_sources", labels="match_labels")


class PolicySerializer(SettingSerializer):
    match = Match()

    class Meta:
        model = Policy
        fields = ["slug", "name", "position", "enabled", "match", "group_by", "reopen_minutes"]
        section = "policies"


class PolicyViewSet(NamedViewSet):
    queryset = Policy.objects.all()
    serializer_class = PolicySerializer


routes = [("policies", PolicyViewSet)]
