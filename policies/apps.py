from policies.base import discovery


class PoliciesConfig(discovery.LayerConfig):
    name = "policies"
    verbose_name = "Projects and rules"
