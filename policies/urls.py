from django.urls import path

from policies import views
from policies.base.pages import MenuItem
from policies.roles import Role

pages = [path("audit/", views.audit_log, name="audit_log")]
menu = [MenuItem(90, "Audit log", "audit_log", Role.ADMIN)]
