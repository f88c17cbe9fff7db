from django.urls import path

from incidents.notifications import views
from policies.base.pages import MenuItem

pages = [
    path("notifications/", views.notifications, name="notifications"),
    path("notifications/channels/<slug:slug>/test/", views.test_channel, name="test_channel"),
    path("notifications/rosters/<slug:slug>/test/", views.test_roster, name="test_roster"),
]
menu = [MenuItem(55, "Notifications", "notifications")]
