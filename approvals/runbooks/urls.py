from django.urls import path

from approvals.runbooks import views
from policies.base.pages import MenuItem

pages = [
    path("runbooks/", views.runbooks, name="runbooks"),
    path("runbooks/<slug:slug>/", views.runbook, name="runbook"),
    path("runbooks/targets/<slug:slug>/", views.target, name="target"),
]
menu = [MenuItem(55, "Runbooks", "runbooks")]
