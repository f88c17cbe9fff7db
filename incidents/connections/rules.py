"""Checks of a connection's settings."""

import ssl
from functools import lru_cache
from typing import Any
from urllib.parse import unquote

import re2
from django.core.exceptions import ValidationError

from policies.outbound import validate_url

_REGION = re2.compile(r"[a-z]{2,4}(-[a-z]{1,12}){1,2}-\d{1,2}")
_HEADER = re2.compile(r"[A-Za-z0-9_-]{1,100}")


def validate_address(value: str) -> None:
    validate_url(value)
    if "?" in value or "#" in value:
        raise ValidationError("Leave out the query. A key belongs in the token or the headers, which are encrypted.")


def is_region(value: Any) -> bool:
    return isinstance(value, str) and value.isascii() and bool(_REGION.fullmatch(value))


def validate_region(value: str) -> None:
    if not is_region(value):
        raise ValidationError("Enter an AWS region, such as eu-west-1.")


def is_plain_path(path: str) -> bool:
    """Whether every server reads it alike: none can find a step upward in it, however often it decodes."""
    decoded = unquote(path)
    return (
        path.startswith("/")
        and len(path) <= 2000
        and path.isprintable()
        and decoded.isprintable()
        and decoded == unquote(decoded)
        and not {"?", "#"} & set(path)
        and "\\" not in decoded
        and "//" not in path
        and not any(part.partition(";")[0].strip() in (".", "..") for part in decoded.split("/"))
    )


def validate_paths(paths: list[str]) -> None:
    for path in paths:
        if not is_plain_path(path) or "*" in path:
            raise ValidationError(
                f"“{path[:80]}” is not a path such as /api/status, which covers all that is below it."
            )


def validate_headers(headers: dict[str, str]) -> None:
    for name, value in headers.items():
        if not (name.isascii() and _HEADER.fullmatch(name) and value.isprintable()):
            raise ValidationError("A header is a name of letters, digits and -, with a value on one line.")


def validate_one_line(value: str) -> None:
    if not value.isprintable():
        raise ValidationError("This must be on one line.")


@lru_cache(maxsize=64)
def trusting(certificate: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=certificate)
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # the authorities of older clusters lack key identifiers
    return context


def validate_certificate(value: str) -> None:
    try:
        trusting(value)
    except (ssl.SSLError, TypeError, ValueError):
        raise ValidationError("Enter a certificate in PEM form, from its BEGIN line to its END line.") from None
