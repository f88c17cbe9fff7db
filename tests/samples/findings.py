ROLES = {"Finding": ("viewer", "admin")}


def fill(shop):
    """The backtests' sample has a finding."""
