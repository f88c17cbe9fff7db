"""CloudWatch alarms through Amazon SNS, in its envelope or raw."""

import contextlib
from typing import Any

from incidents.formats import sns, values
from incidents.formats.protocol import AlertIn, Format, Item, Message, Unreadable, load_json, whole

_RULE = ("Statistic", "MetricName", "ComparisonOperator", "Threshold")


def convert(envelope: dict[str, Any], message: Message) -> Item:
    if envelope.get("Type") in ("SubscriptionConfirmation", "UnsubscribeConfirmation"):
        return sns.confirmation(envelope)
    alarm = envelope
    with contextlib.suppress(Unreadable):
        alarm = load_json(envelope["Message"]) if isinstance(envelope.get("Message"), str) else envelope
    if values.first(alarm, "AlarmName"):
        return _alarm(alarm, values.first(envelope, "TopicArn"), message)
    if not (said := values.first(envelope, "Message")):
        raise Unreadable("The body has neither a “Message” nor an “AlarmName”.")
    title = values.first(envelope, "Subject") or said
    return values.alert(
        identity=[envelope.get("TopicArn"), title],
        firing=True,
        title=title,
        labels=values.picked(envelope, topic="TopicArn"),
        annotations={"description": said},
        starts_at=values.past_moment(envelope.get("Timestamp"), message.now),
    )


def _alarm(alarm: dict[str, Any], topic: str, message: Message) -> AlertIn:
    state = values.first(alarm, "NewStateValue").upper()
    region = values.first((values.first(alarm, "AlarmArn") or topic).split(":"), "3")
    labels = values.tags(values.dig(alarm, "Trigger.Dimensions")) | values.pairs({"region": region})
    labels |= values.picked(
        alarm, alertname="AlarmName", account="AWSAccountId", namespace="Trigger.Namespace", metric="Trigger.MetricName"
    )
    rule = values.first(alarm, "AlarmRule", "Trigger.Metrics")
    return values.alert(
        identity=[labels.get("account"), region, labels["alertname"]],  # what an ARN holds, which older bodies lack
        firing=state != "OK",  # to have too little data is no recovery
        title=labels["alertname"] + (" (insufficient data)" if state == "INSUFFICIENT_DATA" else ""),
        labels=labels,
        annotations=values.picked(alarm, summary="NewStateReason", description="AlarmDescription"),
        rule=rule or " ".join(values.first(alarm.get("Trigger"), key) for key in _RULE).strip(),
        starts_at=values.past_moment(alarm.get("StateChangeTime"), message.now),
    )


SAMPLE = {"AlarmName": "Test alert", "NewStateValue": "ALARM", "NewStateReason": "Somebody pressed the test button."}
FORMAT = Format("cloudwatch", "CloudWatch (SNS)", whole, convert, SAMPLE, is_signed=sns.is_signed, needs_secret=False)
