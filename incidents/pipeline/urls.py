from django.urls import path

from incidents.pipeline import views

pages = [
    path("pipeline-rules/<slug:slug>/remove/", views.remove, name="pipeline_rule_remove"),
    path("pipeline-rules/<slug:slug>/try/", views.try_out, name="pipeline_rule_try"),
]
