from typing import Any

from django.contrib.auth.models import User

from policies.base import rows
from policies.models import AuditEntry

# A person, or the name of whatever else acted: "apply", "agent:root-cause".
Actor = User | str


def record(project_id: int, actor: Actor, action: str, subject: str, **detail: Any) -> None:
    rows.insert([AuditEntry(project_id=project_id, actor=str(actor), action=action, subject=subject, detail=detail)])
