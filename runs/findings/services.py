from typing import Any

from incidents import services as incidents
from incidents.models import Entry, Incident
from policies.base import rows
from policies.base.db import lock
from runs.findings.models import Finding, WantedBrief
from runs.models import Run

WITHOUT_A_MODEL = "**Made without a model.** Firstwatch worked this out from the events around the incident."


def publish(finding: Finding, text: str | None = None) -> Entry | None:
    """Shows the finding on its incident, with a note on the timeline."""
    finding.published = True
    rows.update([finding], ["published"])
    if finding.incident is None:
        return None
    note = text or finding.text
    if finding.doubt and finding.by_model:
        note += f"\n\n*Take care: {finding.doubt}*"
    return incidents.write(finding.incident, Entry.Kind.NOTE, finding.author, note)


def publish_brief(incident: Incident, brief: dict[str, Any], why: str, run: Run | None = None) -> Entry | None:
    """Makes the brief the incident's note, unless the incident has one."""
    lock("incidents", incident.project_id)
    if incident.findings.filter(published=True).exists():
        return None
    finding = Finding(project_id=incident.project_id, incident=incident, run=run, author="Firstwatch", by_model=False)
    finding.text, finding.brief, finding.doubt = brief["text"], brief, why
    rows.insert([finding])
    return publish(finding, f"{WITHOUT_A_MODEL}\n\n{brief['text']}")


def want_brief(run: Run) -> None:
    if run.incident_id and run.agent_id and run.kind == Run.Kind.AGENT:
        why = "The agent's run was held back or stopped."
        rows.insert([WantedBrief(incident_id=run.incident_id, agent_id=run.agent_id, why=why)])
