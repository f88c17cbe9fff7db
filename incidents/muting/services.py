import re2
from django.db import transaction

from incidents.lifecycle import changing
from incidents.models import Incident
from incidents.muting.models import Mute
from policies import configuration
from policies.audit import Actor
from policies.routing.models import labels_of


@transaction.atomic
def start(mute: Mute, actor: Actor, incident: Incident | None = None) -> None:
    """Muting from an incident acknowledges it too, or its stages would go on paging."""
    mute.author = str(actor)
    if incident:
        with changing(incident, actor) as changes:
            changes.log(incident, f"{mute.why} It covers {mute}.")
            if incident.status == Incident.Status.OPEN:
                changes.acknowledge(incident)
    with configuration.changing(mute, actor):
        mute.save()


def labels_for(incident: Incident) -> dict[str, str]:
    """Matchers for the incident's group of alerts."""
    if not (alert := incident.alerts.first()):
        return {}
    labels, names = labels_of(alert), incident.policy.group_by if incident.policy else []
    chosen = {name: labels[name] for name in names if name in labels} or {"alertname": labels["alertname"]}
    return {name: f"~{re2.escape(value)}" if value.startswith("~") else value for name, value in chosen.items()}
