from django.urls import path

from approvals import views
from policies.base.pages import MenuItem

pages = [
    path("approvals/", views.inbox, name="approvals"),
    path("approvals/<int:pk>/", views.approval, name="approval"),
    path("approvals/<int:pk>/approve/", views.approve, name="approve"),
    path("approvals/<int:pk>/reject/", views.reject, name="reject"),
    path("approvals/<int:pk>/confirm/", views.confirm, name="confirm_step"),
]
menu = [MenuItem(15, "Approvals", "approvals")]
