"""What Amazon SNS wraps around a message: its signature, and the link that confirms a subscription."""

import base64
from functools import lru_cache
from typing import Any

import re2
from cryptography import x509
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15

from incidents.formats import values
from incidents.formats.protocol import Message, Notice, TryLater, Unreadable, whole
from policies import outbound

# The whole host is checked: anybody can own a name such as sns.s3.amazonaws.com.
_AT_AMAZON = r"https://sns\.[a-z]{2}(-[a-z]+)+-\d\.amazonaws\.com(\.cn)?/"
_CONFIRMATION = re2.compile(_AT_AMAZON + r"\?[!-~]+")
_CERTIFICATE = re2.compile(_AT_AMAZON + r"[\w-]+\.pem")
_NOTIFICATION_KEYS = ("Message", "MessageId", "Subject", "Timestamp", "TopicArn", "Type")
_CONFIRMATION_KEYS = ("Message", "MessageId", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type")


def confirmation(envelope: dict[str, Any]) -> Notice:
    topic, link = values.first(envelope, "TopicArn"), values.first(envelope, "SubscribeURL")
    if envelope["Type"] == "UnsubscribeConfirmation":
        return Notice(f"The subscription to {topic} has ended.")
    if not _CONFIRMATION.fullmatch(link):
        raise Unreadable("The confirmation link does not lead to Amazon SNS.")
    return Notice(f"SNS sends nothing from {topic} until an admin confirms the subscription.", link)


def is_signed(message: Message, secret: str) -> bool:
    (envelope,) = whole(message)
    address = values.first(envelope, "SigningCertURL")
    digest = {"1": hashes.SHA1, "2": hashes.SHA256}.get(values.first(envelope, "SignatureVersion"))
    if not digest or not _CERTIFICATE.fullmatch(address):
        return False
    keys = _NOTIFICATION_KEYS if envelope.get("Type") == "Notification" else _CONFIRMATION_KEYS
    signed = "".join(f"{key}\n{envelope[key]}\n" for key in keys if envelope.get(key) is not None)
    try:
        signature = base64.b64decode(values.first(envelope, "Signature"))
        _public_key(address).verify(signature, signed.encode(), PKCS1v15(), digest())
    except (InvalidSignature, ValueError):
        return False
    return True


@lru_cache(maxsize=64)
def _public_key(address: str) -> Any:
    try:
        reply = outbound.wait_for(outbound.fetch("GET", address, seconds=5, limit=2**16))
    except outbound.OutboundError as error:
        raise TryLater(f"The signing certificate could not be fetched. {error}") from None
    if reply.status >= 500:
        raise TryLater(f"The signing certificate could not be fetched: the answer was {reply.status}.")
    return x509.load_pem_x509_certificate(reply.body).public_key()
