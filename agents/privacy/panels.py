from typing import Any

from agents.models import Agent
from agents.privacy.forms import PreviewForm
from agents.privacy.preview import levels_of
from policies.base.pages import PageRequest
from policies.base.panels import panel


@panel("agent", 70, "agents/privacy_panel.html")
def privacy(request: PageRequest, agent: Agent) -> dict[str, Any]:
    return {"agent": agent, "levels": levels_of(agent), "form": PreviewForm(auto_id="privacy_%s")}
