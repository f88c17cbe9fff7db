from policies.base import discovery


class RunsConfig(discovery.LayerConfig):
    name = "runs"
    verbose_name = "Runs"
