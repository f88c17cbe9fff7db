from django.urls import path

from policies.base.pages import PageRequest, button
from policies.roles import Role
from runs.duties import services
from runs.duties.models import Duty


@button(Role.CONTRIBUTOR, Duty)
def retry(request: PageRequest, duty: Duty) -> None:
    services.retry(duty, request.user)


pages = [path("duties/<int:pk>/retry/", retry, name="retry_duty")]
