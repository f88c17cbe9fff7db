from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from config import commands
from config.serving import first_start
from policies.base.text import nearest
from policies.people import new_api_token


class Command(commands.Command):
    help = "Prints a new API token for a user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> str:
        first_start.migrate()
        active = User.objects.filter(is_active=True)
        if not (account := active.filter(username=user).first()):
            raise CommandError(f"There is no user “{user}”. {nearest(user, active.values_list('username', flat=True))}")
        return new_api_token(account)
