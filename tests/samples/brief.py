ROLES = {"Call": ("viewer", "editor")}


def fill(shop):
    shop.apply(calls=[{"caller": "checkout", "callee": "payments"}, {"caller": "frontend", "callee": "checkout"}])
