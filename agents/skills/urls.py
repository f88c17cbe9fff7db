from django.urls import path

from agents.skills import views
from policies.base.pages import MenuItem

pages = [
    path("skills/", views.skills, name="skills"),
    path("skills/import/file/", views.upload, name="import_skill"),
    path("skills/<slug:slug>/", views.skill, name="skill"),
]
menu = [MenuItem(36, "Skills", "skills")]
