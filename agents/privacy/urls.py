from django.urls import path

from agents.privacy import views

pages = [path("agents/<slug:slug>/privacy/", views.agent_privacy, name="agent_privacy")]
