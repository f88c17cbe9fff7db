from django.db.models import Model

from runs.actions import save_report
from runs.actions.protocol import Act, ActionType
from runs.findings.services import publish
from runs.loop.session import Session


def words(act: Act) -> str:
    what = "the text" if act.action.instruction else "the answer"
    return f"Add {what} to the incident as a note." if act.session.incident else f"Save {what} as a report."


def note(session: Session, text: str = "") -> Model | None:
    """A run with no incident has no timeline, so its note is a report."""
    entry = publish(session.finding, text) if session.finding else None
    return entry or save_report.save(session, session.definition.name, text or session.run.answer)


ACTION = ActionType("annotate", words, lambda act: note(act.session, act.text))
