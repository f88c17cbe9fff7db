"""What an agent's model would see of a text. Nothing is sent, and nothing is kept."""

from dataclasses import dataclass

from django.core.exceptions import ImproperlyConfigured

from agents.models import Agent
from policies.base.errors import Conflict
from policies.privacy.levels import Blocked, PrivacyLevels
from policies.privacy.projects import masker_for

LONGEST = 100_000


@dataclass(frozen=True)
class Preview:
    text: str
    masked: dict[str, int]
    blocked: str = ""


def levels_of(agent: Agent) -> PrivacyLevels:
    return agent.project if agent.built_in else agent


def preview(agent: Agent, text: str) -> Preview:
    levels = levels_of(agent)
    masker = masker_for(agent.project, levels.privacy_input, levels.privacy_output)
    try:
        return Preview(str(masker.inbound(text)), masker.take_counts())
    except Blocked as block:
        return Preview("", {}, str(block))
    except ImproperlyConfigured as error:
        raise Conflict(str(error)) from None
