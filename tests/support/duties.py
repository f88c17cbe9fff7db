"""An agent for each duty, and a model that plays them all."""

import json
import re

from tests.support.model import call, calls, says, turn_of

DUTIES = ("triage", "diagnose", "execute", "review")
CAUSE = "the worker pool is stuck"


def crew(**execute):
    return [
        {
            "slug": f"on-{duty}",
            "prompt": "Do your duty.",
            "duties": [duty],
            "triggers": [{"when": "duty", "policy": "everything", "duty": duty}],
        }
        | (execute if duty == "execute" else {})
        for duty in DUTIES
    ]


def verdict(duty, word):
    return calls(call(f"{duty}_verdict", verdict=word, reason="The evidence says so."))


def on_duty(**first_replies):
    """Gives the duty's first reply, if it has one, and then an answer. A reply that is a function is always given."""

    def reply(body):
        duty = re.search(r"Your duty on this incident is: (\w+)", json.dumps(body))[1]
        first = first_replies.get(duty)
        if callable(first):
            return first(body)
        answer = CAUSE if duty == "diagnose" else f"{duty} is done"
        return first if first and not turn_of(body) else says(f"**Likely:** {answer} [E1].")

    return reply


def standing(shop):
    return [(duty["name"], duty["status"], duty["verdict"]) for duty in shop.listed("duties/")]
