"""Fills the admin with every subject's models, and trims the libraries' own."""

from django.contrib import admin
from django.contrib.auth.models import Group, User

from policies.admin import UserAdmin
from policies.base.discovery import discover


def filled_site() -> admin.AdminSite:
    admin.autodiscover()
    discover("admin")
    # Groups and global permissions would reach across projects, and django-q2's admin can schedule any function.
    for model in list(admin.site._registry):
        if model in (Group, User) or model._meta.app_label in ("django_q", "knox"):
            admin.site.unregister(model)
    admin.site.register(User, UserAdmin)
    return admin.site
