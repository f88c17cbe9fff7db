from policies.base import discovery


class IncidentsConfig(discovery.LayerConfig):
    name = "incidents"
    verbose_name = "Sources and incidents"
