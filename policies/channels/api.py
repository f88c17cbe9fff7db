from policies.base.api import NamedViewSet
from policies.base.serializers import SettingSerializer
from policies.channels.models import Channel, Roster


class RosterSerializer(SettingSerializer):
    class Meta:
        model = Roster
        fields = ["slug", "name", "members", "emails"]
        section = "rosters"


class RosterViewSet(NamedViewSet):
    queryset = Roster.objects.prefetch_related("members")
    serializer_class = RosterSerializer


class ChannelSerializer(SettingSerializer):
    """Its view set is with the notifications, which add the test."""

    class Meta:
        model = Channel
        fields = ["slug", "name", "kind", "url", "secret", "paging", "enabled"]
        section = "channels"


routes = [("rosters", RosterViewSet)]
