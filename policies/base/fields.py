"""Model fields for credentials and for lists."""

import base64
import hashlib
import json
from functools import cache
from typing import Any

from cryptography.fernet import Fernet
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.crypto import salted_hmac

from policies.base.text import nearest


@cache
def _cipher() -> Fernet:
    return Fernet(base64.urlsafe_b64encode(salted_hmac("firstwatch.credentials", "", algorithm="sha256").digest()))


def encrypt(value: Any) -> str:
    return _cipher().encrypt(json.dumps(value).encode()).decode() if value else ""


def decrypt(stored: str) -> Any:
    return json.loads(_cipher().decrypt(stored))


def hash_token(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


class SecretField(models.TextField):
    """Text that is encrypted at rest, write-only in every interface and left out of the audit log."""

    empty: type = str

    def from_db_value(self, value: str | None, *_: Any) -> Any:
        return decrypt(value) if value else self.empty()

    def get_prep_value(self, value: Any) -> str:
        return encrypt(value)


class SecretMapField(SecretField):
    """Names and secret values, such as headers."""

    empty = dict

    def to_python(self, value: Any) -> Any:
        validate_text_map(value)
        return value


class TokenField(models.CharField):
    """The hash of a token. Every interface takes the token itself and never gives it back."""


class TextListField(models.JSONField):
    """A list of short texts: edited one a line or, with `choose_from`, ticked."""

    def __init__(self, *args: Any, choose_from: tuple[str, ...] = (), **kwargs: Any) -> None:
        self.choose_from = choose_from
        kwargs = {"default": list, "blank": True, **kwargs}
        super().__init__(*args, **kwargs)

    def to_python(self, value: Any) -> Any:
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise ValidationError("Expected a list of texts.")
        if self.choose_from and (unknown := [item for item in value if item not in self.choose_from]):
            raise ValidationError(f"“{unknown[0][:80]}” is not known. {nearest(unknown[0], self.choose_from)}")
        return value


class TextMapField(models.JSONField):
    """Names and values, edited as `name: value` a line."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs = {"default": dict, "blank": True, **kwargs}
        super().__init__(*args, **kwargs)

    def to_python(self, value: Any) -> Any:
        validate_text_map(value)
        return value


def validate_text_map(value: Any) -> None:
    if not isinstance(value, dict) or not all(isinstance(item, str) for item in value.values()):
        raise ValidationError("Expected names, each with a text as its value.")
