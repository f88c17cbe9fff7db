from django.urls import path

from policies.base.pages import MenuItem
from runs.statistics import views

pages = [path("usage/", views.usage, name="usage"), path("usage.csv", views.usage_csv, name="usage_csv")]
menu = [MenuItem(80, "Usage", "usage")]
