"""The navigation of every page, gathered from each subject's `urls.menu`."""

from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import reverse

from approvals.models import Approval
from policies.access import access_of
from policies.base.discovery import collect
from policies.base.pages import MenuItem
from policies.roles import Role

# Each heading stands over the items from its position on.
HEADINGS = {0: "", 30: "Investigation", 55: "Project"}


@cache
def _items() -> list[MenuItem]:
    return sorted(collect("urls", "menu"))


def navigation(request: HttpRequest) -> dict[str, Any]:
    project = getattr(request, "project", None)
    if project is None:
        return {}
    access = access_of(request)
    links = [(item, reverse(item.route, args=[project.slug])) for item in _items() if access.has(item.role, project.pk)]
    here = max((url for _, url in links if request.path.startswith(url)), key=len, default="")
    counts = {"approvals": Approval.objects.visible_to(access, project).waiting().count()}
    return {
        "project": project,
        "projects": access.projects(),
        "menu": [
            {
                "heading": HEADINGS[max(start for start in HEADINGS if start <= item.position)],
                "label": item.label,
                "icon": item.route,
                "count": counts.get(item.route),
                "url": url,
                "current": url == here,
            }
            for item, url in links
        ],
        "back": here,
        "can": {role.name.lower(): access.has(role, project.pk) for role in Role},
    }
