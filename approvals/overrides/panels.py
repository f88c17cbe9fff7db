from typing import Any

from approvals.overrides.models import Override
from approvals.runbooks.models import Runbook
from policies.base.pages import PageRequest
from policies.base.panels import panel
from policies.models import Project


@panel("agents", 50, "approvals/overrides.html")
def overrides(request: PageRequest, project: Project) -> dict[str, Any]:
    held = list(Override.objects.visible_to(request.access, project).select_related("runbook"))
    pairs = (
        Runbook.objects.visible_to(request.access, project).exclude(targets=None).values_list("slug", "targets__role")
    )
    return {"overrides": held, "pairs": sorted(set(pairs) - {(one.runbook.slug, one.target_role) for one in held})}
