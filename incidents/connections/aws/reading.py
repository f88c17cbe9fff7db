"""Reads from AWS. botocore signs each request, and our outbound client sends it."""

import asyncio
import os
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import Any

import orjson
from yarl import URL

from incidents.connections import calling
from incidents.connections.calling import NotAllowed
from incidents.connections.kinds import AWS_CALLS
from incidents.connections.models import Connection
from incidents.connections.rules import is_region

MOST_PAGES = 5
HIDDEN = "(not shown)"
_SECRET_WORDS = ("password", "secret", "userdata", "authtoken")
_OF_A_TRAIL = ("awsRegion", "sourceIPAddress", "errorCode", "errorMessage")
_thread = ThreadPoolExecutor(1, "aws")
_assumed: dict[tuple[str, str], tuple[float, Any]] = {}


def calls_of(connection: Connection) -> list[str]:
    every = [f"{service}:{call}" for service, calls in AWS_CALLS.items() for call in calls]
    return [operation for operation in every if connection.allows(operation)]


def region_for(connection: Connection, regions: dict[str, Any] | None, asked: str) -> str:
    """`regions` is the agent's entry for the connection."""
    region = asked or (regions or {}).get("default") or connection.region
    if (allowed := (regions or {}).get("allowed")) and region not in allowed:
        raise NotAllowed(f"That region is not allowed. Use one of: {', '.join(allowed)}.")
    if not is_region(region):
        raise NotAllowed("Name a region such as eu-west-1.")
    return region


async def read(connection: Connection, operation: str, parameters: dict[str, Any], region: str) -> dict[str, Any]:
    """Its pages as one, without secrets or environment values. It has `More` if pages remain."""
    service, _, call = operation.partition(":")
    if call not in AWS_CALLS.get(service, ()):
        known = ", ".join(calls_of(connection))
        raise NotAllowed(f"That call is never made, as it may write or return secrets. Use one of: {known}.")
    calling.require(connection, operation)
    keys, whole = await _keys(connection), dict[str, Any]()
    asks, tells = await _sdk("paging", service, call)
    for _ in range(MOST_PAGES):
        page = await _call(connection, service, call, parameters, region, keys)
        token = page.pop(tells, None)
        for name, value in page.items():
            whole[name] = whole.get(name, []) + value if isinstance(value, list) else value
        if not token or token == parameters.get(asks):
            return _scrubbed("", whole)
        parameters = parameters | {asks: token}
    return {"More": "Pages remain unread. Narrow the call with filters or a period."} | _scrubbed("", whole)


async def verify(connection: Connection) -> None:
    identity = await _call(connection, "sts", "GetCallerIdentity", {}, connection.region, await _keys(connection))
    if not identity.get("Arn"):
        raise calling.Failed(f"{connection.slug} did not answer as AWS does.")


async def _sdk(function: str, *args: Any) -> Any:
    def run() -> Any:
        try:
            sdk = import_module("incidents.connections.aws.sdk")
        except ModuleNotFoundError:
            raise NotAllowed("AWS needs a library that is not installed. Install firstwatch[aws].") from None
        return getattr(sdk, function)(*args)

    return await asyncio.get_running_loop().run_in_executor(_thread, run)


async def _call(
    connection: Connection, service: str, call: str, parameters: dict[str, Any], region: str, keys: Any
) -> dict[str, Any]:
    signed = await _sdk("sign", service, call, parameters, region, connection.url, keys)
    url = URL(signed.url, encoded=True)
    reply = await calling.fetch(connection, signed.method, url, headers=signed.headers, data=signed.body or None)
    if reply.cut:
        raise calling.too_large(connection)
    return await _sdk("parse", service, call, reply)


async def _keys(connection: Connection) -> Any:
    if not connection.machine_credentials:
        return connection.access_key_id, connection.secret_access_key, connection.token or None
    if keys := await _sdk("machine_keys") or await _pod_keys(connection):
        return keys
    raise NotAllowed("This machine has no AWS credentials in its environment, credentials file or web identity.")


async def _pod_keys(connection: Connection) -> Any:
    """Of the role that EKS gives a pod's service account."""
    role, file = os.environ.get("AWS_ROLE_ARN"), Path(os.environ.get("AWS_WEB_IDENTITY_TOKEN_FILE", ""))
    if not role or not file.is_file():
        return None
    until, keys = _assumed.get((role, connection.url), (0, None))
    if until < time.time():
        asked = {"RoleArn": role, "RoleSessionName": "firstwatch", "WebIdentityToken": file.read_text().strip()}
        reply = await _call(connection, "sts", "AssumeRoleWithWebIdentity", asked, connection.region, None)
        with calling.understood(connection):
            keys = tuple(reply["Credentials"][name] for name in ("AccessKeyId", "SecretAccessKey", "SessionToken"))
            _assumed[role, connection.url] = reply["Credentials"]["Expiration"].timestamp() - 300, keys
    return keys


def _scrubbed(key: str, value: Any) -> Any:
    if key == "Environment" and isinstance(value, dict):  # Lambda's; its Error can quote the values
        return dict.fromkeys(value.get("Variables", {}), HIDDEN)
    if key == "environment" and isinstance(value, list):  # an ECS task's overrides
        return {one.get("name", ""): HIDDEN for one in value}
    if key == "CloudTrailEvent":  # it repeats the request and the reply, whatever they held
        event = orjson.loads(value)
        return {name: event[name] for name in _OF_A_TRAIL if name in event}
    if isinstance(value, dict):
        inner = {name: _scrubbed(name, one) for name, one in value.items()}
        return {name: one for name, one in inner.items() if one not in (None, "", [], {})}
    if isinstance(value, list):
        return [_scrubbed(key, one) for one in value]
    if isinstance(value, bytes) or (isinstance(value, str) and any(map(key.lower().count, _SECRET_WORDS))):
        return HIDDEN
    return value.replace(microsecond=0) if isinstance(value, datetime) else value
