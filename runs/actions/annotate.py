from typing import Any

from incidents.models import Entry
from runs.actions.perform import ActionType
from runs.findings.services import publish
from runs.loop.session import Session


def annotate(session: Session, action: dict[str, Any]) -> Entry | None:
    return publish(session.finding) if session.finding else None


ACTION = ActionType("annotate", "Add the answer to the incident as a note.", annotate)
