"""Brings the database up to date and, the first time, makes what a new installation needs."""

import fcntl
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor

from config.projectfile.applying import apply
from policies.base.db import lock
from policies.models import Project


@dataclass
class Welcome:
    """Secrets that were just made, and are shown this once."""

    password: str = ""
    tokens: dict[str, str] = field(default_factory=dict)


def migrate() -> None:
    try:
        executor = MigrationExecutor(connection)
    except OperationalError as error:
        raise CommandError(f"Cannot open the database: {error}") from None
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        with _taking_turns():
            call_command("migrate", verbosity=0, interactive=False)


@contextmanager
def _taking_turns() -> Iterator[None]:
    """Several processes may start on a new database at once."""
    if connection.vendor == "postgresql":
        with transaction.atomic():
            lock("migrations")
            yield
    else:
        with (settings.DATA_DIR / "migrations.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


@transaction.atomic
def set_up(*, first_project: bool) -> Welcome:
    lock("first start")
    welcome = Welcome()
    if User.objects.filter(is_superuser=True).exists():
        return welcome
    welcome.password = secrets.token_urlsafe(12)
    # A project file that was applied before the first start may have made the account, without a password.
    admin = User.objects.filter(username="admin").first() or User(username="admin")
    admin.is_superuser = admin.is_staff = True
    admin.set_password(welcome.password)
    admin.save()
    if first_project and not Project.objects.exists():
        sources = [{"slug": "alertmanager", "name": "Alertmanager", "format": "alertmanager"}]
        welcome.tokens = apply(starter_project("main", "Main", sources), "serve").new_tokens
    elif first_project and (first := Project.objects.earliest("pk")) and not first.provider_set.exists():
        apply({"project": {"slug": first.slug}, "providers": _provider_from_environment()}, "serve")
    return welcome


def starter_project(slug: str, name: str, sources: list[dict[str, str]]) -> dict[str, Any]:
    return {
        "project": {"slug": slug, "name": name},
        "providers": _provider_from_environment(),
        "sources": sources,
        "policies": [{"slug": "everything", "name": "Everything"}],
        "agents": [{"slug": "root-cause", "triggers": [{"when": "incident_created", "policy": "everything"}]}],
    }


def _provider_from_environment() -> list[dict[str, str]]:
    key, address = os.environ.get("OPENAI_API_KEY", ""), os.environ.get("OPENAI_BASE_URL", "")
    if not key and not address:
        return []
    kind = "openai_compatible" if address else "openai"
    return [
        {
            "slug": "main",
            "kind": kind,
            "base_url": address,
            "api_key": key,
            "default_model": os.environ.get("OPENAI_MODEL", ""),
        }
    ]
