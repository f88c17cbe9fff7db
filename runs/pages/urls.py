from django.urls import path

from policies.base.pages import MenuItem
from runs.pages import agents, home, incident, runs

pages = [
    path("", home.home, name="home"),
    path("incidents/<int:pk>/", incident.incident, name="incident"),
    path("incidents/<int:pk>/run/", incident.run_agent, name="run_agent"),
    path("agents/", agents.agents, name="agents"),
    path("agents/<slug:slug>/", agents.agent, name="agent"),
    path("agents/<slug:slug>/test/", agents.test, name="test_agent"),
    path("agents/<slug:slug>/delete/", agents.delete, name="delete_agent"),
    path("runs/", runs.runs, name="runs"),
    path("runs/<int:pk>/", runs.run, name="run"),
    path("runs/<int:pk>/cancel/", runs.cancel, name="cancel_run"),
]
menu = [MenuItem(0, "Home", "home"), MenuItem(30, "Agents", "agents"), MenuItem(32, "Runs", "runs")]
