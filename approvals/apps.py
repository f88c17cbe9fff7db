from policies.base import discovery


class ApprovalsConfig(discovery.LayerConfig):
    name = "approvals"
    verbose_name = "Runbooks and approvals"
