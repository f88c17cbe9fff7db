from django.urls import path

from incidents.register import views
from policies.base.pages import MenuItem
from policies.roles import Role

pages = [
    path("register/", views.register, name="register"),
    path("register/import/", views.upload, name="import_register"),
]
menu = [MenuItem(52, "Register", "register", Role.CONTRIBUTOR)]
