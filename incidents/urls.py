from django.urls import path

from incidents import views
from policies.base.pages import MenuItem

pages = [
    path("incidents/", views.incidents, name="incidents"),
    path("incidents/new/", views.new_incident, name="new_incident"),
    path("incidents/<int:pk>/edit/", views.edit_incident, name="edit_incident"),
    path("incidents/<int:pk>/acknowledge/", views.acknowledge, name="acknowledge"),
    path("incidents/<int:pk>/resolve/", views.resolve, name="resolve"),
    path("incidents/<int:pk>/reopen/", views.reopen, name="reopen"),
    path("incidents/<int:pk>/escalate/", views.escalate, name="escalate"),
    path("incidents/<int:pk>/comment/", views.comment, name="comment"),
    path("incidents/<int:pk>/task/", views.new_incident_task, name="new_incident_task"),
    path("alerts/", views.alerts, name="alerts"),
    path("tasks/", views.tasks, name="tasks"),
    path("tasks/new/", views.new_task, name="new_task"),
    path("tasks/<int:pk>/", views.task, name="task"),
    path("tasks/<int:pk>/edit/", views.edit_task, name="edit_task"),
    path("tasks/<int:pk>/done/", views.finish_task, name="finish_task"),
]
menu = [MenuItem(10, "Incidents", "incidents"), MenuItem(12, "Alerts", "alerts"), MenuItem(20, "Tasks", "tasks")]
