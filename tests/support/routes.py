"""Every route of the product, with the address of a sample item and the least role that the manual allows."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import URLResolver, get_resolver, reverse

from policies.base.models import ProjectModel
from policies.models import Project
from tests.samples import all_roles
from tests.support.shop import ROLES

PUBLIC = {"ingest", "healthz", "sign_in", "sign_out", "invitation", "api:schema", "admin:login"}
# These are about the caller, and tested with their accounts.
PERSONAL = {"admin:logout", "api:tokens-list", "api:tokens-detail"}
# Routes that need another role than reading or changing their model does.
EXCEPTIONS = {"api:agents-redact": "viewer", "agent_privacy": "viewer", "api:agents-run": "contributor"}


@dataclass
class Route:
    name: str
    view: object
    parameters: list

    @property
    def model(self):
        if self.name == "admin:auth_user_password_change":
            return User
        if hasattr(self.view, "cls"):
            return getattr(getattr(self.view.cls, "queryset", None), "model", None)
        return getattr(getattr(self.view, "model_admin", self.view), "model", None)

    @property
    def methods(self):
        if hasattr(self.view, "actions"):
            return [
                method for method in self.view.actions if method in self.view.cls.http_method_names and method != "head"
            ]
        return [method.lower() for method in getattr(self.view, "methods", ["GET", "POST"]) if method != "HEAD"]

    def url(self, shop, owner=None, missing=False):
        """In `shop`'s address space, for an item of `owner`'s."""
        values = {
            "project": "absent" if missing and self.model in (None, Project) else shop.slug,
            "app_label": "agents",
        }
        if set(self.parameters) - set(values):
            rows = self.model._base_manager.order_by("pk")
            scope = {"project": (owner or shop).project} if issubclass(self.model, ProjectModel) else {}
            item = (owner or shop).project if self.model is Project else rows.filter(**scope).last()
            assert item, f"Add a {self.model.__name__} to tests/samples."
            values |= dict.fromkeys(["pk", "id", "object_id"], 987654 if missing else item.pk)
            values["slug"] = "absent" if missing else getattr(item, "slug", "")
        elif missing:
            values["project"] = "absent"
        return reverse(self.name, kwargs={name: values.get(name, "1") for name in self.parameters})

    def least_role(self, method):
        """None for a route that only a superuser may use."""
        declared = getattr(self.view, "role", None) or getattr(self.view, "initkwargs", {}).get("role")
        if self.model is None:
            return declared.name.lower() if declared else "viewer"
        if self.model is Project and (
            self.name.endswith(("_add", "_delete")) or (method in ("delete", "post") and "api" in self.name)
        ):
            return None
        if not issubclass(self.model, ProjectModel | Project):
            return None
        read, write = all_roles()[self.model.__name__]
        changes = method != "get" or self.name.endswith(("_add", "_delete"))
        if self.name.endswith(("_changelist", "_history")):
            changes = False
        floor = EXCEPTIONS.get(self.name) or (write if changes else read)
        return max(floor, declared.name.lower() if declared else floor, key=ROLES.index)


def every_route(patterns=None, namespace="", parameters=()):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        own = [*parameters, *pattern.pattern.regex.groupindex]
        if isinstance(pattern, URLResolver):
            yield from every_route(
                pattern.url_patterns, f"{pattern.namespace}:" if pattern.namespace else namespace, own
            )
        else:
            yield Route(f"{namespace}{pattern.name}", pattern.callback, own)


def guarded(prefix):
    """The admin's nameless routes only redirect to named ones."""
    routes = [
        route for route in every_route() if route.name not in PUBLIC | PERSONAL and not route.name.endswith("None")
    ]
    return [route for route in routes if (route.name.partition(":")[0] if ":" in route.name else "pages") == prefix]
