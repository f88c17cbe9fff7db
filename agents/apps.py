from policies.base import discovery


class AgentsConfig(discovery.LayerConfig):
    name = "agents"
    verbose_name = "Agents"
