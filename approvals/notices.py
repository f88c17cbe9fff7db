"""What people are told about an approval."""

from approvals.models import Approval
from incidents import services as incidents
from incidents.models import Entry
from policies.base.text import shorten


def log(approval: Approval, author: str, what: str, why: str = "") -> None:
    if approval.incident:
        text = f"{what}: {approval.title.rstrip('.')}. {shorten(why, 500)}".strip()
        incidents.write(approval.incident, Entry.Kind.EVENT, author, text)


def ask(approval: Approval, key: str, what: str) -> None:
    pass
