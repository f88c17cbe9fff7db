"""An agent's settings with every default resolved: what a run freezes when it starts."""

from datetime import timedelta
from typing import Any

from pydantic import BaseModel, ConfigDict

from agents import built_in
from agents.actions.models import Action
from agents.models import Agent
from agents.providers.models import ModelSettings, Provider
from incidents.connections.models import Connection
from incidents.sources.models import Source
from policies.base.cache import per_revision
from policies.models import Project

LINKS = ("sources", "connections", "runbooks", "skills", "actions")


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, protected_namespaces=())


class Linked(Frozen):
    """Something that an agent was given."""

    id: int
    slug: str
    description: str = ""


class Limits(Frozen):
    max_turns: int
    max_seconds: int
    max_tokens: int
    max_concurrent: int
    when_full: str
    max_wait_seconds: int | None
    rate_runs: int | None
    rate_minutes: int
    budget_tokens: int | None
    budget_hours: int
    monthly_tokens: int | None


class Model(Frozen):
    provider_id: int | None = None
    provider: str = ""
    name: str = ""
    context_window: int = 0
    temperature: float | None = None
    max_reply_tokens: int | None = None
    reasoning: str = ""


class Definition(Frozen):
    agent_id: int | None
    slug: str
    name: str
    account: str
    built_in: bool
    prompt: str
    instructions: str
    model: Model
    limits: Limits
    privacy_input: str
    privacy_output: str
    related_items: int
    related_seconds: float
    detection_items: int
    sources: list[Linked]
    connections: list[Linked]
    regions: dict[str, Any]
    runbooks: list[Linked]
    skills: list[Linked]
    lookups: list[str]
    memory_keep: bool
    memory_search: bool
    duties: list[str]
    actions: list[dict[str, Any]]  # each with the columns of an `Action`
    grants: list[str] | None  # what a shared service account allows; None for the agent's own
    problem: str  # why it cannot run, if it cannot

    def permits(self, permission: str) -> bool:
        """Whether the service account allows it. An agent's own account is granted just what the agent was given."""
        return self.grants is None or permission in self.grants or f"{permission.partition(':')[0]}:*" in self.grants


@per_revision
def providers_of(project: Project) -> dict[int, Provider]:
    """The default comes first."""
    return {row.pk: row for row in Provider.objects.filter(project=project).order_by("-is_default", "pk")}


@per_revision
def definitions_of(project: Project) -> dict[int, Definition]:
    agents = Agent.objects.filter(project=project).select_related("service_account")
    return {
        agent.pk: define(project, agent, **{name: list(getattr(agent, name).all()) for name in LINKS})
        for agent in agents.prefetch_related(*LINKS)
    }


def define(project: Project, agent: Agent, **given: Any) -> Definition:
    """`agent` need not be saved: what it is linked to is `given`, under the names in LINKS."""
    links = {name: given.get(name, []) for name in LINKS}
    levels = project if agent.built_in else agent
    if agent.built_in:
        opened = Connection.objects.filter(project=project, open_to_built_in=True)
        links["sources"] = Source.objects.filter(project=project)
        links["connections"] = [connection for connection in opened if not connection.why_unusable()]
    model = _model(project, agent)
    return Definition(
        agent_id=agent.pk,
        slug=agent.slug,
        name=str(agent),
        account=agent.service_account.slug if agent.service_account else f"agent:{agent.slug}",
        built_in=agent.built_in,
        prompt=built_in.prompt_of(agent.slug) if agent.built_in else agent.prompt,
        instructions=project.instructions,
        model=model,
        limits=Limits(**{name: getattr(agent, name) for name in Limits.model_fields}),
        privacy_input=levels.privacy_input,
        privacy_output=levels.privacy_output,
        related_items=agent.related_items,
        related_seconds=timedelta(**{agent.related_unit: agent.related_look_back}).total_seconds(),
        detection_items=agent.detection_items,
        sources=_linked(links["sources"]),
        connections=_linked(links["connections"]),
        regions=agent.regions,
        runbooks=_linked(links["runbooks"]),
        skills=_linked(links["skills"]),
        lookups=agent.lookups,
        memory_keep=agent.memory_keep,
        memory_search=agent.memory_search,
        duties=agent.duties,
        actions=[_columns(action) for action in links["actions"]],
        grants=agent.service_account.grants if agent.service_account else None,
        problem=_problem(agent, model, links["connections"]),
    )


def _model(project: Project, agent: Agent) -> Model:
    providers = providers_of(project)
    provider = providers.get(agent.provider_id or next(iter(providers), 0))
    return model_of(provider, name=agent.model, own=agent) if provider else Model()


def model_of(provider: Provider, *, name: str = "", own: ModelSettings | None = None) -> Model:
    own = own or provider
    return Model(
        provider_id=provider.pk,
        provider=provider.slug,
        name=name or provider.default_model,
        context_window=provider.context_window,
        temperature=provider.temperature if own.temperature is None else own.temperature,
        max_reply_tokens=own.max_reply_tokens or provider.max_reply_tokens,
        reasoning=own.reasoning or provider.reasoning,
    )


def _linked(rows: Any) -> list[Linked]:
    return [Linked(id=row.pk, slug=row.slug, description=row.description) for row in rows]


def _columns(action: Action) -> dict[str, Any]:
    return {column.attname: getattr(action, column.attname) for column in Action._meta.concrete_fields}


def _problem(agent: Agent, model: Model, connections: list[Connection]) -> str:
    if not agent.enabled:
        return "The agent is switched off."
    if model.provider and not model.name and not agent.built_in:
        return f"The agent names no model, and the provider {model.provider} has no default model."
    for connection in connections:
        regions = "" if agent.built_in else connection.why_not_with(agent.regions.get(connection.slug))
        if reason := connection.why_unusable() or regions:
            return reason
    return ""
