"""A project to test with, set up and spoken to as users do."""

import json

from django.contrib.auth.models import User
from django.test import Client
from rest_framework.test import APIClient

from config.projectfile.applying import apply
from incidents.models import Incident
from policies.models import Project
from policies.people import new_api_token
from runs.models import Run
from tests.support.senders import SOURCES_AND_POLICY, TOKEN, alertmanager_body
from tests.support.workers import work

ROLES = ("viewer", "contributor", "editor", "admin")


def client_of(user):
    """Signed in for pages and the admin, with a token for the API."""
    client = APIClient()
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    client.credentials(HTTP_AUTHORIZATION=f"Bearer {new_api_token(user)}")
    return client


class Shop:
    """Has a member in each role, the sources `prom` and `events`, and the policy `everything`."""

    def __init__(self, slug="shop"):
        self.slug, self._clients = slug, {}
        self.apply(members=[{"user": f"{slug}-{role}", "role": role} for role in ROLES], **SOURCES_AND_POLICY)

    @property
    def project(self):
        return Project.objects.get(slug=self.slug)

    def apply(self, project=None, **sections):
        return apply({"project": {"slug": self.slug, **(project or {})}, **sections}, "test")

    def use(self, model, **settings):
        """Makes the scripted model the project's provider."""
        self.apply(providers=[{"slug": "main", "base_url": model.base_url, "default_model": "scripted", **settings}])

    def agent(self, slug="helper", **settings):
        """Adds or changes a custom agent, which reads both sources unless told otherwise."""
        self.apply(
            agents=[{"slug": slug, "prompt": "Find the cause.", "tools": {"sources": ["prom", "events"]}, **settings}]
        )
        return self.project.agent_set.get(slug=slug)

    def user(self, role):
        return User.objects.get(username=f"{self.slug}-{role}")

    def client(self, role="admin"):
        if role not in self._clients:
            self._clients[role] = client_of(self.user(role))
        return self._clients[role]

    def api(self, method, path, data=None, role="admin"):
        return getattr(self.client(role), method)(f"/api/v1/projects/{self.slug}/{path}", data)

    def listed(self, path, role="admin"):
        response = self.api("get", path, role=role)
        assert response.status_code == 200, response.content
        return response.json()["results"]

    def page(self, path, role="admin"):
        response = self.client(role).get(f"/p/{self.slug}/{path}")
        assert response.status_code == 200
        return response.text

    def submit(self, path, data=None, role="admin"):
        """Posts a page's form, and follows where it leads."""
        return self.client(role).post(f"/p/{self.slug}/{path}", data or {}, format="multipart", follow=True)

    def post(self, source, body, suffix="", **headers):
        raw = body if isinstance(body, bytes | str) else json.dumps(body)
        headers = {"Authorization": f"Bearer {TOKEN}"} | headers
        return Client().post(f"/ingest/{self.slug}/{source}/{suffix}", raw, "application/json", headers=headers)

    def alert(self, name="CheckoutDown", status="firing", **labels):
        """Sends an alert, and returns the latest incident."""
        assert self.post("prom", alertmanager_body({"alertname": name, **labels}, status=status)).status_code == 200
        return Incident.objects.filter(project__slug=self.slug).first()

    def logs(self, *messages, service="checkout", **fields):
        lines = [{"kind": "log", "service": service, "message": message, **fields} for message in messages]
        assert self.post("events", lines).json()["accepted"] == len(lines)

    def start(self, agent="helper", incident=None, how="run"):
        """Starts an agent by hand, without driving it."""
        response = self.api("post", f"agents/{agent}/{how}/", {"incident": (incident or self.alert()).pk})
        assert response.status_code == 201, response.content
        return Run.objects.get(pk=response.json()["id"])

    def run(self, agent="helper", incident=None, how="run"):
        """Starts an agent by hand, and drives it as far as it goes."""
        run = self.start(agent, incident, how)
        work()
        return Run.objects.get(pk=run.pk)

    def notes(self, incident):
        return [entry["text"] for entry in self.listed(f"incidents/{incident.pk}/timeline/") if entry["kind"] == "note"]
