"""schemathesis against every operation of the API, in a process that can reach nothing and runs no worker.

API_EXAMPLES sets how many requests of each sort an operation gets.
"""

import asyncio
import json
import os
import random
import socket
import subprocess
import sys
from collections import Counter
from urllib.parse import urlencode

import pytest
import schemathesis
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import resolve
from hypothesis import Phase, given, settings
from knox.models import AuthToken
from schemathesis import GenerationMode

from tests.samples import fill_all
from tests.support.installation import ROOT
from tests.support.offline import offline
from tests.support.routes import Route
from tests.support.shop import client_of

EXAMPLES = int(os.environ.get("API_EXAMPLES", "3"))
AWKWARD = {
    "integer": [-1, 0, 2**15, 2**31 - 1, 2**31, 2**63 - 1, 2**63, 10**30],
    "number": [-1, 1e308, "nan", "inf"],
    "string": ["", " ", "a\0", "\ud800", "(", "{{", "http://[", "x" * 300, "0001-01-01", "9999-12-31T23:59:59-23:59"],
    "array": [[None], [[]], [""], ["("], [2**63], ["x" * 300]],
    "object": [{"": ""}, {"a": None}, {"a": "("}, {"\0": "a"}, {"x" * 300: "\n"}],
}


def test_nothing_can_be_reached_while_offline():
    with socket.create_server(("127.0.0.1", 0)) as listener, socket.socket() as caller, offline():
        with pytest.raises(OSError, match="unreachable"):
            caller.connect(listener.getsockname())
        with pytest.raises(socket.gaierror):
            socket.getaddrinfo("localhost", 80)


@pytest.fixture
def on_postgresql(request):
    """The same test in a second process, side by side with this one. None if this one has PostgreSQL."""
    if "DATABASE_URL" in os.environ:
        yield None
        return
    command = [sys.executable, "-m", "pytest", "-q", "--show-capture=no", "--nomigrations", request.node.nodeid]
    environment = os.environ | {"DATABASE_URL": request.getfixturevalue("postgres").url}
    with subprocess.Popen(command, env=environment, cwd=ROOT, stdout=subprocess.PIPE, text=True) as twin:
        yield twin
        twin.kill()


def test_no_request_causes_a_server_error(on_postgresql, shop, caplog, monkeypatch):
    monkeypatch.setattr(asyncio, "sleep", lambda _, sleep=asyncio.sleep: sleep(0))  # between tries of a provider
    fill_all(shop)
    client = client_of(User.objects.create_superuser("root"))
    User.objects.create_user("spare")
    client.raise_request_exception = False
    document = client.get("/api/v1/schema/?format=json").json()
    statuses, faults = Counter(), {}
    with offline():
        for result in schemathesis.openapi.from_dict(document).get_all_operations():
            operation = result.ok()
            url, answers = sample_url(operation.path, shop), set()
            for query, body in [({}, {}), *generated(operation), *awkward(operation, document)]:
                caplog.clear()
                response = send(client, operation, url, query, body)
                answers.add(response.status_code)
                statuses[response.status_code] += 1
                # The product answers 409 to a broken constraint, which only a race can excuse.
                errors = [record.exc_info[1] for record in caplog.records if record.exc_info]
                if response.status_code >= 500 or "lost a race" in caplog.text:
                    faults.setdefault(f"{operation.label}: {errors!r:.200}", f"{query!r:.200} {body!r:.300}")
            assert answers - {401, 403, 404}, f"{operation.label} never got as far as its sample."
    print(statuses)
    assert not faults, "\n".join(f"{fault} <- {request}" for fault, request in faults.items())
    assert statuses[200] > statuses.total() / 10, "Too few requests got past validation."
    if on_postgresql:
        report, _ = on_postgresql.communicate()
        assert on_postgresql.returncode == 0, report


def sample_url(template, shop):
    if "{token_key}" in template:
        return template.format(token_key=AuthToken.objects.get(user__username="root").token_key)
    if template.startswith("/api/v1/plans/"):
        return template.format(slug="starter")
    match = resolve(template.format(project=shop.slug, id=1, slug="any"))
    route = Route(match.view_name, match.func, list(match.kwargs))
    return route.url(shop)


def generated(operation):
    """Requests that the schema allows, and requests that it forbids."""
    if not operation.body and not operation.query:
        return []
    cases, fixed = [], {parameter.name: "1" for parameter in operation.path_parameters}
    strategies = [operation.as_strategy(generation_mode=mode, path_parameters=fixed) for mode in GenerationMode]

    @settings(max_examples=2 * EXAMPLES, phases=[Phase.generate])
    @given(strategies[0] | strategies[1])
    def collect(case):
        cases.append((case.query or {}, case.body if operation.body else {}))

    collect()
    return cases


def awkward(operation, document):
    """One awkward value in a request that is otherwise sound, which gets further than a request made of chance."""
    queries = [
        ({parameter.name: value}, {})
        for parameter in operation.query
        for value in ("a\0", "nan", "1e999", 2**63, -1, "0001-01-01", '"(')
    ]
    bodies = []
    if operation.body and operation.method != "put":
        [content] = operation.definition.raw["requestBody"]["content"].values()
        schema = resolved(content["schema"], document)
        sound = {name: schema["properties"][name].get("enum", ["helper"])[0] for name in schema.get("required", [])}
        bodies = [({}, sound | body) for body in spoilt(schema, document)]
    both = queries + bodies
    return random.Random(operation.label).sample(both, min(len(both), EXAMPLES**2))


def resolved(schema, document):
    name = schema.get("allOf", [schema])[0].get("$ref")
    return document["components"]["schemas"][name.rpartition("/")[2]] if name else schema


def spoilt(schema, document):
    schema = resolved(schema, document)
    for name, inner in schema.get("properties", {}).items():
        yield from ({name: value} for value in spoilt(inner, document))
    if "$ref" in schema.get("items", {}):
        yield from ([value] for value in spoilt(schema["items"], document))
    if "properties" not in schema and "type" in schema:
        yield from schema["enum"] if "enum" in schema else [None, *AWKWARD.get(schema["type"], [True, False])]


def send(client, operation, url, query, body):
    """Leaves the samples as they were."""
    url = f"{url}?{urlencode(query, doseq=True, errors='replace')}"
    with transaction.atomic():
        if any(option.media_type == "multipart/form-data" for option in operation.body):
            response = client.post(url, as_form(body), format="multipart")
        else:
            response = client.generic(operation.method.upper(), url, json.dumps(body, default=repr), "application/json")
        transaction.set_rollback(True)
    return response


def as_form(body):
    fields = {
        str(name).encode(errors="replace").decode(): str(value).encode(errors="replace")
        for name, value in (body.items() if isinstance(body, dict) else ())
    }
    return fields | {"file": SimpleUploadedFile("sample.csv", fields.get("file", b"title\nBackups\n"))}
