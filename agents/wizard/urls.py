from django.urls import path

from agents.wizard import views

pages = [
    # No slug has a plus, so no agent can hide this page.
    path("agents/+/", views.new_agent, name="new_agent"),
    path("agents/<slug:slug>/settings/", views.agent_settings, name="agent_settings"),
    path("agents/<slug:slug>/switch/", views.switch, name="switch_agent"),
]
