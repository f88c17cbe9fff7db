from typing import Any

from config import commands
from config.serving import first_start
from config.serving.clusters import cluster_children
from config.serving.supervisor import supervise


class Command(commands.Command):
    help = "Migrates, then runs a runner and a clock."

    def handle(self, *args: Any, **options: Any) -> None:
        first_start.migrate()
        supervise(cluster_children())
