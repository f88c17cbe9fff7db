from typing import Any

from approvals.cards import cards
from approvals.models import Approval
from policies.base.pages import PageRequest
from policies.base.panels import panel
from runs.findings.display import shown
from runs.findings.models import Finding
from runs.models import Run


@panel("run", 10, "approvals/panel.html")
def proposals(request: PageRequest, run: Run) -> dict[str, Any] | None:
    return cards(Approval.objects.visible_to(request.access, request.project).filter(run_id=run.pk))


@panel("approval", 10, "approvals/finding.html")
def finding(request: PageRequest, approval: Approval) -> dict[str, Any] | None:
    found = Finding.objects.filter(project=request.project, run=approval.run_id).first() if approval.run_id else None
    return {"finding": found, "answer": shown(found.text, found.evidence, "finding")} if found else None
