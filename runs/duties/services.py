from django.contrib.auth.models import User

from incidents.lifecycle import changing
from policies.base.errors import Conflict
from runs.duties.handover import after, assigned, hand_over, why_not
from runs.duties.models import Duty


def retry(duty: Duty, user: User) -> None:
    """Has a duty done again, and then those that follow it."""
    incident = duty.incident
    with changing(incident, user) as changes:
        if incident.is_resolved:
            raise Conflict("The incident is resolved. Reopen it first.")
        if incident.duties.filter(status=Duty.Status.UNDER_WAY).exists():
            raise Conflict("A duty is under way on this incident. Wait for it, or cancel its run.")
        if not incident.duties.filter(pk=duty.pk).exists():
            raise Conflict("An earlier duty has been started again since.")
        if not (triggers := assigned(incident.project, incident, [duty.name])):
            raise Conflict(f"The incident's policy no longer assigns the {duty.name} duty.")
        if reason := why_not(triggers[0]):
            raise Conflict(reason)
        incident.duties.filter(name__in=after(duty.name)).delete()
        hand_over(triggers[0], incident, duty, user)
        changes.log(incident, f"{duty.get_name_display()} was started again.")
    duty.refresh_from_db()
