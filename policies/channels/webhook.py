"""Webhooks, signed as the Standard Webhooks specification describes."""

import base64
import hmac
import json
import time
from dataclasses import asdict

from django.core.exceptions import ValidationError

from policies import outbound
from policies.channels.message import Kind, Message, Undelivered
from policies.severity import Severity

SECONDS = 10
_WORTH_RETRYING = (404, 408, 409, 425, 429)  # a proxy answers 404 while what is behind it is being deployed


def validate_secret(secret: str) -> None:
    try:
        if not _key(secret):
            raise ValidationError({"secret": "A webhook needs a secret to be signed with."})
    except ValueError:
        raise ValidationError({"secret": "What follows whsec_ must be Base64."}) from None


async def post(url: str, secret: str, message: Message) -> None:
    extras = {"severity": Severity(message.severity).label.lower(), "paging": message.kind == Kind.PAGE}
    body, now = json.dumps(asdict(message) | extras).encode(), int(time.time())
    signature = hmac.digest(_key(secret), f"{message.key}.{now}.".encode() + body, "sha256")
    headers = {
        "Content-Type": "application/json",
        "Webhook-Id": message.key,
        "Webhook-Timestamp": str(now),
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        reply = await outbound.fetch("POST", url, data=body, headers=headers, seconds=SECONDS, limit=1024)
    except outbound.OutboundError as error:
        raise Undelivered(str(error), final=isinstance(error, outbound.Refused)) from None
    if reply.status >= 300:
        final = reply.status < 500 and reply.status not in _WORTH_RETRYING
        raise Undelivered(f"The webhook answered {reply.status}.", final=final)


def _key(secret: str) -> bytes:
    return base64.b64decode(secret[6:], validate=True) if secret.startswith("whsec_") else secret.encode()
