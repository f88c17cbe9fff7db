"""Pages about incidents that need nothing from the apps above. An incident's own page is in `runs`."""

from django.http import HttpResponse
from django.shortcuts import redirect, render

from incidents import services
from incidents.forms import IncidentForm, TaskForm
from incidents.models import Alert, Incident, Task
from policies.base.pages import FORM, PageRequest, button, page, paged, searched
from policies.roles import Role
from policies.severity import Severity

_SHOWN = {"active": ["open", "acknowledged"], "resolved": ["resolved"], "all": Incident.Status.values}


@page(Role.VIEWER)
def incidents(request: PageRequest) -> HttpResponse:
    show = request.GET.get("show", "active")
    rows = Incident.objects.visible_to(request.access, request.project).filter(status__in=_SHOWN.get(show, []))
    rows = searched(request, rows, "title", "service", "assignee__username")
    if (severity := request.GET.get("severity", "").upper()) in Severity.names:
        rows = rows.filter(severity=Severity[severity])
    context = {"page": paged(request, rows.select_related("assignee")), "show": show, "tabs": list(_SHOWN)}
    return render(request, "incidents/incidents.html", context | {"severities": Severity.labels})


@page(Role.CONTRIBUTOR, methods=FORM)
def new_incident(request: PageRequest) -> HttpResponse:
    form = IncidentForm(request.project, request.POST or None)
    if form.is_valid():
        return redirect(services.open_incident(request.project, request.user, **form.cleaned_data))
    return render(request, "components/form_page.html", {"title": "Open an incident", "form": form, "verb": "Open"})


@page(Role.CONTRIBUTOR, Incident, FORM)
def edit_incident(request: PageRequest, incident: Incident) -> HttpResponse:
    form = IncidentForm(request.project, request.POST or None, instance=incident)
    if form.is_valid():
        services.edit(incident, request.user, **form.cleaned_data)
        return redirect(incident)
    return render(
        request,
        "components/form_page.html",
        {"title": f"Edit incident #{incident.pk}", "form": form, "back": incident.get_absolute_url()},
    )


@button(Role.CONTRIBUTOR, Incident)
def acknowledge(request: PageRequest, incident: Incident) -> None:
    services.acknowledge(incident, request.user)


@button(Role.CONTRIBUTOR, Incident)
def resolve(request: PageRequest, incident: Incident) -> None:
    services.resolve(incident, request.user)


@button(Role.CONTRIBUTOR, Incident)
def reopen(request: PageRequest, incident: Incident) -> None:
    services.reopen(incident, request.user)


@button(Role.CONTRIBUTOR, Incident)
def escalate(request: PageRequest, incident: Incident) -> None:
    services.escalate(incident, request.user)


@button(Role.CONTRIBUTOR, Incident)
def comment(request: PageRequest, incident: Incident) -> object:
    return services.comment(incident, request.user, request.POST.get("text", ""))


@page(Role.VIEWER)
def alerts(request: PageRequest) -> HttpResponse:
    show = request.GET.get("show", "firing")
    firing: dict = {"status": Alert.Status.FIRING}
    filters = {"firing": firing, "without an incident": firing | {"incident": None}, "muted": firing | {"muted": True}}
    filters["all"] = {}
    rows = Alert.objects.visible_to(request.access, request.project).filter(**filters.get(show, {}))
    rows = searched(request, rows, "title", "labels")
    context = {"page": paged(request, rows.select_related("source")), "show": show, "tabs": list(filters)}
    return render(request, "incidents/alerts.html", context)


@page(Role.VIEWER)
def tasks(request: PageRequest) -> HttpResponse:
    rows = Task.objects.visible_to(request.access, request.project).select_related("assignee")
    rows = searched(request, rows, "title", "assignee__username")
    undone = rows.exclude(status=Task.Status.DONE)
    lists = {"to do": undone, "mine": undone.filter(assignee=request.user), "all": rows}
    show = request.GET.get("show", "to do")
    context = {"page": paged(request, lists.get(show, rows)), "show": show, "tabs": list(lists)}
    return render(request, "incidents/tasks.html", context)


@page(Role.VIEWER, Task)
def task(request: PageRequest, task: Task) -> HttpResponse:
    return render(request, "incidents/task.html", {"task": task})


@page(Role.CONTRIBUTOR, methods=FORM)
def new_task(request: PageRequest) -> HttpResponse:
    return _task_form(request, Task(), "New task")


@page(Role.CONTRIBUTOR, Incident, FORM)
def new_incident_task(request: PageRequest, incident: Incident) -> HttpResponse:
    return _task_form(request, Task(incident=incident), f"New task for incident #{incident.pk}")


@page(Role.CONTRIBUTOR, Task, FORM)
def edit_task(request: PageRequest, task: Task) -> HttpResponse:
    return _task_form(request, task, "Edit task")


@button(Role.CONTRIBUTOR, Task)
def finish_task(request: PageRequest, task: Task) -> None:
    services.save_task(task, status=Task.Status.DONE)


def _task_form(request: PageRequest, task: Task, title: str) -> HttpResponse:
    form = TaskForm(request.project, request.POST or None, instance=task)
    if form.is_valid():
        return redirect(services.save_task(task).incident or task)
    return render(request, "components/form_page.html", {"title": title, "form": form})
