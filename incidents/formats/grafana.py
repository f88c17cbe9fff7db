"""Grafana's webhook: unified alerting, legacy alerting, and a custom template with a title or a text."""

from typing import Any

from incidents.formats import alertmanager, values
from incidents.formats.protocol import AlertIn, Format, Item, Message, Notice, Unreadable, whole


def split(message: Message) -> list[Any]:
    return alertmanager.split(message) if "alerts" in whole(message)[0] else whole(message)


def convert(item: Any, message: Message) -> Item:
    return _unified(item, message) if "alerts" in message.json else _flat(item)


def _unified(item: Any, message: Message) -> AlertIn:
    alert = alertmanager.convert(item, message)
    alert.annotations |= values.picked(item, values="valueString", dashboard="dashboardURL", panel="panelURL")
    if rule := alert.labels.get("rulename"):  # DatasourceError and DatasourceNoData stand in for the rule's own name
        alert.title = values.text(f"{alert.title} ({rule})", 255)
    return alert


def _flat(item: dict[str, Any]) -> Item:
    state = values.first(item, "state", "status").lower()
    if not (name := values.first(item, "ruleName", "title", "text", "message")):
        raise Unreadable("The body has no “alerts” list, “ruleName”, “title” or “text”.")
    if state in ("paused", "pending"):
        return Notice(f"The rule is {state}, which changes nothing.")
    labels = values.tags(item.get("tags"))
    matches = [values.picked(match, metric="metric", value="value") for match in values.listed(item.get("evalMatches"))]
    found = ", ".join(" = ".join(match.values()) for match in matches[:50])
    return values.alert(
        identity=[item.get("orgId"), item.get("ruleId") or name],
        firing=state not in ("ok", "resolved"),
        title=name,
        labels=labels,
        level=labels.get("severity"),
        annotations=values.pairs({"description": item.get("message"), "state": state, "values": found}),
        link=item.get("ruleUrl"),
    )


def is_signed(message: Message, secret: str) -> bool:
    stamp = message.headers.get("X-Grafana-Alerting-Timestamp")
    signed = f"{stamp}:".encode() + message.body if stamp else message.body
    return values.signed_with(secret, signed, message.headers.get("X-Grafana-Alerting-Signature", ""))


FORMAT = Format("grafana", "Grafana", split, convert, alertmanager.SAMPLE, is_signed=is_signed)
