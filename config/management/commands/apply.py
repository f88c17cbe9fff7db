from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from config import commands
from config.projectfile.applying import apply
from config.projectfile.reading import FileError, read
from config.serving import first_start


class Command(commands.Command):
    help = "Applies a project file: all of it, or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--dry-run", action="store_true", help="Show what would change.")
        parser.add_argument("--prune", action="store_true", help="Delete what the file leaves out.")

    def handle(self, *args: Any, file: Path, dry_run: bool, prune: bool, **options: Any) -> str:
        first_start.migrate()
        document = None
        try:
            with file.open("rb") as opened:
                document = read(opened)
            report = apply(document.data, "apply", dry_run=dry_run, prune=prune)
        except OSError as error:
            raise CommandError(f"Cannot read {file}: {error.strerror}.") from None
        except FileError as error:
            raise CommandError("\n".join([f"Nothing was applied from {file}.", *error.lines(document)])) from None
        lines = [*report.kept, *report.changes] if report.changes else [*report.kept, "Nothing to change."]
        if dry_run:
            return "\n".join([*lines, "This was a dry run: nothing was applied."])
        shown_once = [
            f"The token of the source {slug}, shown this once: {token}" for slug, token in report.new_tokens.items()
        ]
        return "\n".join([*lines, *shown_once, *report.notes])
