"""The admin's models, grouped by what a person comes to do. An app's name would mean nothing to them."""

from typing import Any

from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import escape

from policies.access import access_of

MOST_PROJECTS = 5
# A topic's models, each with its icon and what it is for.
TOPICS: dict[str, dict[str, tuple[str, str]]] = {
    "Alerts": {
        "Source": ("input", "A place that sends alerts, logs, readings or changes."),
        "Policy": ("account_tree", "Which alerts make an incident, who is told, and which agents start."),
        "Channel": ("send", "A chat, pager or webhook to which a policy's stages can send."),
        "Roster": ("group", "People whom a policy's stages can mail."),
        "PipelineRule": ("filter_alt", "Thins out a source's events before they are stored."),
        "Call": ("share", "Which service calls which, so that the brief can tell a cause from its victims."),
    },
    "Agents": {
        "Provider": ("cloud", "Where a model is served, with its key, budget and prices."),
        "Agent": ("smart_toy", "A prompt, a model and tools, and the limits within which they work."),
        "Connection": ("cable", "A system that agents may query while they investigate."),
        "Trigger": ("bolt", "What starts an agent by itself."),
        "Skill": ("menu_book", "Your own know-how, which an agent loads when it is relevant."),
    },
    "Changes": {
        "Runbook": ("terminal", "Steps that an agent can suggest, with their checks and their way back."),
        "Target": ("dns", "A machine or a service on which runbooks act."),
        "Override": ("key", "Lets trusted agents run one runbook on live targets without asking."),
    },
    "Project": {
        "Project": ("folder", "Its name, time zone, privacy levels and retention."),
        "Member": ("person_add", "Who has which role. Adding a new person makes a link that invites them."),
        "ServiceAccount": ("badge", "What the agents that share it may read."),
        "AuditEntry": ("history", "Every run, decision and change of configuration or membership."),
    },
    "Register": {
        "Framework": ("grid_view", "A set of controls, such as NIS2 or ISO 27001."),
        "Control": ("checklist", "A measure that a framework asks for, and how far it is implemented."),
        "Risk": ("warning", "What could go wrong, how likely that is, and its treatment."),
        "Evidence": ("inventory", "What shows that a control works."),
        "PolicyDocument": ("description", "Your written policies, which questions can look up."),
        "RegulationText": ("gavel", "Passages of law, which questions can look up."),
    },
    "Installation": {
        "User": ("person", "Everybody who can sign in."),
        "Plan": ("speed", "How many runs a project may have in a month."),
    },
}


def topics(apps: list[dict[str, Any]], path: str) -> list[dict[str, Any]]:
    """Regroups Django's list of what the person may see. A model with no topic comes last."""
    left = {model["object_name"]: model for app in apps for model in app["models"]}
    groups = [
        (title, [_item(left.pop(name), path, *words) for name, words in models.items() if name in left])
        for title, models in TOPICS.items()
    ]
    groups.append(("Other", [_item(model, path, "settings", "") for model in left.values()]))
    return [{"title": title, "items": items, "collapsible": title == "Register"} for title, items in groups if items]


def _item(model: dict[str, Any], path: str, icon: str, purpose: str) -> dict[str, Any]:
    shown = _link(model["name"], model["admin_url"], icon)
    return shown | {"purpose": purpose, "add": model["add_url"], "active": path.startswith(shown["link"])}


def ways_back(request: HttpRequest) -> dict[str, Any]:
    projects = access_of(request).projects()[:MOST_PROJECTS]
    # The theme prints a title as it stands.
    homes = [_link(escape(f"Back to {one}"), one.get_absolute_url(), "arrow_back") for one in projects]
    return {"items": [*homes, _link("Overview", reverse("admin:index"), "tune")]}


def _link(title: str, address: str, icon: str) -> dict[str, Any]:
    return {"title": title, "link": address, "icon": icon, "has_permission": True}
