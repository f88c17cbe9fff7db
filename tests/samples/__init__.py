"""One of everything, for the tests that walk every route.

Each file here has `fill(shop)`, which adds at least one row of each of its subject's models, and `ROLES`: for each
model, the least role that may read it and the least that may change it, as the manual gives them.
"""

from policies.base.discovery import plugins


def fill_all(shop):
    for fill in sorted(plugins(__name__, "fill"), key=lambda fill: not fill.__module__.endswith("core")):
        fill(shop)


def all_roles():
    return {model: roles for table in plugins(__name__, "ROLES") for model, roles in table.items()}
