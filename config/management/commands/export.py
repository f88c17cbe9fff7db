from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from config import commands
from config.projectfile.exporting import export
from config.serving import first_start
from policies.base.text import nearest
from policies.models import Project


class Command(commands.Command):
    help = "Prints a project's configuration as a project file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, project: str, **options: Any) -> str:
        first_start.migrate()
        if not (found := Project.objects.filter(slug=project).first()):
            raise CommandError(
                f"There is no project “{project}”. {nearest(project, Project.objects.values_list('slug', flat=True))}"
            )
        return export(found)
