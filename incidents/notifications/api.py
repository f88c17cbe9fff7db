from policies.base.api import NamedViewSet
from policies.channels.api import ChannelSerializer
from policies.channels.models import Channel


class ChannelViewSet(NamedViewSet):
    queryset = Channel.objects.all()
    serializer_class = ChannelSerializer


routes = [("channels", ChannelViewSet)]
