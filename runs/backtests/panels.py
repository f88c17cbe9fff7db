from typing import Any

from django.db.models import Count, Exists, OuterRef

from agents.models import Agent
from policies.base.pages import PageRequest
from policies.base.panels import panel
from runs.backtests.models import Backtest, Grade
from runs.findings.models import Finding
from runs.models import Run

MOST_LISTED = 5


@panel("finding", 90, "runs/grade.html")
def grade_of_finding(request: PageRequest, finding: Finding) -> dict[str, Any] | None:
    if not (finding.run_id and finding.incident_id):
        return None
    grade = Grade.objects.filter(finding=finding).first()
    return {"graded_run": finding.run_id, "grade": grade, "verdicts": Grade.Verdict.choices}


@panel("run", 90, "runs/grade.html")
def grade_of_run(request: PageRequest, run: Run) -> dict[str, Any] | None:
    finding = Finding.objects.filter(run=run).only("run", "incident").first()
    return grade_of_finding(request, finding) if finding else None


@panel("agent", 40, "runs/backtests.html")
def backtests(request: PageRequest, agent: Agent) -> dict[str, Any] | None:
    # From the few grades to their runs. A join would begin with all the agent's runs.
    own = Finding.objects.filter(pk=OuterRef("finding"), run__agent=agent, by_model=True)
    counted = Grade.objects.filter(Exists(own), project=agent.project_id).order_by()
    grades = dict(counted.values_list("verdict").annotate(Count("pk")))
    may_try = not agent.built_in and request.access.has(Backtest.write_role, request.project.pk)
    if not (grades or may_try):
        return None
    return {
        "agent": agent,
        "grades": [(label, grades[verdict]) for verdict, label in Grade.Verdict.choices if verdict in grades],
        "may_try": may_try,
        "backtests": agent.backtests.select_related("started_by")[:MOST_LISTED] if may_try else [],
    }
