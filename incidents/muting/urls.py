from django.urls import path

from incidents.muting import views

pages = [
    path("alerts/mutes/", views.mutes, name="mutes"),
    path("alerts/mutes/new/", views.new_mute, name="new_mute"),
    path("alerts/mutes/<int:pk>/end/", views.end_mute, name="end_mute"),
    path("incidents/<int:pk>/mute/", views.mute_incident, name="mute_incident"),
]
