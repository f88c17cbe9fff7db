"""A dry run with every action and every tool. One that is added later is found by itself, or the test says so."""

import inspect
import json
import sys

from django.apps import apps
from django.utils import timezone

from agents.actions.models import Action
from agents.definition import definitions_of
from agents.models import DUTIES, LOOKUPS
from agents.tools.protocol import Scope
from incidents.connections.kinds import Kind
from policies.base.discovery import plugins
from runs import services
from runs.actions.protocol import action_types
from runs.models import Run, Step
from tests.samples import fill_all
from tests.support.connections import Site
from tests.support.mcp_server import mcp_server
from tests.support.model import GROUNDED, call, calls, says, turn_of
from tests.support.workers import work

PURPOSES = ["", "patrol", *(f"duty:{duty}" for duty in DUTIES)]
# For arguments that must name something. The rest are made up from the tool's schema.
EXAMPLES = {
    **{"source": "events", "name": "pools", "runbook": "scale", "parameters": {"size": 3}, "path": "/"},
    **{"channel": "hook", "roster": "on-call"},
}
MAY_CHANGE = {"Usage", "Spend", "AuditEntry"}


def example(name, schema):
    made_up = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}.get(schema.get("type"), "pool")
    return schema["enum"][0] if "enum" in schema else EXAMPLES.get(name, made_up)


def call_to(at, tool):
    schema = tool["parameters"]
    given = {name for name in schema.get("properties", {}) if name in [*schema.get("required", []), *EXAMPLES]}
    arguments = {name: example(name, schema["properties"][name]) for name in sorted(given)}
    return call(tool["name"], f"call_{at}") | {"function": {"name": tool["name"], "arguments": json.dumps(arguments)}}


def calls_everything(but=()):
    def reply(body):
        tools = [tool["function"] for tool in body.get("tools", []) if tool["function"]["name"] not in but]
        batch = list(enumerate(tools))[turn_of(body) * 16 :][:16]
        return calls(*(call_to(at, tool) for at, tool in batch)) if batch else says(GROUNDED)

    return reply


def give_everything(shop, url, mcp_url):
    own = {
        Kind.HTTP: {"paths": ["/"]},
        Kind.AWS: {"access_key_id": "unused", "secret_access_key": "unused"},
        Kind.MCP: {"url": mcp_url, "operations": ["deploys.list", "wipe"], "read_only_tools": ["deploys.list"]},
    }
    shop.apply(connections=[{"slug": kind, "kind": kind, "url": url, **own.get(kind, {})} for kind in Kind.values])
    project = shop.project
    project.connection_set.update(status="active", verified_at=timezone.now())
    tools = {kind: [one.slug for one in getattr(project, f"{kind[:-1]}_set").all()] for kind in ("runbooks", "skills")}
    tools |= {"sources": ["events"], "connections": Kind.values, "lookups": list(LOOKUPS)}
    actions = [
        {"type": kind, "instruction": "Be brief.", "ask_approval": True}
        | {name: EXAMPLES[name] for name in Action.FIELDS_FOR[kind] if name in EXAMPLES}
        for kind in action_types()
    ]
    return shop.agent(
        tools=tools | {"regions": {"aws": {"default": "eu-west-1"}}},
        actions=actions,
        memory={"keep": True, "search": True},
        duties=list(DUTIES),
        limits={"max_concurrent": 20},
        triggers=[],
        **{"runbook_mode": "by_trust", "trust": "autonomous", "pipeline_mode": "auto_apply"},
    )


def tables():
    """Every row of every table, but for usage, the audit log and the dry runs themselves."""
    own = {"Run": {"kind": Run.Kind.DRY}, "Step": {"run__kind": Run.Kind.DRY}}
    models = [model for model in apps.get_models(include_auto_created=True) if model.__name__ not in MAY_CHANGE]
    return {
        model._meta.label: list(model._base_manager.exclude(**own.get(model.__name__, {})).order_by("pk").values())
        for model in models
    }


def offered(shop, agent, incident):
    """The names of the tools that each module offers."""
    definition = definitions_of(shop.project)[agent.pk]
    scopes = [Scope(shop.project, definition, incident, 0, Run.Kind.DRY, purpose) for purpose in PURPOSES]
    offers = plugins("agents.tools", "offer")
    return {offer.__module__: {tool.name for scope in scopes for tool in offer(scope)} for offer in offers}


def test_a_dry_run_shows_what_it_would_do_and_changes_and_sends_nothing(shop, model, mailoutbox):
    fill_all(shop)
    shop.use(model, is_default=True, kind="openai_compatible")
    Run.objects.all().delete()
    site, incident = Site(), shop.project.incident_set.last()
    with mcp_server() as (mcp_url, mcp_calls):
        agent = give_everything(shop, site.url, mcp_url)
        tools = offered(shop, agent, incident)
        assert [module for module, names in tools.items() if not names] == [], "Give these to the agent, above."

        before, values = tables(), {"agent": agent, "agent_slug": agent.slug, "incident": incident}
        # A suggested runbook takes the place of the actions, so they get a run without it.
        for purposes, but in [(PURPOSES, ()), ([""], ("suggest_runbook",))]:
            model.script(calls_everything(but))
            for purpose in purposes:
                run = services.request(shop.project, shop.user("editor"), kind="dry", purpose=purpose, **values)
            work()
        after = tables()
    site.close()

    assert [table for table in before if before[table] != after[table]] == []
    assert {request.method for request in site.requests if "X-Amz-Date" not in request.headers} <= {"GET"}
    assert ({name for name, _ in mcp_calls}, mailoutbox) == ({"list"}, [])
    assert set(Run.objects.values_list("status", flat=True)) == {"completed"}

    results = Step.objects.filter(kind="result")
    assert set().union(*tools.values()) <= set(results.values_list("name", flat=True))
    for module, names in tools.items():
        if "effect" in inspect.getsource(sys.modules[module]):
            failed = results.filter(name__in=names, label="").values_list("name", "text")
            assert list(failed) == [], "A tool that can write must be called with success. Add to EXAMPLES."
    assert set(run.steps.filter(kind="action").values_list("name", flat=True)) == set(action_types())
    assert "Would do:</span> Create the task" in shop.page(f"runs/{run.pk}/")
