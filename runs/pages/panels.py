from typing import Any

from django.contrib.contenttypes.models import ContentType

from incidents.models import Task
from policies.base.pages import PageRequest
from policies.base.panels import panel
from runs.models import Run


@panel("task", 10, "runs/made_by.html")
def made_by(request: PageRequest, task: Task) -> dict[str, Any] | None:
    runs = Run.objects.visible_to(request.access, request.project).only("kind", "agent_slug")
    run = runs.filter(outputs__content_type=ContentType.objects.get_for_model(Task), outputs__object_id=task.pk).first()
    return {"run": run} if run else None
