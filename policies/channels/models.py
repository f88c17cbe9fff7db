from policies.base.models import NamedSetting


class Roster(NamedSetting):
    pass


class Channel(NamedSetting):
    pass
