"""A plan is a runbook with its parameters and target filled in: what people approve, and all that is executed."""

from typing import Any

from approvals.runbooks.models import Runbook
from approvals.runbooks.parameters import as_text
from approvals.runbooks.steps import Phase, RunbookStep
from approvals.targets.models import Target
from incidents.connections import http

Plan = dict[str, Any]


class Unfit(Exception):
    """No plan can be made. The message suits a model and a person alike."""


def make(runbook: Runbook, target_slug: str, given: dict[str, Any]) -> Plan:
    steps = runbook.ordered_steps()
    if not runbook.enabled:
        raise Unfit(f"The runbook {runbook.slug} is switched off.")
    if not any(step.phase == Phase.STEP for step in steps):
        raise Unfit(f"The runbook {runbook.slug} has no steps.")
    target, values = _target(runbook, target_slug), _values(runbook, given)
    if any(step.type == RunbookStep.Type.SSH for step in steps) and not (target and target.host):
        raise Unfit(f"The runbook {runbook.slug} has an SSH command, and so needs a target with a host.")
    filled = [step.filled(values | {"target": target.slug if target else ""}) for step in steps]
    for step, request in zip(steps, filled, strict=True):
        if (to := step.connection) and (refusal := to.why_inactive() or http.why_not(to, step.method, request["path"])):
            raise Unfit(refusal)
    return {
        "runbook_id": runbook.pk,
        "runbook": runbook.slug,
        "name": str(runbook),
        "version": runbook.version,
        "risk": runbook.risk,
        "target": target and identity(target),
        "parameters": values,
        "steps": filled,
    }


def identity(target: Target) -> dict[str, Any]:
    return {
        "id": target.pk,
        "slug": target.slug,
        "role": target.role,
        "address": target.address,
        "key": target.host_key,
    }


def title(plan: Plan) -> str:
    where = f" on {plan['target']['slug']}" if plan["target"] else ""
    values = ", ".join(f"{name}: {as_text(value)}" for name, value in plan["parameters"].items())
    return f"{plan['name']}{where}" + (f" ({values})" if values else "")


def why_stale(plan: Plan) -> str:
    """Why the plan is no longer what its runbook, target and connections would give."""
    runbook = Runbook.objects.filter(pk=plan["runbook_id"]).first()
    if runbook is None:
        return "The runbook has been deleted."
    if runbook.enabled and runbook.version != plan["version"]:
        return f"The runbook has been edited: version {plan['version']} was suggested, and it is now {runbook.version}."
    try:
        fresh = make(runbook, plan["target"]["slug"] if plan["target"] else "", plan["parameters"])
    except Unfit as error:
        return str(error)
    return "" if fresh == plan else "The runbook's target, or one of its steps or connections, has been changed."


def _target(runbook: Runbook, slug: str) -> Target | None:
    targets = {target.slug: target for target in runbook.targets.all()}
    if not slug and len(targets) <= 1:
        return next(iter(targets.values()), None)
    if slug not in targets:
        raise Unfit(f"The target must be one of the runbook's own: {', '.join(targets) or 'it has none'}.")
    return targets[slug]


def _values(runbook: Runbook, given: dict[str, Any]) -> dict[str, Any]:
    parameters = {parameter.name: parameter for parameter in runbook.parameters.all()}
    if given.keys() - parameters.keys():
        raise Unfit(f"The runbook's only parameters are: {', '.join(parameters) or 'it has none'}.")
    values = {name: one.typed(given.get(name, one.default or None)) for name, one in parameters.items()}
    if wrong := [f"{name} must be {parameters[name].expects}." for name, value in values.items() if value is None]:
        raise Unfit(" ".join(wrong))
    return values
