import os
import tarfile
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandError
from django.db import OperationalError, connection

from config import commands
from config.keys import KEY_FILE


class Command(commands.Command):
    help = "Writes a consistent copy of a SQLite installation, running or not, with its key, as a .tar.gz file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="To restore it, unpack it into an empty data folder.")

    def handle(self, *args: Any, file: Path, **options: Any) -> str:
        if connection.vendor != "sqlite":
            raise CommandError("Back up PostgreSQL with pg_dump, and keep the secret key with the dump.")
        database = Path(connection.settings_dict["NAME"])
        if not database.exists():
            raise CommandError(f"There is no installation in {settings.DATA_DIR}. Is FIRSTWATCH_DATA_DIR right?")
        if file.exists():
            raise CommandError(f"{file} exists already. Choose another name.")
        try:
            with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
                _pack(Path(scratch), database.name).rename(file)
        except (OSError, OperationalError) as error:
            raise CommandError(f"Cannot write {file}: {error}") from None
        return f"Wrote {file}. It holds the key to every credential, so keep it as you would them."


def _pack(scratch: Path, database: str) -> Path:
    with connection.cursor() as cursor:
        cursor.execute("VACUUM INTO %s", [str(scratch / database)])  # one snapshot, which blocks no writer
    (scratch / KEY_FILE).write_text(settings.SECRET_KEY)
    with (scratch / "packed").open("wb") as packed:
        with tarfile.open(fileobj=packed, mode="w:gz", compresslevel=1) as archive:
            for name in (database, KEY_FILE):
                (scratch / name).chmod(0o600)
                archive.add(scratch / name, name)
        packed.flush()
        os.fsync(packed.fileno())
    (scratch / "packed").chmod(0o600)
    return scratch / "packed"
