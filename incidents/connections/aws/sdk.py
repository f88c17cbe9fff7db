"""botocore writes, signs and parses, and never sends. Loaded on first use, and used from one thread."""

import os
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import botocore.session
from botocore import UNSIGNED, credentials, exceptions, parsers, xform_name
from botocore.config import Config

from incidents.connections.calling import Failed, NotAllowed
from policies.outbound import Response

Keys = tuple[str, str, str | None]


@dataclass
class Signed(Exception):
    """A request, caught just as botocore would send it."""

    method: str
    url: str
    headers: dict[str, str] = field(repr=False)
    body: Any = field(repr=False)


@cache
def _session() -> Any:
    """Reads no profile and no file of the machine's."""
    nowhere = dict.fromkeys(["config_file", "credentials_file"], (None, None, os.devnull, None))
    unset = dict.fromkeys(["profile", "ca_bundle", "csm_enabled"], (None, None, None, None))
    return botocore.session.Session(session_vars=nowhere | unset)


@lru_cache(maxsize=32)
def _client(service: str, region: str, url: str, keys: Keys | None) -> Any:
    settings = Config(
        signature_version=None if keys else UNSIGNED,
        defaults_mode="legacy",  # "auto" would ask the metadata service
        ignore_configured_endpoint_urls=True,
        inject_host_prefix=False,
        account_id_endpoint_mode="disabled",  # or a table's ARN would choose the host
        endpoint_discovery_enabled=False,
        retries={"mode": "standard", "total_max_attempts": 1},
        proxies={},
    )
    names = ("aws_access_key_id", "aws_secret_access_key", "aws_session_token")
    given = dict(zip(names, keys or (), strict=False))
    client = _session().create_client(service, region, endpoint_url=url or None, config=settings, **given)
    client.meta.events.register_first("before-send", _catch)
    return client


def _catch(request: Any, **_: Any) -> None:
    headers = {name: value.decode() if isinstance(value, bytes) else value for name, value in request.headers.items()}
    raise Signed(request.method, request.url, headers, request.body)


def sign(service: str, call: str, parameters: dict[str, Any], region: str, url: str, keys: Keys | None) -> Signed:
    try:
        getattr(_client(service, region, url, keys), xform_name(call))(**parameters)
    except Signed as request:
        return request
    except (exceptions.BotoCoreError, ValueError, TypeError) as error:
        shape = _model(service).operation_model(call).input_shape
        raise NotAllowed(f"{error}\n{call} takes: {_outline(shape, 2)}") from None
    raise Failed("The request could not be written.")


def parse(service: str, call: str, reply: Response) -> dict[str, Any]:
    model = _model(service)
    raw = {"status_code": reply.status, "headers": reply.headers, "body": reply.body, "context": {}}
    parser = parsers.create_parser(getattr(model, "resolved_protocol", model.protocol))
    try:
        parsed = parser.parse(raw, model.operation_model(call).output_shape)
    except (parsers.ResponseParserError, ValueError, LookupError, TypeError, AttributeError):
        raise Failed(f"The answer ({reply.status}) is not one that AWS gives.", reply.status) from None
    if reply.status >= 300:
        error = parsed.get("Error", {})
        raise Failed(f"AWS answered {reply.status} {error.get('Code', '')}: {error.get('Message', '')}", reply.status)
    parsed.pop("ResponseMetadata", None)
    return parsed


def paging(service: str, call: str) -> tuple[str, str]:
    """The parameter that asks for the next page, and the field of a reply that holds its value."""
    try:
        found = _session().get_paginator_model(service).get_paginator(call)
    except (ValueError, exceptions.DataNotFoundError):
        return "", ""
    return found["input_token"], found["output_token"]


def machine_keys() -> Keys | None:
    """From the environment or the credentials file. The other usual places are link-local, or run a program."""
    file = os.environ.get("AWS_SHARED_CREDENTIALS_FILE") or str(Path.home() / ".aws" / "credentials")
    shared = credentials.SharedCredentialProvider(file, os.environ.get("AWS_PROFILE", "default"))
    try:
        found = credentials.EnvProvider().load() or shared.load()
        return found and tuple(found.get_frozen_credentials())[:3]
    except (exceptions.BotoCoreError, RuntimeError):
        raise NotAllowed("This machine's AWS credentials are incomplete or have expired.") from None


@cache
def _model(service: str) -> Any:
    return _session().get_service_model(service)


def _outline(shape: Any, depth: int) -> str:
    if shape.type_name == "list":
        return f"[{_outline(shape.member, depth)}]"
    if shape.type_name != "structure" or not depth:
        return shape.type_name
    inner = [
        f"{name}{'' if name in shape.required_members else '?'}: {_outline(member, depth - 1)}"
        for name, member in shape.members.items()
    ]
    return f"{{{', '.join(inner)}}}"
