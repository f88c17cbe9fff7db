from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from config import commands, demo
from config.serving import first_start
from config.serving.clusters import cluster_children
from config.serving.supervisor import supervise
from config.serving.web import listen, web_child
from policies.base.prompts import prompt


class Command(commands.ListeningCommand):
    help = "Migrates, then runs the web server and the workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--demo", action="store_true", help="Set up a demo project and post an outage to it.")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        listener = listen(host, port)
        local_url = self.local_url(host, listener.getsockname()[1])
        first_start.migrate()
        welcome = first_start.set_up(first_project=not options["demo"])

        def started() -> None:
            incident = demo.play(local_url) if options["demo"] else None
            words = prompt(
                "config/welcome.txt", url=settings.LINK_BASE, welcome=welcome, incident=incident, data=settings.DATA_DIR
            )
            self.stdout.write(words)
            self.stdout.flush()

        supervise([web_child(listener), *cluster_children(after_fork=listener.close)], started)
