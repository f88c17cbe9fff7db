"""What people are told about an approval."""

from approvals.models import Approval
from incidents import services as incidents
from incidents.models import Entry
from incidents.notifications import outbox
from incidents.notifications.stages import stages_of
from policies.base.text import shorten
from policies.models import Member


def log(approval: Approval, author: str, what: str, why: str = "") -> None:
    if approval.incident:
        text = f"{what}: {approval.title.rstrip('.')}. {shorten(why, 500)}".strip()
        incidents.write(approval.incident, Entry.Kind.EVENT, author, text)


def ask(approval: Approval, key: str, what: str) -> None:
    """Mails those who may decide, and tells the incident's first chat channel. It pages nobody."""
    project, incident = approval.project, approval.incident
    approvers = Member.objects.filter(project=project, role__gte=Approval.write_role).select_related("user")
    stages = stages_of(project).get(incident.policy_id, []) if incident else []
    outbox.send(
        project,
        key=f"approval:{approval.pk}:{key}",
        title=f"[{what}] {approval.title}",
        text=f"Proposed by {approval.proposed_by}{f' for {incident}' if incident else ''}. It waits for 24 hours.",
        link=approval.get_absolute_url(),
        users=[member.user for member in approvers],
        channel=next((stage.channel for stage in stages if stage.channel and not stage.channel.pages), None),
        incident=incident,
    )
