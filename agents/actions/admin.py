from agents.actions.models import Action
from agents.models import MOST_ACTIONS
from policies.base.admin import PartInline


class ActionInline(PartInline):
    model = Action
    max_num = MOST_ACTIONS
    fields = [("type", "ask_approval"), ("channel", "roster"), "title", "instruction"]
