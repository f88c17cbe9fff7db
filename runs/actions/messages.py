"""What notifying a channel and e-mailing a roster share."""

from typing import Any

from incidents.notifications import outbox, wording
from runs.actions.protocol import Act, LeftOut


def recipient(act: Act, name: str) -> Any:
    """The action's channel or roster as it is now, which may be gone: the run's copy of the action is frozen."""
    model: Any = act.action._meta.get_field(name).related_model
    return model.objects.filter(project=act.session.project, pk=getattr(act.action, f"{name}_id")).first()


def words(name: str, verb: str, act: Act) -> str:
    if (found := recipient(act, name)) is None:
        raise LeftOut(f"its {name} has been deleted.")
    return f"{verb} the {name} {found}: “{act.title}”."


def send(name: str, act: Act) -> None:
    session = act.session
    outbox.send(
        session.project,
        key=f"run:{session.run.pk}:action:{act.position}",
        title=act.title,
        text=wording.marked(act.cautious_text),
        link=(session.incident or session.run).get_absolute_url(),
        incident=session.incident,
        **{name: recipient(act, name)},
    )
