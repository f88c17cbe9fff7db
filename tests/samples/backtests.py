from incidents.models import Incident
from runs.backtests.models import Backtest, Grade, Replay
from runs.backtests.services import settings_of
from runs.findings.models import Finding
from runs.models import Run

ROLES = {"Grade": ("viewer", "contributor"), "Backtest": ("editor", "editor")}


def fill(shop):
    project = shop.project
    agent, incident = project.agent_set.get(slug="helper"), Incident.objects.filter(project=project).first()
    run = Run.objects.create(project=project, agent=agent, agent_slug=agent.slug, incident=incident, status="completed")
    finding = Finding.objects.create(project=project, incident=incident, run=run, author="helper", text="The pool.")
    Grade.objects.create(project=project, finding=finding, verdict="right", graded_by="oncall")
    before = settings_of(agent)
    backtest = Backtest.objects.create(project=project, agent=agent, before=before, after=before | {"prompt": "Dig."})
    Replay.objects.create(backtest=backtest, original=run, status="completed")
