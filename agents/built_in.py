"""The agents that come with every project."""

from agents.actions.models import Action
from agents.models import Agent
from policies.base.prompts import prompt
from policies.models import Project

BUILT_IN = {
    "root-cause": ("Root cause", "Finds out what broke, and why."),
    "triage": ("Triage", "Says how bad it is, who is affected, and whether it has been seen before."),
}


def add_to(project: Project) -> None:
    for slug, (name, description) in BUILT_IN.items():
        agent = Agent.objects.create(
            project=project,
            built_in=True,
            slug=slug,
            name=name,
            description=description,
            prompt=prompt_of(slug),
            rate_runs=120,
            detection_items=10,
            related_items=5 if slug == "triage" else 0,
        )
        Action.objects.create(project=project, agent=agent)


def prompt_of(slug: str) -> str:
    return prompt(f"agents/prompts/{slug}.txt")
