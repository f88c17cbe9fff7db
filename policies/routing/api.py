from policies.base.api import NamedViewSet
from policies.base.serializers import Group, SettingSerializer, renamed
from policies.routing.models import Policy, Stage


class Match(Group):
    class Meta:
        model = Policy
        fields = ["sources", "labels", "min_severity"]
        extra_kwargs = renamed(sources="match_sources", labels="match_labels")


class StageSerializer(SettingSerializer):
    class Meta:
        model = Stage
        fields = ["delay_seconds", "roster", "channel", "analysis", "wait_seconds"]


class PolicySerializer(SettingSerializer):
    match = Match()
    stages = StageSerializer(many=True, required=False)

    class Meta:
        model = Policy
        fields = [
            "slug",
            "name",
            "position",
            "enabled",
            "match",
            "group_by",
            "reopen_minutes",
            "min_occurrences",
            "occurrence_minutes",
            "quiet_minutes",
            "stages",
        ]
        section = "policies"


class PolicyViewSet(NamedViewSet):
    queryset = Policy.objects.prefetch_related("stages__roster", "stages__channel")
    serializer_class = PolicySerializer


routes = [("policies", PolicyViewSet)]
