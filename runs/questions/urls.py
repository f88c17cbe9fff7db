from django.urls import path

from policies.base.pages import MenuItem
from policies.roles import Role
from runs.questions import views

pages = [
    path("questions/", views.questions, name="questions"),
    path("questions/<int:pk>/", views.question, name="question"),
    path("questions/<int:pk>/insight/", views.save_insight, name="save_insight"),
    path("questions/<int:pk>/task/", views.new_task, name="question_task"),
    path("questions/<int:pk>/tasks/", views.new_tasks, name="question_tasks"),
    path("questions/insights/", views.insights, name="insights"),
    path("questions/insights/<int:pk>/delete/", views.delete_insight, name="delete_insight"),
]
menu = [MenuItem(50, "Questions", "questions", Role.CONTRIBUTOR)]
