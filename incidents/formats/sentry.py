"""Sentry's integration webhooks, and its legacy plugin. Of an event's request and user, nothing is kept."""

from typing import Any

from incidents.formats import values
from incidents.formats.protocol import AlertIn, Format, Item, Message, Notice, Unreadable, whole

_FIRES = {
    "triggered": True,
    "created": True,
    "unresolved": True,
    "resolved": False,
    "ignored": False,
    "archived": False,
}
MOST_FRAMES = 8


def split(message: Message) -> list[Any]:
    return whole(message) if message.body.strip() else []  # Sentry sends some requests with no body


def convert(item: dict[str, Any], message: Message) -> Item:
    action, data = values.first(item, "action"), item.get("data")
    if isinstance(episode := values.dig(data, "metric_alert"), dict):
        return _metric(episode, action, values.first(data, "description_text"), values.first(data, "web_url"), message)
    if isinstance(event := values.dig(data, "event") or item.get("event"), dict):
        legacy = values.picked(item, issue_id="id", web_url="url", culprit="culprit", project_slug="project")
        return _issue(legacy | event, "issue_id", "triggered", message)
    if isinstance(issue := values.dig(data, "issue"), dict) and action in _FIRES:
        return _issue(issue, "id", action, message)
    if not action:
        raise Unreadable("The body has neither an “action” nor an “event”.")
    return Notice(f"Not an alert: {message.headers.get('Sentry-Hook-Resource', 'something')} {action}.")


def _issue(issue: dict[str, Any], key: str, action: str, message: Message) -> AlertIn:
    title = values.first(issue, "title", "message", "culprit")
    labels = values.picked(issue, environment="environment", release="release", service="project_slug")
    tags = {name: said for name, said in values.tags(issue.get("tags")).items() if not name.startswith("user")}
    frames = values.listed(values.dig(issue, "exception.values.0.stacktrace.frames"))[-MOST_FRAMES:]
    stack = [" ".join(values.picked(frame, a="filename", b="lineno", c="function").values()) for frame in frames]
    # An issue that a person reopens has no newer event, and must fire all the same.
    seen = None if action == "unresolved" else values.first(issue, "datetime", "timestamp", "lastSeen")
    return values.alert(
        identity=["issue", values.first(issue, key) or title],
        firing=_FIRES[action],
        title=title,
        labels=labels | values.picked(issue, service="project.slug") | tags,
        level=issue.get("level"),
        annotations=values.pairs({"culprit": issue.get("culprit"), "stack": "\n".join(stack)}),
        link=values.first(issue, "web_url", "permalink"),
        starts_at=values.past_moment(seen, message.now),
    )


def _metric(episode: dict[str, Any], action: str, description: str, link: str, message: Message) -> AlertIn:
    title = values.first(episode, "title", "alert_rule.name")
    return values.alert(
        identity=["metric", values.first(episode, "alert_rule.id", "id") or title],
        firing=action != "resolved",
        title=title,
        labels=values.picked(episode, service="projects.0", environment="alert_rule.environment"),
        level=None if action == "resolved" else action,
        annotations=values.pairs({"description": description}),
        rule=" ".join(values.picked(episode, of="alert_rule.aggregate", where="alert_rule.query").values()),
        link=link,
        starts_at=values.past_moment(episode.get("date_started"), message.now),
    )


def is_signed(message: Message, secret: str) -> bool:
    signature = message.headers.get("Sentry-Hook-Signature") or message.headers.get("Sentry-App-Signature", "")
    return values.signed_with(secret, message.body, signature)


SAMPLE = {"action": "triggered", "data": {"event": {"issue_id": "0", "title": "Test alert", "level": "info"}}}
FORMAT = Format("sentry", "Sentry", split, convert, SAMPLE, is_signed=is_signed)
