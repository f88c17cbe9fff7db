from incidents.notifications import stages
from runs.actions.protocol import Act, ActionType, LeftOut


def words(act: Act) -> str:
    if act.session.incident is None:
        raise LeftOut("the run has no incident, and so no notification.")
    return "Add a note to the incident's notification."


def enrich(act: Act) -> None:
    if incident := act.session.incident:
        stages.enrich(incident, act.cautious_text)


ACTION = ActionType("enrich", words, enrich)
