from incidents.models import Task
from incidents.services import save_task
from policies.base.text import shorten
from runs.actions.protocol import Act, ActionType

MOST_DESCRIPTION = 100_000


def title(act: Act) -> str:
    return act.action.title or shorten(f"Follow up: {act.title}", 255)


def create(act: Act) -> Task:
    task = Task(project=act.session.project, incident=act.session.incident)
    return save_task(task, title=title(act), description=shorten(act.cautious_text, MOST_DESCRIPTION))


ACTION = ActionType("create_task", lambda act: f"Create the task “{title(act)}”.", create)
