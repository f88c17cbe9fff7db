from agents.models import Agent
from policies import configuration
from policies.audit import Actor


def switch(agent: Agent, actor: Actor, *, on: bool) -> None:
    with configuration.changing(agent, actor):
        agent.enabled = on
        agent.save(update_fields=["enabled"])
