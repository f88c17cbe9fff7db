import difflib
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.models import Agent
from policies.base.errors import Conflict
from policies.base.pages import FORM, PageRequest, button, page
from policies.roles import Role
from runs.backtests import grading, services
from runs.backtests.comparison import Pair, pairs_of
from runs.backtests.forms import BacktestForm
from runs.backtests.models import Backtest
from runs.findings.display import shown
from runs.models import Run


@button(Role.CONTRIBUTOR, Run)
def grade(request: PageRequest, run: Run) -> None:
    grading.grade(run, request.user, request.POST.get("verdict", ""), request.POST.get("true_cause", ""))


@page(Role.EDITOR, Agent, FORM)
def new_backtest(request: PageRequest, agent: Agent) -> HttpResponse:
    request.access.require(Backtest.write_role, request.project.pk)
    form = BacktestForm(agent, request.POST or None, _starting_point(request, agent))
    if form.is_valid():
        runs = form.cleaned_data.pop("runs")
        try:
            return redirect(services.start(agent, request.user, form.cleaned_data, runs))
        except (Conflict, ValidationError) as refusal:
            form.add_error(None, " ".join(getattr(refusal, "messages", refusal.args)))
    return render(request, "runs/new_backtest.html", {"agent": agent, "form": form})


def _starting_point(request: PageRequest, agent: Agent) -> dict[str, Any]:
    if not (earlier := request.GET.get("from")):
        return services.settings_of(agent)
    if not earlier.isdecimal() or len(earlier) > 18:
        raise Http404
    backtest = get_object_or_404(agent.backtests, pk=earlier)
    return backtest.after | {"runs": list(backtest.replays.values_list("original", flat=True))}


@page(Role.EDITOR, Backtest)
def backtest(request: PageRequest, backtest: Backtest) -> HttpResponse:
    pairs = pairs_of(backtest)
    ended = [pair for pair in pairs if pair.new.status != Run.Status.QUEUED]
    context = {
        "backtest": backtest,
        "rows": [(pair, _sides(pair, at)) for at, pair in enumerate(pairs)],
        "ended": len(ended),
        "live": len(ended) < len(pairs),
        "totals": _totals(ended),
        "not_recorded": sum(pair.not_recorded for pair in pairs),
        "settings": [(name, backtest.before[name], new) for name, new in backtest.change.items() if name != "prompt"],
        "diff": _diff(backtest.before["prompt"], backtest.after["prompt"]),
    }
    return render(request, "runs/backtest.html", context)


@button(Role.EDITOR, Backtest)
def save(request: PageRequest, backtest: Backtest) -> None:
    services.save_change(backtest, request.user)
    messages.success(request, f"The change is saved. It applies to the next run of {backtest.agent}.")


def _sides(pair: Pair, at: int) -> list[tuple[str, Any, Any]]:
    sides = {"Old": pair.old, "New": pair.new}
    return [(name, side, shown(side.answer, side.evidence, f"{name}{at}")) for name, side in sides.items()]


def _totals(pairs: list[Pair]) -> list[tuple[str, int, int]]:
    measures: dict[str, Any] = {
        "Grounded": lambda side: side.status == Run.Status.COMPLETED,
        "Citations": lambda side: side.citations,
        "Turns": lambda side: side.turns,
        "Tokens": lambda side: side.tokens,
    }
    return [
        (name, sum(measure(pair.old) for pair in pairs), sum(measure(pair.new) for pair in pairs))
        for name, measure in measures.items()
    ]


def _diff(old: str, new: str) -> list[str]:
    return list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=2, lineterm=""))[3:]
