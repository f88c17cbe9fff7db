from argparse import ArgumentParser

from django.conf import settings
from django.core.management import BaseCommand


class Command(BaseCommand):
    """Django's system checks belong to CI. They load every page, which a command rarely needs."""

    requires_system_checks: list[str] = []


class ListeningCommand(Command):
    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def local_url(self, host: str, port: int) -> str:
        """Lets people reach the server at the address that it listens on, and returns that address."""
        name = "127.0.0.1" if host in ("0.0.0.0", "::", "") else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append(name)
        settings.LINK_BASE = settings.PUBLIC_URL or f"http://{name}:{port}"
        return f"http://{name}:{port}"
