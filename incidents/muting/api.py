from typing import Any

from incidents.muting.models import Mute
from policies.base.api import SettingViewSet
from policies.base.serializers import SettingSerializer


class MuteSerializer(SettingSerializer):
    class Meta:
        model = Mute
        fields = ["id", "labels", "source", "until", "reason", "author"]

    def store(self, item: Any, values: dict[str, Any]) -> None:
        super().store(item, values | {"author": str(self.context["actor"])})


class MuteViewSet(SettingViewSet):
    """Deleting a mute ends it early."""

    queryset = Mute.objects.select_related("source")
    serializer_class = MuteSerializer


routes = [("mutes", MuteViewSet)]
