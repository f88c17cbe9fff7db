from approvals.runbooks import plans
from approvals.services import propose
from runs.reports.models import Report

ROLES = {
    "Approval": ("viewer", "editor"),
    "Runbook": ("viewer", "admin"),
    "Target": ("viewer", "admin"),
    "Override": ("viewer", "admin"),
    "Report": ("viewer", "editor"),
}


def fill(shop):
    runbook = {
        "slug": "scale",
        "risk": "low",
        "targets": ["db-1"],
        "parameters": [{"name": "size", "type": "integer", "maximum": 9}],
        "steps": [{"type": "manual", "instructions": "Set the pool to {{size}}."}],
    }
    shop.apply(
        targets=[{"slug": "db-1", "role": "db"}],
        runbooks=[runbook],
        overrides=[{"runbook": "scale", "target_role": "db"}],
    )
    project = shop.project
    plan = plans.make(project.runbook_set.get(slug="scale"), "", {"size": 3})
    incident = project.incident_set.last()
    propose(
        project, kind="runbook", title="Scale", payload=plan | {"agent": {}}, incident=incident, proposed_by="agent"
    )
    Report.objects.create(project=project, title="Night watch", author="Helper", text="All quiet.")
