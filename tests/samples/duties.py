from incidents.models import Incident
from runs.duties.models import Duty

ROLES = {"Duty": ("viewer", "contributor")}


def fill(shop):
    incident = Incident.objects.filter(project=shop.project).first()
    Duty.objects.create(project=shop.project, incident=incident, name="triage", agent_name="helper", status="stopped")
