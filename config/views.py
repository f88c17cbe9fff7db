from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from policies.access import access_of
from policies.base.pages import signed_in


@signed_in
def start(request: HttpRequest) -> HttpResponse:
    project = access_of(request).projects().first()
    return redirect("home", project.slug) if project else render(request, "config/no_project.html")
