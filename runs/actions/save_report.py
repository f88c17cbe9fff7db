from runs.actions.protocol import ActionType
from runs.loop.session import Session
from runs.reports.models import Report


def save(session: Session, title: str, text: str) -> Report | None:
    """A run that both annotates and saves the same words makes one report."""
    values = {
        "project": session.project,
        "title": title,
        "incident": session.incident,
        "author": session.definition.name,
        "doubt": session.finding.doubt if session.finding else "",
    }
    report, is_new = Report.objects.get_or_create(run=session.run, text=text, defaults=values)
    return report if is_new else None


ACTION = ActionType(
    "save_report", lambda act: f"Save the report “{act.title}”.", lambda act: save(act.session, act.title, act.text)
)
