from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render

from approvals import services
from approvals.cards import Card
from approvals.models import Approval
from approvals.runbooks import services as runbooks
from approvals.runbooks.steps import MOST_STEPS
from policies.base.pages import PageRequest, button, page, paged
from policies.roles import Role

TABS = ("waiting", "all")


@page(Role.VIEWER)
def inbox(request: PageRequest) -> HttpResponse:
    show = "all" if request.GET.get("show") == "all" else "waiting"
    rows = Approval.objects.visible_to(request.access, request.project).select_related("incident")
    shown = paged(request, rows) if show == "all" else paged(request, rows.waiting().prefetch_related("attempts"), 20)
    context = {"page": shown, "cards": list(map(Card, shown)), "tabs": TABS, "show": show}
    return render(request, "approvals/inbox.html", context)


@page(Role.VIEWER, Approval)
def approval(request: PageRequest, approval: Approval) -> HttpResponse:
    return render(request, "approvals/approval.html", {"approval": approval, "card": Card(approval)})


@button(Role.EDITOR, Approval)
def approve(request: PageRequest, approval: Approval) -> None:
    services.approve(approval, request.user, request.POST.get("reason", ""))
    messages.success(request, f"Approved: {approval}.")


@button(Role.EDITOR, Approval)
def reject(request: PageRequest, approval: Approval) -> None:
    services.reject(approval, request.user, request.POST.get("reason", ""))
    messages.success(request, f"Rejected: {approval}.")


@button(Role.EDITOR, Approval)
def confirm(request: PageRequest, approval: Approval) -> None:
    position = forms.IntegerField(min_value=0, max_value=MOST_STEPS).clean(request.POST.get("position"))
    runbooks.confirm(approval, request.user, position, done="failed" not in request.POST)
