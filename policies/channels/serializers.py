"""Their view sets are with the notifications, which add the test."""

from policies.base.serializers import SettingSerializer
from policies.channels.models import Channel, Roster


class RosterSerializer(SettingSerializer):
    class Meta:
        model = Roster
        fields = ["slug", "name", "members", "emails"]
        section = "rosters"


class ChannelSerializer(SettingSerializer):
    class Meta:
        model = Channel
        fields = ["slug", "name", "kind", "url", "secret", "paging", "enabled"]
        section = "channels"
