"""GitHub's push and deployment webhooks, as changes. The repository's name is the service."""

from typing import Any
from urllib.parse import unquote_plus

from incidents.formats import values
from incidents.formats.protocol import EventIn, Format, Item, Message, Notice, load_json, whole

_FILES = {"added": "A", "modified": "M", "removed": "D"}


def split(message: Message) -> list[Any]:
    if message.body.startswith(b"payload="):  # GitHub's default content type is a form
        event = values.mapping(load_json(unquote_plus(message.text.removeprefix("payload="))), "The payload")
    else:
        (event,) = whole(message)
    name = message.headers.get("X-GitHub-Event") or ("deployment" if "deployment" in event else "push")
    paths = {"service": "repository.name", "pushed_at": "repository.pushed_at", "ref": "ref"}
    about: dict[str, Any] = {key: values.text(values.dig(event, path), 255) for key, path in paths.items()}
    if name in ("deployment", "deployment_status"):
        return [about | {"deployment": event.get("deployment"), "status": event.get("deployment_status")}]
    if name != "push":
        return [Notice(f"Not a change: GitHub's {name} event.")]
    commits = values.listed(event.get("commits")) or filter(None, [event.get("head_commit")])
    return [about | {"commit": commit} for commit in commits] or [Notice("A push with no commits.")]


def convert(item: dict[str, Any], message: Message) -> Item:
    service = item["service"]
    return _commit(item, service, message) if "commit" in item else _deployment(item, service, message)


def _commit(item: dict[str, Any], service: str, message: Message) -> EventIn:
    commit = values.mapping(item["commit"], "A commit")
    subject, _, body = values.first(commit, "message", "id").partition("\n")
    files = [f"{mark} {path}" for key, mark in _FILES.items() for path in values.listed(commit.get(key))]
    detail = {
        "author": values.first(commit, "author.username", "author.name"),
        "ref": commit.get("id"),
        "branch": item["ref"].removeprefix("refs/heads/"),
        "text": body.strip(),
        "diff": "\n".join(files),
    }
    # A commit may be days older than the push that made it matter.
    time = values.event_time(item.get("pushed_at") or commit.get("timestamp"), message.now)
    return EventIn("change", time, service, subject or "A commit", detail=values.pairs(detail))


def _deployment(item: dict[str, Any], service: str, message: Message) -> Item:
    deployment, state = values.mapping(item["deployment"], "“deployment”"), values.first(item, "status.state")
    if state and state not in ("success", "failure", "error"):
        return Notice(f"Not a change: a deployment is {state}.")
    title = f"Deploy of {values.first(deployment, 'ref', 'sha')} to {values.first(deployment, 'environment')}"
    time = values.event_time(values.first(item, "status.created_at", "deployment.created_at"), message.now)
    detail = values.picked(deployment, author="creator.login", ref="sha", text="description")
    return EventIn("change", time, service, f"{title}: {state or 'started'}", detail=detail)


def is_signed(message: Message, secret: str) -> bool:
    signature = message.headers.get("X-Hub-Signature-256", "").removeprefix("sha256=")
    return values.signed_with(secret, message.body, signature)


SAMPLE = {"ref": "refs/heads/main", "repository": {"name": "test"}, "commits": [{"id": "0", "message": "Test change"}]}
FORMAT = Format("github", "GitHub", split, convert, SAMPLE, is_signed=is_signed)
