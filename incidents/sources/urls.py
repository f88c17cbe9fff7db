from django.urls import path

from incidents.sources import views
from policies.base.pages import MenuItem

pages = [
    path("sources/", views.sources, name="sources"),
    path("sources/<slug:slug>/", views.source, name="source"),
    path("sources/<slug:slug>/token/", views.new_token, name="source_token"),
    path("sources/<slug:slug>/test/", views.test, name="source_test"),
]
menu = [MenuItem(70, "Sources", "sources")]
