from functools import cache

from tests.support.connections import Site, connect

ROLES = {"Connection": ("editor", "admin")}
_site = cache(Site)


def fill(shop):
    connect(shop, "metrics", "prometheus", _site().url, headers={"X-Scope-OrgID": "shop"}, description="Production")
