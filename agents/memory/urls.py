from django.urls import path

from agents.memory import views
from policies.base.pages import MenuItem

pages = [
    path("memory/", views.memories, name="memories"),
    path("memory/<int:pk>/", views.memory, name="memory"),
    path("memory/<int:pk>/correct/", views.correct, name="correct_memory"),
    path("memory/<int:pk>/mark/", views.mark, name="mark_memory"),
    path("memory/<int:pk>/delete/", views.delete, name="delete_memory"),
]
menu = [MenuItem(37, "Memory", "memories")]
